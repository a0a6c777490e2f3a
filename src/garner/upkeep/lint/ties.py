"""What each note offers to others and wants of them, by key. It finds a note's rivals, and what an edit unsettles."""

import sqlite3
from collections.abc import Iterable, Mapping

from garner.index.database import column

SCHEMA = """
CREATE TABLE lint_offers (key TEXT, path TEXT, data BLOB NOT NULL, PRIMARY KEY (key, path)) WITHOUT ROWID;
CREATE INDEX lint_offers_by_path ON lint_offers (path);
CREATE TABLE lint_wants (key TEXT, path TEXT, PRIMARY KEY (key, path)) WITHOUT ROWID;
CREATE INDEX lint_wants_by_path ON lint_wants (path)
"""
# What more notes than this have in common is a form that they fill in. Ignoring it also keeps the work linear.
CROWD = 6
MUTUAL = "="  # begins a key that notes are compared by, which each that offers it also wants


def offer(db: sqlite3.Connection, path: str, offers: Mapping[str, bytes]) -> set[str]:
    """Returns the keys under which something changed."""
    before = dict(db.execute("SELECT key, data FROM lint_offers WHERE path = ?", (path,)))
    if before == offers:
        return set()
    db.execute("DELETE FROM lint_offers WHERE path = ?", (path,))
    db.executemany("INSERT INTO lint_offers VALUES (?, ?, ?)", [(key, path, data) for key, data in offers.items()])
    return {key for key, _ in before.items() ^ offers.items()}


def want(db: sqlite3.Connection, path: str, keys: Iterable[str]) -> None:
    db.execute("DELETE FROM lint_wants WHERE path = ?", (path,))
    db.executemany("INSERT OR IGNORE INTO lint_wants VALUES (?, ?)", [(key, path) for key in keys])


def offered(db: sqlite3.Connection, key: str, most: int = CROWD) -> dict[str, bytes]:
    """By path. Empty if there is a crowd."""
    found = dict(db.execute("SELECT path, data FROM lint_offers WHERE key = ? LIMIT ?", (key, most + 1)))
    return found if len(found) <= most else {}


def own(db: sqlite3.Connection, path: str, key: str) -> bytes | None:
    return next(iter(column(db, "SELECT data FROM lint_offers WHERE key = ? AND path = ?", key, path)), None)


def keys_of(db: sqlite3.Connection, path: str, start: str) -> list[str]:
    return [key for key in column(db, "SELECT key FROM lint_offers WHERE path = ?", path) if key.startswith(start)]


def wanting(db: sqlite3.Connection, key: str) -> list[str]:
    return column(db, "SELECT path FROM lint_wants WHERE key = ?", key)


def unsettled(db: sqlite3.Connection, keys: Iterable[str], changed: set[str]) -> set[str]:
    """The other notes whose findings may differ now."""
    paths: set[str] = set()
    for key in keys:
        if not key.startswith(MUTUAL):
            paths.update(wanting(db, key))
        elif len(others := offered(db, key, CROWD + len(changed)).keys() - changed) <= CROWD:
            paths.update(others)
    return paths - changed
