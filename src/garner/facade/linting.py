"""Finding rot in and between notes."""

from garner.facade.base import Base


class Linting(Base):
    pass
