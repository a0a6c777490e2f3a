"""The SQLite file that is the index's authority, and the small tables that all its parts share."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from garner.errors import IndexDamagedError

# Raise this when a table or what goes into it changes. Indexes of other versions are rebuilt.
VERSION = 6

_WAIT_SECONDS = 600
_CACHE_KB = 12_000  # enough for the tables that a bulk load fills in random order

_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
-- Work that one stage leaves for a later one, so that a command pays only for the stages it reads.
CREATE TABLE backlog (queue TEXT, key TEXT, PRIMARY KEY (queue, key)) WITHOUT ROWID;
"""


def connect(file: Path) -> sqlite3.Connection:
    db = sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        if db.execute("PRAGMA user_version").fetchone()[0] != VERSION:
            raise IndexDamagedError("The index is of another version.")
    except BaseException:
        db.close()
        raise
    return db


def create(file: Path, schemas: Iterable[str]) -> None:
    """The file appears whole or not at all."""
    draft = file.with_suffix(".new")
    draft.unlink(missing_ok=True)
    db = sqlite3.connect(draft)
    try:
        tables = "".join([_SCHEMA, *schemas])
        db.executescript(
            f"PRAGMA page_size = 16384; PRAGMA synchronous = OFF; BEGIN; {tables} COMMIT;"
            f"PRAGMA user_version = {VERSION}; PRAGMA journal_mode = WAL;"
        )
    finally:
        db.close()
    draft.replace(file)


def is_damage(error: BaseException) -> bool:
    """Whether rebuilding the index could help, which it can't for a full disk or a busy lock."""
    if isinstance(error, sqlite3.DatabaseError):
        transient = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR)
        return getattr(error, "sqlite_errorcode", 0) & 0xFF not in transient
    return isinstance(error, IndexDamagedError | msgspec.DecodeError)


def get(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def put(db: sqlite3.Connection, name: str, value: bytes | str | int | None) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))


def enqueue(db: sqlite3.Connection, queue: str, keys: Iterable[str]) -> None:
    db.execute("INSERT OR IGNORE INTO backlog SELECT ?, value FROM json_each(?)", (queue, as_json(sorted(keys))))


def has_backlog(db: sqlite3.Connection, queue: str) -> bool:
    return db.execute("SELECT 1 FROM backlog WHERE queue = ? LIMIT 1", (queue,)).fetchone() is not None


def take(db: sqlite3.Connection, queue: str) -> list[str]:
    return sorted(column(db, "DELETE FROM backlog WHERE queue = ? RETURNING key", queue))


def column(db: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    return [row[0] for row in db.execute(query, values)]


def as_json(values: Iterable[object]) -> str:
    """A list as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return msgspec.json.encode(list(values)).decode()
