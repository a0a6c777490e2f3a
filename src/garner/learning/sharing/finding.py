"""What a person means by what they share, and the copy of it that leaves their own space."""

import re
from contextlib import suppress

from msgspec import Struct, convert

from garner.errors import InputError, NotFoundError
from garner.index import evidence
from garner.index.database import column
from garner.index.files import NoteFile
from garner.index.gate import keywords, property_values
from garner.index.lookup import find_note
from garner.knowledge.assertion import Assertion
from garner.knowledge.library import Library
from garner.learning.gaps import acts
from garner.learning.gaps.records import Miss
from garner.markdown.edits import portable_name, set_properties
from garner.markdown.links import note_name
from garner.markdown.model import Kind
from garner.rules.constitution import CAPTURE_TYPES, EVIDENCE_FOLDER
from garner.rules.secrets import redact
from garner.upkeep.relink import current_text

MAX_NOTE_CHARACTERS = 200_000  # a reviewer has to read it on a card

_ID = re.compile("[0-9a-f]{6,}")
_FOR_ONESELF = ("visibility", "private", "draft")


class Copy(Struct, frozen=True):
    name: str
    text: str


def find(library: Library, given: str) -> Copy | Assertion | Miss:
    """Call with the library of the person's own space."""
    prefix = given.strip().lower().removeprefix(EVIDENCE_FOLDER + "/")
    found: list[Assertion | Miss] = []
    if _ID.fullmatch(prefix):
        found += _memories(library, prefix)
        with suppress(NotFoundError):
            found.append(acts.find(library.space, prefix).misses[0])
    if len(found) > 1:
        raise InputError(f"Several ids begin with {prefix}. Give more of it.")
    try:
        return found[0] if found else _copy(library, find_note(library.space, given))
    except NotFoundError:
        raise NotFoundError(
            f"Your own space has no note, memory or gap {given[:200]!r}. Give a note's path, or the id of a memory, "
            "a claim or a gap."
        ) from None


def _memories(library: Library, prefix: str) -> list[Assertion]:
    """By the id that `remember` gave, or that a page shows."""
    db = library.space.db
    query = "SELECT DISTINCT ref FROM evidence WHERE form = 'assertion' AND ref BETWEEN ?1 AND ?1 || 'g'"
    if items := [kept.item for ref in column(db, query, prefix) if (kept := evidence.load(db, ref))]:
        return [convert(item.details, Assertion, strict=False) for item in items]
    entities = {library.entities.get(key) for key in column(db, "SELECT DISTINCT subject FROM facts")}
    return [
        Assertion(dossier.entity.name, claim.predicate, claim.value, claim.since, claim.until)
        for dossier in map(library.dossier, entities)
        for claim in dossier.claims
        if not claim.detail and dossier.claim_id(claim).startswith(prefix)
    ]


def _copy(library: Library, file: NoteFile) -> Copy:
    """Without its comments, its secrets, and the properties that kept it to oneself."""
    text = current_text(library.space, file)
    if len(text) > MAX_NOTE_CHARACTERS:
        raise InputError(f"A shared note holds at most {MAX_NOTE_CHARACTERS:,} characters. Share it in parts.")
    if all(block.kind is Kind.PROPERTY for block in file.note.blocks):
        raise InputError(f"{file.path} has no text to share.")
    stated = property_values(file.note.blocks)
    changes: dict[str, str | None] = {name: None for name in _FOR_ONESELF if name in stated}
    if any(kind in CAPTURE_TYPES for kind in keywords(stated.get("type", ()))):
        changes["type"] = None
    if library.actor.name and not stated.keys() & {"author", "authors"}:
        changes["author"] = library.actor.name
    text = _without_comments(set_properties(text, changes))
    return Copy(portable_name(redact(note_name(file.path))), redact(text))


def _without_comments(text: str) -> str:
    from garner.markdown.comments import Body

    return "\n".join(Body(text.replace("\r\n", "\n"), 1).rows).rstrip("\n") + "\n"
