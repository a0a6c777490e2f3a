"""The rules that agents are served, and what they may add to notes."""

from garner.facade.base import Base


class Rulebook(Base):
    pass
