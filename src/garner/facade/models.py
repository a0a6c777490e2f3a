"""The language models that the owner has named on this machine."""

from garner.facade.base import Base


class Models(Base):
    pass
