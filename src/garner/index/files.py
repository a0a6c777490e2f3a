"""The vault's files as last read: each parsed once, or skipped with its reason."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec import Struct

from garner.errors import GarnerError, NotFoundError
from garner.index.conflicts import suspected_original
from garner.index.database import as_json, column
from garner.markdown.model import Note, Problem
from garner.rules.constitution import GARNER_FOLDER
from garner.rules.policy import Policy
from garner.store.change import content_hash
from garner.store.protocol import FileInfo, Store

Progress = Callable[[int, int], None]

SCHEMA = """
CREATE TABLE files (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified TEXT NOT NULL,
    unavailable TEXT,  -- the store's reason for skipping it
    deliberate INTEGER NOT NULL,
    skipped TEXT,      -- that, or the index's own
    hash TEXT,
    git_date TEXT,
    git_author TEXT,
    copy_of TEXT       -- the note that its name suggests it is a conflict copy of
) WITHOUT ROWID;
CREATE INDEX files_by_original ON files (copy_of) WHERE copy_of IS NOT NULL;
CREATE INDEX skipped_files ON files (deliberate, skipped) WHERE skipped IS NOT NULL;
CREATE TABLE notes (path TEXT PRIMARY KEY, parsed BLOB NOT NULL);
CREATE TABLE problems (path TEXT, line INTEGER, message TEXT, PRIMARY KEY (path, line, message)) WITHOUT ROWID;
"""

_IGNORED = "ignored by the policy"
_decode_note = msgspec.msgpack.Decoder(Note).decode


class NoteFile(Struct, frozen=True):
    path: str
    hash: str
    modified: str
    git_date: str | None
    git_author: str | None
    note: Note

    @property
    def last_change(self) -> tuple[str, str]:
        """The date that its text last changed, and where that date comes from."""
        return (self.git_date, "git") if self.git_date else (self.modified, "modified")


class Skipped(Struct, frozen=True):
    path: str
    reason: str


class _Skip(Exception):
    """A file isn't indexed, for the reason given."""


def apply(
    db: sqlite3.Connection,
    store: Store,
    policy: Policy,
    changed: Sequence[FileInfo],
    removed: Sequence[str],
    progress: Progress | None,
) -> set[str]:
    """Returns the paths whose rows changed."""
    changed = [info for info in changed if not info.path.startswith(GARNER_FOLDER + "/")]
    for path in removed:
        _drop(db, path, "files", "notes", "problems")
    touched = set(removed)
    authors = store.authorship([info.path for info in changed if not info.skipped])
    for done, info in enumerate(changed, 1):
        before = db.execute("SELECT * FROM files WHERE path = ?", (info.path,)).fetchone()
        try:
            if policy.ignores(info.path):
                raise _Skip(_IGNORED)
            skipped, digest = None, _read_note(db, store, policy, info, before[6] if before else None)
        except _Skip as skip:
            skipped, digest = str(skip), None
            _drop(db, info.path, "notes", "problems")
        git = msgspec.structs.astuple(authors[info.path]) if info.path in authors else (None, None)
        row = (*msgspec.structs.astuple(info), skipped, digest, *git, suspected_original(info.path))
        if row != before:
            db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            touched.add(info.path)
        if progress:
            progress(done, len(changed))
    return touched


def _read_note(db: sqlite3.Connection, store: Store, policy: Policy, info: FileInfo, known_hash: str | None) -> str:
    if info.skipped:
        raise _Skip(info.skipped)
    if info.size > policy.max_note_bytes:
        raise _Skip(f"over the limit of {policy.max_note_mb} MB; split it")
    try:
        data = store.read(info.path)
        if (digest := content_hash(data)) != known_hash:
            _store_parsed(db, info.path, data.decode())
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _Skip(f"line {line} isn't UTF-8; save the note as UTF-8") from None
    except NotFoundError:
        raise _Skip("it vanished while being read") from None
    except GarnerError as error:
        raise _Skip(str(error).removeprefix(info.path).strip(" .")) from None
    return digest


def _store_parsed(db: sqlite3.Connection, path: str, text: str) -> None:
    from garner.markdown.parse import parse

    note = parse(text)
    _drop(db, path, "notes", "problems")
    db.execute("INSERT INTO notes VALUES (?, ?)", (path, msgspec.msgpack.encode(note)))
    for problem in note.problems:
        db.execute("INSERT OR IGNORE INTO problems VALUES (?, ?, ?)", (path, problem.line, problem.message))


def _drop(db: sqlite3.Connection, path: str, *tables: str) -> None:
    for table in tables:
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def known(db: sqlite3.Connection) -> list[FileInfo]:
    return [FileInfo(*row) for row in db.execute("SELECT path, size, modified, unavailable, deliberate FROM files")]


def note_paths(db: sqlite3.Connection) -> list[str]:
    paths: list[str] = column(db, "SELECT path FROM files WHERE skipped IS NULL ORDER BY path")
    return paths


def skipped(db: sqlite3.Connection) -> list[Skipped]:
    return [Skipped(*row) for row in db.execute("SELECT path, skipped FROM files WHERE skipped IS NOT NULL ORDER BY 1")]


def failures(db: sqlite3.Connection) -> list[str]:
    """The notes and folders that should have been read, and couldn't be."""
    query = "SELECT path FROM files WHERE skipped IS NOT NULL AND deliberate = 0 AND skipped != ?"
    paths: list[str] = column(db, query, _IGNORED)
    return paths


def is_unreadable(db: sqlite3.Connection, path: str) -> bool:
    """Whether something has this name, though its text can't be had."""
    return bool(column(db, "SELECT 1 FROM files WHERE path = ? AND skipped IS NOT NULL", path))


def load(db: sqlite3.Connection, path: str) -> NoteFile | None:
    return next(_select(db, "path = ?", path), None)


def every_note(db: sqlite3.Connection) -> Iterator[NoteFile]:
    return _select(db, "1")


def problems(db: sqlite3.Connection) -> list[tuple[str, Problem]]:
    return [(path, Problem(line, message)) for path, line, message in db.execute("SELECT * FROM problems")]


def _select(db: sqlite3.Connection, where: str, *values: str) -> Iterator[NoteFile]:
    query = (
        f"SELECT path, hash, modified, git_date, git_author, parsed FROM notes JOIN files USING (path) WHERE {where}"
    )
    for path, digest, modified, git_date, git_author, parsed in db.execute(query, values):
        yield NoteFile(path, digest, modified, git_date, git_author, _decode_note(parsed))


def copies_of(db: sqlite3.Connection, paths: set[str]) -> list[str]:
    copies: list[str] = column(
        db, "SELECT path FROM files WHERE copy_of IN (SELECT value FROM json_each(?))", as_json(paths)
    )
    return copies
