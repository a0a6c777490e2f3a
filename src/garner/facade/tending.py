"""Mending one note, as a card."""

from garner.facade.base import Base


class Tending(Base):
    pass
