"""Taking a mark off a line, or dating it today, on a person's word or a passing check's."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, NotFoundError, RefusedError
from garner.index.files import NoteFile
from garner.index.gate import Verdict
from garner.index.space import Space
from garner.knowledge.conventions.values import STAMP
from garner.markdown.holds import without_marks
from garner.markdown.lines import raw_lines
from garner.markdown.model import Block, Hold, Kind
from garner.markdown.parse import parse
from garner.review.vetting import Vetting
from garner.rules.constitution import Action, Actor, Way
from garner.upkeep import lint
from garner.upkeep.checks.attached import attached, is_signed
from garner.upkeep.checks.editing import find_place, with_ending
from garner.upkeep.checks.running import State, states_at
from garner.upkeep.lint.freshness import EXPIRED, UNDATED
from garner.upkeep.lint.marks import STALE
from garner.upkeep.relink import current_text

_AGED_RULES = (STALE, UNDATED, EXPIRED)
_MARKS = (Hold.SPECULATION, Hold.UNCONFIRMED)
_STAMP_DATE = re.compile(
    r"(?i)(as of \[{0,2})(?:\d{4}(?:-\d\d){0,2}|(?:\d{1,2} )?[a-z]{3,9}\.?(?: \d{1,2},?)? \d{4})(?![\d-])"
)


class Doubt(Struct, frozen=True):
    """A line that waits for a person's word."""

    id: str
    path: str
    line: int
    text: str
    reason: str
    passing: bool  # its checks bear it out
    hash: str  # of the note as it was shown


class Confirmation(Struct, frozen=True):
    path: str
    line: int
    text: str  # as it now reads, with whatever else its mark held back
    citable: bool


class Confirmed(Struct, frozen=True):
    id: str | None  # for `undo`
    lines: list[Confirmation]


def doubts(space: Space, day: date) -> list[Doubt]:
    """Marks that a check bears out, and then what lint finds aged."""
    checked = {f"{one.path}:{one.written.about[0]}": None for one in attached(space) if one.written.about}
    borne_out = [_doubt(space, place, place, "Its check passes.", marked=True) for place in checked]
    found = {(one.path, one.line): one for one in borne_out if one and one.passing}
    for aged in lint.findings(space, day, rules=_AGED_RULES):
        if one := _doubt(space, aged.id, f"{aged.path}:{aged.line}", aged.message):
            found.setdefault((one.path, one.line), one)
    return list(found.values())


def _doubt(space: Space, name: str, place: str, reason: str, *, marked: bool = False) -> Doubt | None:
    file, block = find_place(space, place)
    if not block or (marked and not _has_mark(block)):
        return None
    passing = states_at(space, file.path, block.first) == {State.PASSED}
    text = "\n".join(one.text for one in file.note.blocks if one is block or _is_under(one, block, file))
    return Doubt(name, file.path, block.first, text, reason, passing, file.hash)


def _is_under(other: Block, block: Block, file: NoteFile) -> bool:
    """What a mark holds back besides its own block is vetted with it, so it has to be shown."""
    between = (one for one in file.note.blocks if block.first < one.first <= other.first)
    return (
        block.hold in _MARKS and other.first > block.first and all(one.hold and not _has_mark(one) for one in between)
    )


def _has_mark(block: Block) -> bool:
    return block.hold in _MARKS and without_marks(block.text) != block.text


def confirm(space: Space, actor: Actor, chosen: Sequence[str | Doubt], day: date) -> Confirmed:
    vetting = Vetting(space, actor, Action.CONFIRM)
    by_note: dict[str, tuple[NoteFile, dict[int, Block]]] = {}
    for file, block in _places(space, chosen, day):
        by_note.setdefault(file.path, (file, {}))[1][block.first] = block
    lines = [line for file, blocks in by_note.values() for line in _confirm(space, vetting, file, blocks, day)]
    return Confirmed(vetting.commit(), lines)


def _places(space: Space, chosen: Sequence[str | Doubt], day: date) -> Iterator[tuple[NoteFile, Block]]:
    has_ids = any(isinstance(one, str) and ":" not in one for one in chosen)
    known = {one.id: one for one in lint.findings(space, day, rules=_AGED_RULES)} if has_ids else {}
    for one in chosen:
        named = known.get(one) if isinstance(one, str) else one
        if not named and ":" not in str(one):
            raise NotFoundError(f"No aged line has the id {one}. Give one that `garner confirm` lists, or NOTE:LINE.")
        file, block = find_place(space, f"{named.path}:{named.line}" if named else str(one))
        if isinstance(one, Doubt) and one.hash != file.hash:
            raise InputError(f"{file.path} changed since it was shown. Look at it again.")
        if not block:
            raise InputError(f"Say which line of {file.path}, as NOTE:LINE.")
        yield file, block


def _confirm(space: Space, vetting: Vetting, file: NoteFile, blocks: dict[int, Block], day: date) -> list[Confirmation]:
    verdict = vetting.gatekeeper.verdict(file)
    text = before = current_text(space, file)
    stamps = [one for one in lint.findings(space, day, [file.path]) if one.rule == EXPIRED]
    for block in blocks.values():
        _require_confirmable(space, file, verdict, block)
        expired = [one.value for one in stamps if block.first <= one.line <= block.last]
        text = _unmarked(text, block) if block.hold else _dated(text, block, day, expired)
    after = parse(text).blocks
    if [block.first for block in after] != [block.first for block in file.note.blocks]:
        raise InputError(f"Confirming would change the layout of {file.path}. Edit the line yourself, and adopt it.")
    freed = [new for old, new in zip(file.note.blocks, after, strict=True) if old.hold and not new.hold]
    named = [block for block in after if block.first in blocks]
    if text != before:
        vetting.change.write(file.path, before, text)
    if verdict.way == Way.ADOPTION:
        _adopt(vetting, file, {block.key for block in (*freed, *named) if not block.hold})
    vetted = verdict.way in tuple(Way)
    shown = sorted({*freed, *named}, key=lambda block: block.first)
    return [Confirmation(file.path, block.first, block.text, vetted and not block.hold) for block in shown]


def _require_confirmable(space: Space, file: NoteFile, verdict: Verdict, block: Block) -> None:
    place = f"{file.path}:{block.first}"
    if is_signed(file, verdict, block.first):
        raise RefusedError(f"{place} is in an agent's section, which is never rewritten. Put it in your own words.")
    if State.FAILED in states_at(space, file.path, block.first):
        raise RefusedError(f"The check on {place} fails. Put that right, or remove the check. See `garner check`.")
    if block.hold and not _has_mark(block):
        raise InputError(
            f"{place} has no mark of its own. It is held back as {block.hold}: confirm the line with that."
        )


def _unmarked(text: str, block: Block) -> str:
    bom, lines = raw_lines(text)
    own = without_marks("".join(lines[block.first - 1 : block.last]))
    return "".join([bom, *lines[: block.first - 1], own, *lines[block.last :]])


def _dated(text: str, block: Block, day: date, expired: Sequence[str]) -> str:
    """Of several stamps, the expired ones or else the last: the others may date what used to be so."""
    if any(map(_has_ended, expired)):
        raise InputError(f"Line {block.first} names an end that has passed. Edit that date, or the line.")
    if stamps := expired or [stamp for stamp in STAMP.findall(block.text) if _STAMP_DATE.search(stamp)][-1:]:
        bom, lines = raw_lines(text)
        own = "".join(lines[block.first - 1 : block.last])
        for stamp in stamps:
            own = own.replace(stamp, _STAMP_DATE.sub(rf"\g<1>{day}", stamp))
        return "".join([bom, *lines[: block.first - 1], own, *lines[block.last :]])
    if block.kind not in (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW):
        raise InputError(f"Line {block.first} is a {block.kind}, which can't take a date. Choose a line of text.")
    return next(with_ending(text, block, f"(as of {day})"))


def _has_ended(stamp: str) -> bool:
    return "until" in stamp.lower()


def _adopt(vetting: Vetting, file: NoteFile, keys: set[str]) -> None:
    """Only these blocks join the adoption. Other edits still wait, and the note keeps its date."""
    marks = vetting.gatekeeper.marks.on(file.path, file.note)
    if not keys <= (adopted := marks.adopted_keys()):
        last = marks.adoptions[-1].said
        rest = tuple(sorted((adopted | keys).difference(last.identity)))
        vetting.adopt(replace(last, path=file.path, rest=rest), file.path, marks)
