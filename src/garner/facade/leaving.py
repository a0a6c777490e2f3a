"""Forgetting and exporting."""

from garner.facade.base import Base


class Leaving(Base):
    pass
