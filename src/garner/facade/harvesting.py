"""The weekly walk through what waits to be vetted."""

from garner.facade.base import Base


class Harvesting(Base):
    pass
