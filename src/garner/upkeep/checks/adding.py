"""Writing checks into notes for their owner."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from garner.errors import InputError
from garner.index.files import NoteFile
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.lines import line_end, raw_lines
from garner.markdown.model import Block, Kind, Note
from garner.markdown.parse import parse
from garner.rules.constitution import Action, Actor
from garner.rules.secrets import redact
from garner.store.change import Change
from garner.upkeep.checks.attached import Added, attached, is_signed
from garner.upkeep.checks.editing import with_ending
from garner.upkeep.checks.language import Check
from garner.upkeep.checks.written import written_in
from garner.upkeep.relink import current_text


class Wanted(Struct, frozen=True):
    file: NoteFile
    block: Block | None  # None for the whole note
    check: Check


def add(space: Space, actor: Actor, wanted: Sequence[Wanted]) -> str | None:
    """Returns the change, or None if all were there already."""
    change = Change(actor, Action.CHECK)
    # From the bottom up, so that a new line moves none that is still to be written at.
    for one in sorted(wanted, key=lambda one: -one.block.first if one.block else 0):
        _validate(space, one)
        path, about = one.file.path, (one.block.first, one.block.last) if one.block else None
        same = [old for old in attached(space, path) if (old.written.check, old.written.about) == (one.check, about)]
        if not same:
            text = change.pending(path) or current_text(space, one.file)
            change.write(path, text, _with_check(text, one))
        if not any(old.vetted for old in same):
            change.add(Added(path, one.check.digest))
    if change:
        space.commit(change)
    return change.id if change else None


def _validate(space: Space, one: Wanted) -> None:
    one.check.parsed()
    if redact(one.check.text) != one.check.text:
        raise InputError("This check holds a secret, and would be written into the vault. Check for something else.")
    if one.block and is_signed(one.file, Gatekeeper(space.db, space.policy).verdict(one.file), one.block.first):
        raise InputError(f"Line {one.block.first} is in an agent's section, where checks don't run. Choose another.")


def _with_check(text: str, one: Wanted) -> str:
    """The first placing that reads back as meant, and changes no block."""
    before, first = _blocks(parse(text)), one.block.first if one.block else None
    for edited in _placings(text, one):
        note = parse(edited)
        found = ((written.check, written.about and written.about[0]) for written in written_in(edited, note))
        if _blocks(note) == before and (one.check, first) in found:
            return edited
    raise InputError(
        f"{one.check.comment} can't go there without changing what {one.file.path} says. Choose a line of its "
        "body, give a machine's name without spaces, and leave `-->` out of the check."
    )


def _blocks(note: Note) -> list[object]:
    return [(block.key, block.hold) for block in note.blocks]


def _placings(text: str, one: Wanted) -> Iterator[str]:
    (bom, lines), end = raw_lines(text), line_end(text)
    if one.block and one.block.kind is not Kind.PROPERTY:
        yield from with_ending(text, one.block, one.check.comment)
    body = [block.first - 1 for block in one.file.note.blocks if block.kind is not Kind.PROPERTY]
    row = one.block.last if one.block else body[0] if body else len(lines)
    above = "".join(lines[:row])
    above += end * (bool(above) and not above.endswith(("\n", "\r")))
    yield "".join([bom, above, one.check.comment, end, end * (not one.block), *lines[row:]])
