"""Which notes each mark now applies to."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec

from garner.index import files, log
from garner.index.database import as_json, insert
from garner.index.marks import (
    Adoption,
    Demotion,
    Mark,
    NoteMark,
    NoteMarks,
    SectionMark,
    Standing,
    StandingEnd,
    Strike,
    present_keys,
)
from garner.markdown.model import Note
from garner.rules.folders import parent, within

_OF_FOLDERS = f"kind IN ('{Standing.kind}', '{StandingEnd.kind}')"

SCHEMA = f"""
CREATE TABLE marks (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, path TEXT NOT NULL, at TEXT, actor TEXT, displaced INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX marks_by_path ON marks (path);
CREATE INDEX displaced_marks ON marks (id) WHERE displaced;
CREATE INDEX folder_marks ON marks (id) WHERE {_OF_FOLDERS};
"""


_DECODERS: dict[str, Callable[[bytes], Any]] = {
    kind.kind: msgspec.json.Decoder(kind).decode
    for kind in (Adoption, Demotion, SectionMark, Standing, StandingEnd, Strike)
}


class _Place(msgspec.Struct):
    """What every kind of mark has. Decoding a note's fingerprints as well takes several times as long."""

    path: str


_decode_place = msgspec.json.Decoder(_Place).decode


class Marks:
    """Looks up the marks on notes. Make a new one after the index changes."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.folders: list[Mark[Standing | StandingEnd]] = _load(db, f"m.{_OF_FOLDERS}")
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
