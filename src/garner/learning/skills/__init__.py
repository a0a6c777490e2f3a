"""Playbooks for agents. A file or an agent's text is only ever a proposal; an approved revision is a record."""

from datetime import date

from garner.index.space import Space
from garner.learning.skills.changes import Notice, notices
from garner.learning.skills.staleness import stale

__all__ = ["Notice", "notices", "stale", "tallies"]


def tallies(space: Space, day: date) -> tuple[int, int]:
    """For `status`: the notices not acknowledged, and the skills that want a look."""
    wanting = {finding.path for finding in stale(space, day) if finding.rule != "skill-other-files"}
    return sum(not notice.acknowledged for notice in notices(space)), len(wanting)
