"""Facts and the pages compiled from them."""

from garner.facade.base import Base


class Knowledge(Base):
    pass
