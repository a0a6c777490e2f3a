"""An edit to an adopted note, as a diff. An adoption holds only fingerprints, so the old words must come from git."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from garner.index.gate import Verdict
from garner.index.marks import NoteMarks
from garner.index.space import Space
from garner.markdown.model import Block, Kind
from garner.markdown.parse import parse
from garner.upkeep.harvest.model import Diff, Line

_CONTEXT_LINES = 2

_Signed = tuple[str, Block]


def diff(space: Space, path: str, verdict: Verdict, marks: NoteMarks) -> Diff:
    now = sorted([*verdict.citable, *verdict.waiting], key=lambda block: block.first)
    adopted = marks.adopted_keys()
    gone = adopted.difference(block.key for block in (*now, *(held.block for held in verdict.held)))
    old = [block for block in _as_adopted(space, path, gone) if block.key in adopted]
    found = gone.intersection(block.key for block in old)
    blocks = list(_interleaved(old, now, found, {block.first for block in verdict.waiting}))
    return Diff(list(_in_context(blocks)), "git" if found else None, len(gone - found))


def _as_adopted(space: Space, path: str, gone: set[str]) -> Sequence[Block]:
    """The committed version that has most of what is gone."""
    best: Sequence[Block] = ()
    most = 0
    for data in space.store.versions(path) if gone else ():
        blocks = parse(data.decode(errors="replace")).blocks
        if (held := len(gone.intersection(block.key for block in blocks))) > most:
            best, most = blocks, held
        if most == len(gone):
            break
    return best


def _interleaved(old: Sequence[Block], now: Sequence[Block], gone: set[str], waiting: set[int]) -> Iterator[_Signed]:
    matcher = SequenceMatcher(None, [block.key for block in old], [block.key for block in now])
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        yield from (("-", block) for block in old[old_start:old_end] if block.key in gone)
        yield from (("+" if block.first in waiting else " ", block) for block in now[start:end])


def _in_context(blocks: Sequence[_Signed]) -> Iterator[Line]:
    """Each change, with the heading over it and a few lines on either side."""
    lines: list[Line] = []
    kept: set[int] = set()
    heading = None
    for sign, block in blocks:
        start, texts = len(lines), block.text.split("\n")
        if sign == "-":
            lines += (Line("-", None, text) for text in texts)
        else:
            lines += (Line("+" if sign == "+" else " ", number, text) for number, text in enumerate(texts, block.first))
            heading = start if block.kind is Kind.HEADING else heading
        if sign != " ":
            kept.update(
                range(start - _CONTEXT_LINES, len(lines) + _CONTEXT_LINES), [] if heading is None else [heading]
            )
    for position, line in enumerate(lines):
        if position in kept:
            yield line
        elif position - 1 in kept or not position:
            yield Line("…", None, "")
