"""`stale-task`."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.index.prose import plain
from garner.knowledge.conventions.source import without_marker
from garner.knowledge.conventions.values import LINKS
from garner.markdown.model import Block, Kind
from garner.rules.folders import parent
from garner.upkeep.ages import date_on
from garner.upkeep.lint import ties
from garner.upkeep.lint.examined import Examined, Raised, days_after, short

STALE = "stale-task"
# Other marks in the box are decoration in many themes: a star, a quote, an idea.
_OPEN = (" ", "/", "TODO", "DOING", "LATER", "NOW", "WAITING", "WAIT", "IN-PROGRESS", "STARTED")
# Boxes that are there to be ticked again and again.
_REUSABLE = re.compile(
    r"\b(?:check ?lists?|packing|routines?|templates?|examples?|samples?|demos?|tutorial|runbook|playbook|recipe)\b",
    re.I,
)
# Folders whose tasks nobody means to do.
_IDLE = re.compile(
    r"(?i)(?<![^\W_])(?:archives?|archived|examples?|samples?|demos?|fixtures|tests|testing|test data)\b"
)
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
    kind = " ".join([note.source.title, *note.properties.get("type", ())])
    if not boxes or _REUSABLE.search(kind) or _IDLE.search(parent(note.path)):
        return
    for block in _outermost_open(note):
        text = plain(without_marker(block.text).partition("\n")[0])
        headings = " ".join(note.source.headings_over(block.first))
        is_idle = note.is_shelved(block) or _REUSABLE.search(headings) or _is_routine(note, block)
        if any(map(str.isalpha, text)) and not is_idle:
            since = note.since(block)
            found = note.finding(STALE, block, block.first, f"This task hasn't moved since {since}: {short(text)}")
            yield Raised(replace(found, since=since), days_after(since, note.policy.stale_task_days))


def _outermost_open(note: Examined) -> Iterator[Block]:
    """A task's steps go with it, unless they have a date of their own."""
    outer = None
    for block in note.blocks:
        if outer and (block.depth <= outer.depth or block.kind is Kind.HEADING):
            outer = None
        if block.task and block.task.status in _OPEN and not block.quoted and (not outer or date_on(block.text)):
            yield block
        if block.task and not outer:
            outer = block
