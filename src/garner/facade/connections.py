"""Connecting hosts, and the status line that they show."""

from garner.facade.base import Base


class Connections(Base):
    pass
