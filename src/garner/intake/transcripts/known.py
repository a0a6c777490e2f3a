"""What needs no staging: turns that the records hold, and log files that this machine has read as they are."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from garner.index import tables
from garner.index.database import as_json, column
from garner.index.evidence import Evidence, Form
from garner.index.space import Space
from garner.intake.transcripts import conversation
from garner.intake.transcripts.conversation import digest, names_of

_SCHEMA = """CREATE TABLE staged_parts (id TEXT PRIMARY KEY, ref TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE staged_turns (name TEXT, id TEXT, PRIMARY KEY (name, id)) WITHOUT ROWID;
CREATE INDEX staged_turns_by_part ON staged_turns (id);
CREATE TABLE read_logs (path TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID"""


def follow(space: Space) -> None:
    """Bring the names of staged turns into line with the records, whichever machine wrote them."""
    tables.require(space, "staged", _SCHEMA)
    db = space.db
    with space.writing():
        gone = column(db, "DELETE FROM staged_parts WHERE id NOT IN (SELECT id FROM evidence) RETURNING id")
        db.execute("DELETE FROM staged_turns WHERE id IN (SELECT value FROM json_each(?))", (as_json(gone),))
        query = "SELECT id FROM evidence WHERE form = ? AND id NOT IN (SELECT id FROM staged_parts)"
        for record in column(db, query, Form.CONVERSATION):
            item = msgspec.json.decode(column(db, "SELECT body FROM records WHERE id = ?", record)[0], type=Evidence)
            db.execute("INSERT INTO staged_parts VALUES (?, ?)", (record, item.ref))
            names = {name for turn in conversation.read(item).turns for name in names_of(turn)}
            db.executemany("INSERT INTO staged_turns VALUES (?, ?)", ((name, record) for name in names))


def holders(db: sqlite3.Connection, names: Iterable[str]) -> dict[str, str]:
    """The ref of the item that holds each of these turns, if one does."""
    query = """SELECT name, min(ref) FROM staged_turns JOIN staged_parts USING (id)
        WHERE name IN (SELECT value FROM json_each(?)) GROUP BY name"""
    return dict(db.execute(query, (as_json(list(names)),)).fetchall())


def name_of(log: Path) -> str:
    """A hash, since a path may name what the owner later forgets."""
    return digest(str(log.absolute()))


def state_of(log: Path, rules: str) -> str:
    """Changes with the file, with a database's write-ahead log, and with the rules that it was read under."""
    return digest(rules, *(f"{stat.st_size} {stat.st_mtime_ns}" for stat in _stats(log)))


def changed_at(log: Path) -> float:
    return max(stat.st_mtime for stat in _stats(log))


def _stats(log: Path) -> list[os.stat_result]:
    with suppress(FileNotFoundError):
        if (ahead := log.with_name(f"{log.name}-wal").stat()).st_size:  # reading alone leaves an empty one
            return [log.stat(), ahead]
    return [log.stat()]


def read_logs(space: Space) -> dict[str, str]:
    tables.require(space, "staged", _SCHEMA)
    return dict(space.db.execute("SELECT path, state FROM read_logs").fetchall())


def mark_read(space: Space, states: dict[str, str]) -> None:
    with space.writing():
        space.db.executemany("INSERT OR REPLACE INTO read_logs VALUES (?, ?)", states.items())
