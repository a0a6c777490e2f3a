"""Playbooks for agents. A file or an agent's text is only ever a proposal; an approved revision is a record."""

from garner.learning.skills.changes import Notice, notices
from garner.learning.skills.staleness import stale

__all__ = ["Notice", "notices", "stale"]
