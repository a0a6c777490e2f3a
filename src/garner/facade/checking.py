"""Holding notes against the real machine."""

from garner.facade.base import Base


class Checking(Base):
    pass
