"""What the owner has said of notes and folders, and which notes each saying now applies to.

A mark on a note names a path and fingerprints its text. It applies at that path. Once the note
there no longer holds most of the text that told it from other notes, the mark is *displaced*, and also
applies to any note that does: so it follows a rename that nobody reported, while a copy stays unmarked.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any

import msgspec

from garner.index import files, log
from garner.index.database import as_json, insert
from garner.markdown.model import Block, Kind, Note
from garner.rules.folders import parent, within
from garner.store.change import Body

_HEADING = Kind.HEADING
_FRAME = frozenset({_HEADING, Kind.PROPERTY, Kind.TABLE_HEAD})
_MOST_TWINS = 50

SCHEMA = """
CREATE TABLE marks (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, path TEXT NOT NULL, at TEXT, actor TEXT, displaced INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX marks_by_path ON marks (path);
CREATE INDEX displaced_marks ON marks (id) WHERE displaced;
"""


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


_DECODERS: dict[str, Callable[[bytes], Any]] = {
    kind.kind: msgspec.json.Decoder(kind).decode
    for kind in (Adoption, Demotion, SectionMark, Standing, StandingEnd, Strike)
}


class _Place(msgspec.Struct):
    """What every kind of mark has. Decoding a note's fingerprints as well takes several times as long."""

    path: str


_decode_place = msgspec.json.Decoder(_Place).decode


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


class Census:
    """Which notes hold each block, so that a template's or a footer's lines don't identify a note."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path, keys in files.every_note_keys(self._db):
            for key in keys:
                holders[key].append(path)
        return dict(holders)

    @cached_property
    def _common(self) -> set[str]:
        seen: set[str] = set()
        common: set[str] = set()
        for _, keys in files.every_note_keys(self._db):
            common.update(seen.intersection(keys))
            seen.update(keys)
        return common

    def load(self) -> None:
        """From here on, `identity` reads nothing from the database."""
        _ = self._common

    def identity(self, blocks: Sequence[Block]) -> tuple[str, ...]:
        heading = next((block for block in blocks if block.kind is _HEADING), None)
        telling = [b for b in blocks if b.kind not in _FRAME or b is heading or b.name in ("summary", "title")]
        common = self._common
        for choice in (telling, blocks):
            if own := [block.key for block in choice if block.key not in common]:
                return tuple(dict.fromkeys(own))
        return tuple(dict.fromkeys(block.key for block in telling or blocks))

    def demotion(self, file: files.NoteFile, scope: str) -> Demotion:
        mark = Demotion(file.path, self.identity(file.note.blocks), scope)
        shared = Counter(path for key in mark.identity for path in self._holders.get(key, ())[:_MOST_TWINS])
        twins = [path for path, count in shared.items() if path != file.path and mark.is_held_by(path, count)]
        return msgspec.structs.replace(mark, twins=tuple(sorted(twins)))


class Marks:
    """Looks up the marks on notes. Make a new one after the index changes."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.folders: list[Mark[Standing | StandingEnd]] = _load(
            db, "m.kind IN (?, ?)", Standing.kind, StandingEnd.kind
        )
        self._displaced = _Displaced(_load(db, "displaced"))

    def on(self, path: str, note: Note | files.Stored) -> NoteMarks:
        return self._sorted_out(path, note, _load(self._db, "path = ?", path))

    def on_each(self, notes: Mapping[str, files.Stored]) -> dict[str, NoteMarks]:
        at_path = defaultdict(list)
        for mark in _load(self._db, "path IN (SELECT value FROM json_each(?))", as_json(notes)):
            at_path[mark.said.path].append(mark)
        return {path: self._sorted_out(path, note, at_path[path]) for path, note in notes.items()}

    def _sorted_out(self, path: str, note: Note | files.Stored, marks: list[Mark[Any]]) -> NoteMarks:
        marks += self._displaced.claimed_by(path, note)
        if not (marks or self.folders):
            return NoteMarks()
        if len(marks) > 1:
            marks = sorted({mark.id: mark for mark in marks}.values(), key=lambda mark: (mark.at or "", mark.id))
        of: defaultdict[type, list[Mark[Any]]] = defaultdict(list)
        for mark in marks:
            of[type(mark.said)].append(mark)
        struck = [mark.said.identity[0] for mark in of[Strike]]
        return NoteMarks(of[Adoption], of[Demotion], self._standing(path), of[SectionMark], struck)

    def _standing(self, path: str) -> Mark[Standing] | None:
        """The innermost folder decides. Between rivals, the narrower."""
        if not self.folders:
            return None
        around = [mark for mark in self.folders if within(parent(path), mark.said.path)]
        around.sort(key=lambda mark: (-len(mark.said.path), isinstance(mark.said, Standing), mark.id))
        if around and isinstance(said := around[0].said, Standing):
            return Mark(around[0].id, around[0].at, around[0].actor, said)
        return None

    def shared_with_others(self, mark: Mark[NoteMark], paths: set[str]) -> list[files.NoteFile]:
        """The notes outside `paths` that the mark also applies to."""
        if mark.id not in self._displaced.ids:
            home = None if mark.said.path in paths else files.load(self._db, mark.said.path)
            return [home] if home else []
        return [file for file in self._displaced.users(self._db)[mark.id] if file.path not in paths]


class _Displaced:
    def __init__(self, marks: Iterable[Mark[NoteMark]]) -> None:
        self._marks = {mark.id: mark for mark in marks}
        self.ids = self._marks.keys()
        self._by_key: defaultdict[str, list[str]] = defaultdict(list)
        self._users: defaultdict[str, list[files.NoteFile]] | None = None
        for mark in self._marks.values():
            for key in mark.said.identity:
                self._by_key[key].append(mark.id)

    def claimed_by(self, path: str, note: Note | files.Stored) -> list[Mark[NoteMark]]:
        if not self._marks:
            return []
        shared = Counter(mark for key in present_keys(note) for mark in self._by_key.get(key, ()))
        return [self._marks[mark] for mark, count in shared.items() if self._marks[mark].said.is_held_by(path, count)]

    def users(self, db: sqlite3.Connection) -> defaultdict[str, list[files.NoteFile]]:
        """The notes that each mark applies to, at its path or by their text."""
        if self._users is None:
            self._users = defaultdict(list)
            at_path: defaultdict[str, set[str]] = defaultdict(set)
            for mark in self._marks.values():
                at_path[mark.said.path].add(mark.id)
            for file in files.every_note(db) if self._marks else ():
                for mark_id in at_path[file.path] | {mark.id for mark in self.claimed_by(file.path, file.note)}:
                    self._users[mark_id].append(file)
        return self._users


def present_keys(note: Note | files.Stored) -> set[str]:
    return {block.key for block in note.blocks} if isinstance(note, Note) else set(note.keys.split())


def apply(db: sqlite3.Connection, records: set[str], paths: set[str]) -> set[str]:
    """Follow changed records and notes. Returns the other notes whose marks may have changed."""
    ids = as_json(sorted(records))
    ended = _rows(
        db, "DELETE FROM marks WHERE id IN (SELECT value FROM json_each(?)) RETURNING kind, path, displaced", ids
    )
    new = [
        (record.id, record.kind, _decode_place(record.body).path, record.at, record.actor, 0)
        for record in log.in_force(db, records)
        if record.kind in _DECODERS
    ]
    insert(db, "INSERT INTO marks", new)
    begun = [(kind, path, 0) for _, kind, path, *_ in new]
    affected = {path for _, path, _ in ended + begun}
    moved = _update_displacement(db, affected | paths)
    if any(displaced or kind in (Standing.kind, StandingEnd.kind) for kind, _, displaced in ended + begun):
        return affected | set(files.note_paths(db))
    return affected | {file.path for users in _Displaced(moved).users(db).values() for file in users}


def _update_displacement(db: sqlite3.Connection, paths: set[str]) -> list[Mark[NoteMark]]:
    """Returns the marks that left their note or came back to it."""
    moved = []
    rows = db.execute(
        """SELECT m.id, at, actor, m.kind, body, displaced, keys
        FROM json_each(?) j CROSS JOIN marks m ON m.path = j.value
        JOIN records r ON r.id = m.id LEFT JOIN notes n ON n.path = m.path""",
        (as_json(sorted(paths)),),
    )
    for mark_id, at, actor, kind, body, was_displaced, keys in rows:
        if isinstance(said := _DECODERS[kind](body), NoteMark):
            # An evicted or unreadable note is still there, and keeps its marks to itself.
            unreadable = keys is None and files.is_unreadable(db, said.path)
            shared = len(set(said.identity).intersection((keys or "").split()))
            if was_displaced != (not unreadable and not said.is_held_by(said.path, shared)):
                moved.append(Mark[NoteMark](mark_id, at, actor, said))
    db.executemany("UPDATE marks SET displaced = NOT displaced WHERE id = ?", [(mark.id,) for mark in moved])
    return moved


def _rows(db: sqlite3.Connection, query: str, value: str) -> list[tuple[str, str, int]]:
    return db.execute(query, (value,)).fetchall()


def _load(db: sqlite3.Connection, where: str, *values: str) -> list[Mark[Any]]:
    rows = db.execute(f"SELECT id, at, actor, m.kind, body FROM marks m JOIN records USING (id) WHERE {where}", values)
    return [Mark(mark, at, actor, _DECODERS[kind](body)) for mark, at, actor, kind, body in rows]
