"""What each note offers to others and wants of them, by key. It finds a note's rivals, and what an edit unsettles."""

import sqlite3
from collections.abc import Iterable, Mapping

from garner.index.database import column, insert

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
    insert(db, "INSERT OR IGNORE INTO lint_wants", [(key, path) for key in keys])


def offered(db: sqlite3.Connection, key: str, most: int = CROWD) -> dict[str, bytes]:
    """By path. Empty if there is a crowd."""
    found = dict(db.execute("SELECT path, data FROM lint_offers WHERE key = ? LIMIT ?", (key, most + 1)))
    return found if len(found) <= most else {}


def own(db: sqlite3.Connection, path: str, key: str) -> bytes | None:
    return next(iter(column(db, "SELECT data FROM lint_offers WHERE key = ? AND path = ?", key, path)), None)


def sharing(db: sqlite3.Connection, path: str, start: str) -> list[str]:
    """Another note once for each of this one's keys that begins so, and that no crowd offers."""
    query = """SELECT theirs.path FROM lint_offers ours INDEXED BY lint_offers_by_path
        CROSS JOIN lint_offers theirs ON theirs.key = ours.key AND theirs.path != ours.path
        WHERE ours.path = ?1 AND ours.key > ?2 AND ours.key < ?2 || char(1114111)
        AND NOT EXISTS (SELECT 1 FROM lint_offers WHERE key = ours.key LIMIT 1 OFFSET ?3)"""
    return column(db, query, path, start, CROWD)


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
