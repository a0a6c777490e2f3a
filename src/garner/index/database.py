"""The SQLite file that is the index's authority, and the small tables that all its parts share."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from garner import forks
from garner.errors import IndexDamagedError

# Raise this when a table or what goes into it changes. Indexes of other versions are rebuilt.
VERSION = 9

_WAIT_SECONDS = 600
_ROWS_AT_ONCE = 50
_CACHE_KB = 12_000  # enough for the tables that a bulk load fills in random order

_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value);
-- Work that one stage leaves for a later one, so that a command pays only for the stages it reads.
CREATE TABLE backlog (queue TEXT, key TEXT, PRIMARY KEY (queue, key)) WITHOUT ROWID;
"""

# Without an adapter, sqlite3 spends longer failing to find one for each such value than SQLite does storing it.
for _kind in (bytes, bool, type(None)):
    sqlite3.adapters.setdefault((_kind, sqlite3.PrepareProtocol), lambda value: value)


def connect(file: Path) -> sqlite3.Connection:
    db = sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        if db.execute("PRAGMA user_version").fetchone()[0] != VERSION:
            raise IndexDamagedError("The index is of another version.")
        _share(db)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def first_load(db: sqlite3.Connection, until: str) -> Iterator[None]:
    """While `meta` lacks this name, commit through a rollback journal, which writes new pages once and not twice.

    SQLite refuses if another connection is open, and one that opens meanwhile waits for the commit. Only a brief
    command does this: a lasting connection may be to a file that has been replaced.
    """
    if not forks.allowed() or db.in_transaction or get(db, until):
        yield
        return
    with suppress(sqlite3.OperationalError):
        db.execute("PRAGMA journal_mode = DELETE")
        db.execute("PRAGMA synchronous = FULL")
    try:
        yield
    finally:
        with suppress(sqlite3.ProgrammingError):  # closed, as the index was replaced
            _share(db)
            db.execute("PRAGMA synchronous = NORMAL")


def _share(db: sqlite3.Connection) -> None:
    """Go back to the write-ahead log, after a first load that has ended or was killed."""
    while db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        db.execute("BEGIN IMMEDIATE")  # waits for a writer, which the switch itself doesn't
        db.execute("COMMIT")
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise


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


def insert(db: sqlite3.Connection, command: str, rows: Sequence[Sequence[object]]) -> None:
    """`command` ends before `VALUES`. Many rows to a statement take half the time."""
    if not rows:
        return
    row = f"({', '.join('?' * len(rows[0]))})"
    whole = len(rows) - len(rows) % _ROWS_AT_ONCE
    for start in range(0, whole, _ROWS_AT_ONCE):
        values = list(chain.from_iterable(rows[start : start + _ROWS_AT_ONCE]))
        db.execute(f"{command} VALUES {', '.join([row] * _ROWS_AT_ONCE)}", values)
    db.executemany(f"{command} VALUES {row}", rows[whole:])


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
