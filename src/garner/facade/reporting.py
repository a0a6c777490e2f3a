"""Spend, and reports."""

from garner.facade.base import Base


class Reporting(Base):
    pass
