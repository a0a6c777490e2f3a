"""Moves the tasks that lint finds idle to a Dormant section."""

from datetime import timedelta

from garner.markdown.model import Block
from garner.upkeep.ages import date_on
from garner.upkeep.lint.tasks import STALE
from garner.upkeep.tend.shelving import Item, items, shelve
from garner.upkeep.tend.visit import Visit


def run(visit: Visit) -> None:
    stale = {block.first for block in visit.blocks_found(STALE)}
    starting = {block.first: block for block in visit.file.note.blocks}

    def is_idle(item: Item) -> bool:
        lines = [line for block in item.blocks for line in visit.draft.lines[block.first - 1].sources]
        if lines[0] not in stale or (item.blocks[0].task and item.blocks[0].task.done):
            return False
        return not any(_shows_movement(visit, starting[line], starting[lines[0]]) for line in lines if line in starting)

    idle = [item for item in items(visit) if is_idle(item)] if stale else []
    days = visit.space.policy.stale_task_days
    shelve(visit, idle, "Dormant", f"Moves {len(idle)} task{'s' * (len(idle) > 1)} idle for {days} days to Dormant.")


def _shows_movement(visit: Visit, below: Block, task: Block) -> bool:
    """A recent line under a task does, unless it has no date and was first seen along with the task."""
    if visit.since(below) <= (visit.day - timedelta(visit.space.policy.stale_task_days)).isoformat():
        return False
    seen = [visit.examined.vault.ages.sight(visit.file.path, [block.key]) for block in (below, task)]
    return bool(date_on(below.text)) or seen[0] > seen[1]
