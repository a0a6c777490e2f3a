"""The daily digest and the weekly view."""

from garner.facade.base import Base


class Digests(Base):
    pass
