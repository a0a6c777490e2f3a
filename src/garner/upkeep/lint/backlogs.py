"""A note's many stale tasks are one finding, since one pass of `tend` settles them all."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from garner.upkeep.findings import Finding, finding_id

STALE_TASK = "stale-task"
MOST_APART = 5


def backlog_id(path: str, baseline: bool) -> str:
    return finding_id(STALE_TASK, path, "baseline" if baseline else "new")


def folded(found: Sequence[Finding]) -> list[Finding]:
    """In the same order, each backlog standing where its first task did."""
    tasks = defaultdict(list)
    for one in found:
        if one.rule == STALE_TASK:
            tasks[one.path, one.baseline].append(one)
    kept = []
    for one in found:
        if one.rule != STALE_TASK or len(group := tasks[one.path, one.baseline]) <= MOST_APART:
            kept.append(one)
        elif one is group[0]:
            days = sorted(task.since or "" for task in group)
            told = f"{len(group)} tasks haven't moved since {days[-1]} or before. `--rule {STALE_TASK}` lists each."
            kept.append(replace(one, id=backlog_id(one.path, one.baseline), message=told, since=days[0]))
    return kept
