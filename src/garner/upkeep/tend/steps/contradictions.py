"""The newer of two values wins, and the older stays as history. Where neither is newer, the line is marked."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from garner.markdown.model import Block
from garner.upkeep import lint
from garner.upkeep.findings import Place
from garner.upkeep.lint.contradictions import CONTRADICTION, between
from garner.upkeep.tend.records import Record
from garner.upkeep.tend.remarks import masked, with_remark
from garner.upkeep.tend.visit import Visit

_HISTORY = re.compile(r"\(was [^()]*? until (\d{4}-\d\d-\d\d)[^()]*\)")
_STAMP = re.compile(r"[^|.(]*?( ?\(as of ([^()]+)\))")


class _Clash(Struct, frozen=True):
    block: Block
    ours: Place
    theirs: Place
    record: Record
    is_outdated: bool


def run(visit: Visit) -> None:
    clashes = sorted(_clashes(visit), key=lambda clash: (clash.ours.line, clash.ours.value, clash.theirs.path))
    undecided, replaced = [], set()
    for _, rivals in groupby(clashes, lambda clash: (clash.ours.line, clash.ours.value)):
        clash = max(rivals, key=lambda one: (one.is_outdated, one.theirs.since or "", one.record.hit.vetted))
        if clash.is_outdated and _replace(visit, clash):
            replaced.add((clash.ours.path, clash.ours.line))
        else:
            undecided.append(clash)
    for clash in undecided:
        if (clash.theirs.path, clash.theirs.line) not in replaced:
            _mark(visit, clash)


def _clashes(visit: Visit) -> Iterator[_Clash]:
    """Those that this note's line doesn't win, and that no earlier pass has settled."""
    for ours, theirs, is_logged in _pairs(visit):
        if not visit.records.may_name(theirs.path):
            visit.notices.append(f"{theirs.path}:{theirs.line} differs from this note, but it is private.")
        block, record = visit.prose_at(ours.line), visit.records.at(theirs.path, theirs.line)
        if record and any(one.first <= ours.line <= one.last for one in visit.borne_out):
            visit.notices.append(f"Line {ours.line} stays, as its check passes. {theirs.path}:{theirs.line} differs.")
        if not (block and record):
            continue
        settled = max(_HISTORY.findall(block.text), default="")
        since, other = settled or ours.since or "", theirs.since or ""
        if not (other <= settled if settled else other and other < since and not is_logged):
            is_newer = is_logged or "" < since < other
            yield _Clash(block, ours, theirs, record, is_newer and other <= visit.day.isoformat())


def _pairs(visit: Visit) -> Iterator[tuple[Place, Place, bool]]:
    """A line of this note, one that differs, and whether that is a dated record which lint holds to outdate it."""
    space, path = visit.space, visit.file.path
    plain = [*visit.found(CONTRADICTION), *between(space, path)]
    for finding in lint.audible(space, [*plain, *between(space, path, logs=True)]):
        if other := finding.other:
            ours = Place(path, finding.line, finding.value, finding.since)
            yield ours, other, finding not in plain
            if finding in plain and other.path == path and other.value in visit.draft.lines[other.line - 1].text:
                yield other, ours, False


def _replace(visit: Visit, clash: _Clash) -> bool:
    ours, theirs = clash.ours, clash.theirs
    spots = list(_spots(visit, clash))
    if len(spots) != 1 or not theirs.value:
        return False
    row, start = spots[0]
    text = visit.draft.lines[row].text
    rest, since = text[start + len(ours.value) :], ""
    if stamp := _STAMP.match(rest):  # it dated the old value
        rest, since = rest[: stamp.start(1)] + rest[stamp.end() :], f" from {stamp[2]}"
    draft = visit.draft.reworded(row, text[:start] + theirs.value + rest)
    source = f", {visit.records.citation(clash.record.hit)}" * (theirs.path != ours.path)
    history = f"was {ours.value}{since} until {theirs.since}{source}"
    draft = with_remark(draft, clash.block, row + 1, history, start + len(theirs.value))
    return visit.change(draft, f"Replaces {ours.value} with the newer {theirs.value}.", [clash.record.hit])


def _spots(visit: Visit, clash: _Clash) -> Iterator[tuple[int, int]]:
    """The rows and columns at which the old value stands, outside links and history."""
    pattern = re.compile(rf"(?<![\w.:/-]){re.escape(clash.ours.value)}(?![\w/-]|[.:,]\d)")
    for row in range(clash.ours.line - 1, clash.block.last) if clash.ours.value else ():
        current = _HISTORY.sub(lambda found: "\0" * len(found[0]), visit.draft.lines[row].text)
        yield from ((row, found.start()) for found in pattern.finditer(masked(current.replace("`", " "))))


def _mark(visit: Visit, clash: _Clash) -> None:
    block, ours = clash.block, clash.ours
    if not any("(needs confirmation)" in line.text for line in visit.draft.lines[block.first - 1 : block.last]):
        step = f"Marks line {ours.line}, which isn't cited until confirmed: {ours.value} or {clash.theirs.value}?"
        visit.change(with_remark(visit.draft, block, ours.line, "needs confirmation"), step, [clash.record.hit])
