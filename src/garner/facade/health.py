"""Evals, and the brain's health."""

from garner.facade.base import Base


class Health(Base):
    pass
