"""Staging what was said to agents."""

from garner.facade.base import Base


class Transcripts(Base):
    pass
