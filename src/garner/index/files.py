"""The vault's files as last read: each parsed once, or skipped with its reason."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence

import msgspec
from msgspec import Struct

from garner.errors import GarnerError, NotFoundError
from garner.index.database import as_json, column, insert
from garner.markdown.model import Note, Problem
from garner.progress import stage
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
-- `keys` repeats its blocks' fingerprints, spaced, for what needs no more of a note.
CREATE TABLE notes (path TEXT PRIMARY KEY, keys TEXT NOT NULL, parsed BLOB NOT NULL);
CREATE TABLE problems (path TEXT, line INTEGER, message TEXT, PRIMARY KEY (path, line, message)) WITHOUT ROWID;
"""

PARSES = "parses"  # their key in a space's cache
_MOST_HELD_BYTES = 50_000_000  # of notes
_IGNORED = "ignored by the policy"
_STORED = "SELECT path, hash, modified, git_date, git_author, copy_of, keys, parsed FROM notes JOIN files USING (path)"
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


class Stored(Struct, frozen=True, array_like=True, gc=False):
    """A note that is yet to be decoded."""

    path: str
    hash: str
    modified: str
    git_date: str | None
    git_author: str | None
    copy_of: str | None
    keys: str
    parsed: bytes

    def decoded(self) -> NoteFile:
        return NoteFile(self.path, self.hash, self.modified, self.git_date, self.git_author, _decode_note(self.parsed))


class Skipped(Struct, frozen=True):
    path: str
    reason: str


class _Read(Struct, array_like=True, gc=False):
    """What reading one file came to."""

    skipped: str | None = None
    hash: str | None = None
    parsed: bytes | None = None  # None if the text is as it was
    keys: str = ""
    problems: tuple[Problem, ...] = ()


class _Text(Struct, gc=False):
    """Of a file that is yet to be parsed."""

    hash: str
    text: str


def apply(
    db: sqlite3.Connection,
    store: Store,
    policy: Policy,
    changed: Sequence[FileInfo],
    removed: Sequence[str],
    progress: Progress | None,
    earlier: Mapping[str, _Read],
) -> set[str]:
    """Returns the paths whose rows changed. `earlier` has the `parses` of the index that this one replaces."""
    from garner.index.spread import spread
    from garner.rules.copies import original_of

    changed = [info for info in changed if not info.path.startswith(GARNER_FOLDER + "/")]
    for path in removed:
        _drop(db, path, "files", "notes", "problems")
    touched, new_rows = set(removed), []
    authors = store.authorship([info.path for info in changed if not info.skipped])
    query = "SELECT * FROM files WHERE path IN (SELECT value FROM json_each(?))"
    rows = {row[0]: row for row in db.execute(query, (as_json(info.path for info in changed),))}

    def read(run: list[FileInfo]) -> list[_Read]:
        texts = (_read(store, policy, info, rows[info.path][6] if info.path in rows else None) for info in run)
        return _parsed([earlier.get(found.hash, found) if isinstance(found, _Text) else found for found in texts])

    progress = progress or stage("Reading notes")
    results = spread(read, changed, lambda info: info.size, list[FileInfo], list[_Read])
    for done, (info, found) in enumerate(zip(changed, results, strict=True), 1):
        path, before = info.path, rows.get(info.path)
        if before and (found.skipped or found.parsed):
            _drop(db, path, "notes", "problems")
        if found.parsed:
            db.execute("INSERT INTO notes VALUES (?, ?, ?)", (path, found.keys, found.parsed))
        for problem in found.problems:
            db.execute("INSERT OR IGNORE INTO problems VALUES (?, ?, ?)", (path, problem.line, problem.message))
        git = msgspec.structs.astuple(authors[path]) if path in authors else (None, None)
        row = (*msgspec.structs.astuple(info), found.skipped, found.hash, *git, original_of(path))
        if row != before:
            new_rows.append(row)
            touched.add(path)
        if progress:
            progress(done, len(changed))
    insert(db, "INSERT OR REPLACE INTO files", new_rows)
    return touched


def parses(db: sqlite3.Connection) -> dict[str, _Read]:
    """By hash, so that each can stand only for a text that is still in the vault. As many as are cheap to hold."""
    query = """SELECT hash, keys, parsed FROM notes JOIN files USING (path) WHERE path IN
        (SELECT path FROM (SELECT path, sum(size) OVER (ORDER BY path) AS held FROM files) WHERE held <= ?)
        AND path NOT IN (SELECT path FROM problems)"""
    return {
        digest: _Read(None, digest, parsed, keys) for digest, keys, parsed in db.execute(query, (_MOST_HELD_BYTES,))
    }


def _read(store: Store, policy: Policy, info: FileInfo, known_hash: str | None) -> _Read | _Text:
    if policy.ignores(info.path):
        return _Read(_IGNORED)
    if info.skipped:
        return _Read(info.skipped)
    if info.size > policy.max_note_bytes:
        return _Read(f"over the limit of {policy.max_note_mb} MB; split it")
    try:
        data = store.read(info.path)
        if (digest := content_hash(data)) == known_hash:
            return _Read(None, digest)
        return _Text(digest, data.decode())
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return _Read(f"line {line} isn't UTF-8; save the note as UTF-8")
    except NotFoundError:
        return _Read("it vanished while being read")
    except GarnerError as error:
        return _Read(str(error).removeprefix(info.path).strip(" ."))


def _parsed(run: list[_Read | _Text]) -> list[_Read]:
    texts = [found.text for found in run if isinstance(found, _Text)]
    if texts:
        from garner.markdown.parse import parse_each

        notes = iter(parse_each(texts))
    return [_encoded(found.hash, next(notes)) if isinstance(found, _Text) else found for found in run]


def _encoded(digest: str, note: Note) -> _Read:
    keys = " ".join(dict.fromkeys([block.key for block in note.blocks]))
    return _Read(None, digest, msgspec.msgpack.encode(note), keys, note.problems)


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


def stored(db: sqlite3.Connection, path: str) -> Stored | None:
    row = db.execute(_STORED + " WHERE path = ?", (path,)).fetchone()
    return Stored(*row) if row else None


def stored_among(db: sqlite3.Connection, paths: Sequence[str]) -> dict[str, Stored]:
    rows = db.execute(_STORED + " WHERE path IN (SELECT value FROM json_each(?))", (as_json(paths),))
    return {row[0]: Stored(*row) for row in rows}


def load(db: sqlite3.Connection, path: str) -> NoteFile | None:
    return found.decoded() if (found := stored(db, path)) else None


def every_note(db: sqlite3.Connection) -> Iterator[NoteFile]:
    return (Stored(*row).decoded() for row in db.execute(_STORED))


def every_note_keys(db: sqlite3.Connection) -> Iterator[tuple[str, list[str]]]:
    return ((path, keys.split()) for path, keys in db.execute("SELECT path, keys FROM notes"))


def problems(db: sqlite3.Connection) -> list[tuple[str, Problem]]:
    return [(path, Problem(line, message)) for path, line, message in db.execute("SELECT * FROM problems")]


def possible_copies(db: sqlite3.Connection) -> list[str]:
    """Less those, such as `Chapter 2`, whose name is in doubt and whose original doesn't exist."""
    from garner.rules.copies import is_named_conflict

    rows = db.execute("SELECT path, copy_of IN (SELECT path FROM files) FROM files WHERE copy_of IS NOT NULL")
    return sorted(path for path, has_original in rows if has_original or is_named_conflict(path))


def copies_of(db: sqlite3.Connection, paths: set[str]) -> list[str]:
    copies: list[str] = column(
        db, "SELECT path FROM files WHERE copy_of IN (SELECT value FROM json_each(?))", as_json(paths)
    )
    return copies
