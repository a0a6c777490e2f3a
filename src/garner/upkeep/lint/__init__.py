"""Finding rot in and between notes. Callers refresh the space first."""

from collections.abc import Sequence
from datetime import date

from garner.index.space import Space
from garner.upkeep.findings import Finding, Summary


def findings(space: Space, day: date, paths: Sequence[str] | None = None) -> list[Finding]:
    """All that isn't muted, baseline included, in these notes and folders or in the whole vault."""
    return []


def summary(space: Space, day: date) -> Summary:
    return Summary({}, [], 0, None)
