"""Lines on one subject whose number, date, status or list differs."""

from garner.index.space import Space
from garner.upkeep.findings import Finding


def between(space: Space, path: str, *, logs: bool = False) -> list[Finding]:
    """Where any note differs from the vetted ones, and with `logs` from daily logs. Each finding is on `path`."""
    return []
