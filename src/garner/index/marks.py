"""What the owner has said of notes and folders.

A mark on a note names a path and fingerprints its text. It applies at that path. Once the note
there no longer holds most of the text that told it from other notes, the mark is *displaced*, and also
applies to any note that does: so it follows a rename that nobody reported, while a copy stays unmarked.
"""

from collections.abc import Sequence
from enum import StrEnum

import msgspec

from garner.index import files
from garner.markdown.model import Note
from garner.store.change import Body


class NoteMark(Body, frozen=True):
    path: str
    identity: tuple[str, ...]  # fingerprints of the blocks that told this note from all others

    def is_held_by(self, path: str, shared: int) -> bool:
        """Whether a note with this many of those blocks is the marked one."""
        return 2 * shared > len(self.identity) or not self.identity


class Adoption(NoteMark, frozen=True):
    kind = "adoption"
    rest: tuple[str, ...]  # its other blocks
    date: str
    date_from: str
    author: str | None = None

    @property
    def keys(self) -> set[str]:
        return {*self.identity, *self.rest}


class Demotion(NoteMark, frozen=True):
    kind = "demotion"
    scope: str  # the path that the owner named
    twins: tuple[str, ...] = ()  # other notes that had the same text already

    def is_held_by(self, path: str, shared: int) -> bool:
        """In doubt, it holds."""
        return 2 * shared >= len(self.identity) and path not in self.twins


class Strike(NoteMark, frozen=True):
    """Of one block that the owner found wrong. Its identity is that block."""

    kind = "strike"


class Status(StrEnum):
    OFFERED = "offered"
    APPROVED = "approved"
    REJECTED = "rejected"


class SectionMark(NoteMark, frozen=True):
    """Of one signed section's exact text. Its identity is that section's blocks."""

    kind = "section"
    digest: str
    body: str
    status: Status
    signer: str
    date: str
    card: str = ""


class Standing(Body, frozen=True):
    kind = "standing"
    path: str


class StandingEnd(Body, frozen=True):
    """Keeps a demoted folder out of a standing one around it."""

    kind = "standing-end"
    path: str


class Mark[Said: Body](msgspec.Struct, frozen=True):
    id: str
    at: str | None
    actor: str | None
    said: Said


class NoteMarks(msgspec.Struct, frozen=True):
    """All that applies to one note. Adoptions are in order of time, for the receipt."""

    adoptions: Sequence[Mark[Adoption]] = ()
    demotions: Sequence[Mark[Demotion]] = ()
    standing: Mark[Standing] | None = None
    sections: Sequence[Mark[SectionMark]] = ()
    struck: Sequence[str] = ()  # the keys of blocks

    def adopted_keys(self) -> set[str]:
        return set().union(*[part for mark in self.adoptions for part in (mark.said.identity, mark.said.rest)])


def present_keys(note: Note | files.Stored) -> set[str]:
    return {block.key for block in note.blocks} if isinstance(note, Note) else set(note.keys.split())
