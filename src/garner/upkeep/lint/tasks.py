"""`stale-task`."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.knowledge.conventions.source import without_marker
from garner.knowledge.conventions.values import LINKS
from garner.markdown.model import Block, Kind
from garner.upkeep.ages import date_on
from garner.upkeep.lint import ties
from garner.upkeep.lint.backlogs import STALE_TASK
from garner.upkeep.lint.examined import Examined, Raised, days_after, short
from garner.upkeep.lint.specimens import holds_no_commitments, is_specimen, wording

STALE = STALE_TASK
# Other marks in the box are decoration in many themes: a star, a quote, an idea.
_OPEN = (" ", "/", "TODO", "DOING", "LATER", "NOW", "WAITING", "WAIT", "IN-PROGRESS", "STARTED")
_ONLY_LINKS = re.compile(rf"\s*{LINKS}\s*")


def offers(note: Examined) -> dict[str, bytes]:
    return {_key(block): bytes(note.is_template) for block in note.blocks if block.task}


def _key(block: Block) -> str:
    return f"{ties.MUTUAL}task {block.key}"


def _is_routine(note: Examined, block: Block) -> bool:
    """A box that a template supplies, that a crowd of notes repeat, or that is only a link, is no commitment."""
    holders = ties.offered(note.vault.space.db, _key(block))
    is_form = not holders or any(holders.values())
    return is_form or _ONLY_LINKS.fullmatch(without_marker(block.text)) is not None


def check(note: Examined) -> Iterator[Raised]:
    boxes = [block for block in note.blocks if block.task]
    if not boxes or holds_no_commitments(note, boxes):
        return
    for block, above in _outermost_open(note):
        text = wording(block)
        is_idle = note.is_shelved(block) or is_specimen(note, block, above) or _is_routine(note, block)
        if any(map(str.isalpha, text)) and not is_idle:
            since = note.since(block)
            found = note.finding(STALE, block, block.first, f"This task hasn't moved since {since}: {short(text)}")
            yield Raised(replace(found, since=since), days_after(since, note.policy.stale_task_days))


def _outermost_open(note: Examined) -> Iterator[tuple[Block, list[Block]]]:
    """Each with the items that it hangs on. A task's steps go with it, unless they have a date of their own."""
    above: list[Block] = []
    for block in note.blocks:
        above = [one for one in above if one.depth < block.depth and block.kind is not Kind.HEADING]
        is_open = block.task and block.task.status in _OPEN and not block.quoted
        if is_open and (not any(one.task for one in above) or date_on(block.text)):
            yield block, above
        if block.task or block.kind is Kind.ITEM:
            above = [*above, block]
