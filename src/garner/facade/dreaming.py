"""Turning what is staged into a few good cards."""

from garner.facade.base import Base


class Dreaming(Base):
    pass
