"""Folds finished tasks away from the open ones, into a Done section."""

import re

from garner.upkeep.tend.shelving import Item, items, shelve
from garner.upkeep.tend.visit import Visit

_TASK_LIST = re.compile(r"\W*(?:tasks|to[- ]?dos?|(?:next|open) \w+|action items|actions)\W*$", re.IGNORECASE)


def run(visit: Visit) -> None:
    """A list that is all ticked is a record of something, unless its heading says that it is for what is to do."""
    found = list(items(visit))
    mixed = {item.heading for item in found if not _is_finished(item)}
    live = [item for item in found if item.heading in mixed or (item.heading and _TASK_LIST.match(item.heading.text))]
    done = [item for item in live if _is_finished(item)]
    shelve(visit, done, "Done", f"Folds {len(done)} finished task{'s' * (len(done) > 1)} into Done.")


def _is_finished(item: Item) -> bool:
    return all(block.task.done for block in item.blocks if block.task)
