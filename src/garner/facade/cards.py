"""Questions for a person, and their answers."""

from garner.facade.base import Base


class Cards(Base):
    pass
