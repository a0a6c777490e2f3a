"""The records and events of a space, and which records are in force.

That depends only on the set of events: a record is in force if one names it and none supersedes it.
Order, repetition and clocks play no part, so every machine comes to the same answer.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from garner.errors import JournalError
from garner.home import light_sha256
from garner.index.database import as_json, column
from garner.rules.constitution import GARNER_FOLDER, Action
from garner.store.change import Body
from garner.store.log_files import JOURNAL, LOST
from garner.store.protocol import Event, Record

TOMBSTONE = "tombstone"

# These only take trust away, so they count from the moment they arrive, even if their event is lost.
NARROWING_KINDS = ("demotion", "standing-end", "distrust", "strike", TOMBSTONE)
_NARROWING_ACTIONS = (Action.DEMOTE, Action.UNDO)

PURGE_QUEUE = "purge"  # the places where erased content may be left
INDEX, PACKS, LOCAL = "index", "packs", "local"
WITHHELD = ""  # the cause of an erasure that no event has ordered yet: the record names something forgotten

SCHEMA = """
CREATE TABLE holdings (segment TEXT, id TEXT, PRIMARY KEY (segment, id)) WITHOUT ROWID;
CREATE INDEX holdings_by_id ON holdings (id);
CREATE TABLE damage (segment TEXT, line INTEGER, PRIMARY KEY (segment, line)) WITHOUT ROWID;
CREATE TABLE events (id TEXT PRIMARY KEY, at TEXT NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL, body BLOB);
CREATE INDEX events_by_action ON events (action);
CREATE TABLE mentions (record TEXT, ends INTEGER, event TEXT, PRIMARY KEY (record, ends, event)) WITHOUT ROWID;
CREATE INDEX mentions_by_event ON mentions (event);
CREATE TABLE records (id TEXT PRIMARY KEY, kind TEXT NOT NULL, body BLOB NOT NULL);
CREATE INDEX records_by_kind ON records (kind);
CREATE TABLE erasures (record TEXT, cause TEXT, PRIMARY KEY (record, cause)) WITHOUT ROWID;
-- Records that no pack holds any longer, for `doctor` to put back. Nothing else reads them.
CREATE TABLE salvage (id TEXT PRIMARY KEY, kind TEXT NOT NULL, body BLOB NOT NULL);
"""


class InForce(Struct, frozen=True):
    """A record in force, with when and by whom it was put there, if its event is known."""

    id: str
    kind: str
    body: bytes
    at: str | None
    actor: str | None


class Damage(Struct, frozen=True):
    segment: str
    line: int

    def __str__(self) -> str:
        return f"{GARNER_FOLDER}/{self.segment.removesuffix(LOST)}:{self.line}"

    @property
    def id(self) -> str:
        """What a write-off supersedes."""
        return light_sha256(os.fsencode(str(self))).hexdigest()[:16]  # type: ignore[no-any-return]

    @property
    def is_in_journal(self) -> bool:
        return self.segment.startswith(JOURNAL)


def in_force(db: sqlite3.Connection, ids: Iterable[str]) -> Iterable[InForce]:
    rows = db.execute(
        """
        SELECT r.id, r.kind, r.body, min(e.at), e.actor FROM records r
        LEFT JOIN mentions m ON m.record = r.id AND m.ends = 0 LEFT JOIN events e ON e.id = m.event
        WHERE r.id IN (SELECT value FROM json_each(?))
          AND (e.id IS NOT NULL OR r.kind IN (SELECT value FROM json_each(?)))
          AND NOT EXISTS (SELECT 1 FROM mentions WHERE record = r.id AND ends = 1)
        GROUP BY r.id
        """,
        (as_json(sorted(ids)), as_json(NARROWING_KINDS)),
    )
    return (InForce(*row) for row in rows)


def of_kind(db: sqlite3.Connection, kind: str) -> Iterable[InForce]:
    return in_force(db, column(db, "SELECT id FROM records WHERE kind = ?", kind))


def decoded[Said: Body](db: sqlite3.Connection, kind: type[Said]) -> Iterator[tuple[InForce, Said]]:
    """Each record of this kind that is in force, with what it says."""
    return ((record, msgspec.json.decode(record.body, type=kind)) for record in of_kind(db, kind.kind))


def erased(db: sqlite3.Connection) -> set[str]:
    return set(column(db, "SELECT record FROM erasures"))


def lingering(db: sqlite3.Connection) -> list[str]:
    """Erased records that a pack still holds."""
    return column(db, "SELECT DISTINCT record FROM erasures CROSS JOIN holdings ON id = record")


def has_forgotten(db: sqlite3.Connection) -> bool:
    return bool(column(db, "SELECT 1 FROM erasures UNION ALL SELECT 1 FROM records WHERE kind = ? LIMIT 1", TOMBSTONE))


def superseded(db: sqlite3.Connection, ids: Iterable[str]) -> set[str]:
    query = "SELECT record FROM mentions WHERE ends = 1 AND record IN (SELECT value FROM json_each(?))"
    return set(column(db, query, as_json(ids)))


def events_starting(db: sqlite3.Connection, prefix: str) -> list[Event]:
    bodies = column(db, "SELECT body FROM events WHERE id BETWEEN ? AND ?", prefix, prefix + "g")
    return [msgspec.json.decode(body, type=Event) for body in bodies]


def missing_records(db: sqlite3.Connection, actions: Iterable[Action] = tuple(Action)) -> list[str]:
    """Records that should be in force, but that no pack holds."""
    query = """
        SELECT m.record FROM events e JOIN mentions m ON m.event = e.id AND m.ends = 0
        WHERE e.action IN (SELECT value FROM json_each(?))
          AND NOT EXISTS (SELECT 1 FROM records WHERE id = m.record)
          AND NOT EXISTS (SELECT 1 FROM erasures WHERE record = m.record)
          AND NOT EXISTS (SELECT 1 FROM mentions WHERE record = m.record AND ends = 1)
    """
    return column(db, query, as_json(actions))


def salvaged(db: sqlite3.Connection) -> list[Record]:
    """Records that the journal names and the packs have lost, as this index once read them."""
    query = """SELECT * FROM salvage
        WHERE id IN (SELECT record FROM mentions) AND id NOT IN (SELECT record FROM erasures)"""
    return [Record(record, kind, msgspec.Raw(body)) for record, kind, body in db.execute(query)]


def orphans(db: sqlite3.Connection) -> list[str]:
    return column(db, "SELECT id FROM records WHERE id NOT IN (SELECT record FROM mentions)")


def damage(db: sqlite3.Connection) -> list[Damage]:
    """The lines that can't be read and that nobody has written off."""
    lines = [Damage(*row) for row in db.execute("SELECT * FROM damage")]
    written_off = superseded(db, [line.id for line in lines]) if lines else ()
    return [line for line in lines if line.id not in written_off]


def has_beginning(db: sqlite3.Connection) -> bool:
    return bool(column(db, "SELECT 1 FROM events WHERE action = ? LIMIT 1", Action.INIT))


def check(db: sqlite3.Connection) -> None:
    """Fail closed when what is missing could have kept something from being cited."""
    advice = 'Let syncing finish (in Obsidian Sync, turn on "Sync all other types") or restore it from a backup'
    if not has_beginning(db):
        raise JournalError(
            f"The vault has a policy but its journal, {GARNER_FOLDER}/journal/, is missing or incomplete, so what "
            f"was demoted can't be told. {advice}. If it is lost, run `garner doctor --write-off`."
        )
    damaged = damage(db)
    if line := next((line for line in damaged if line.is_in_journal), None):
        raise JournalError(
            f"{line} is damaged and may have taken something back, so nothing is cited for now. Run `garner doctor` "
            "on the machine that wrote it, or restore it from a backup. If it is lost, run `garner doctor --write-off`."
        )
    if damaged and missing_records(db, [Action.DECIDE]):
        raise JournalError(
            f"{damaged[0]} is damaged and a decision is missing, so nothing is cited for now. Run `garner doctor`, "
            "or restore it from a backup. If it is lost, run `garner doctor --write-off`."
        )
    if missing_records(db, _NARROWING_ACTIONS):
        raise JournalError(
            f"The journal tells of a demotion whose record is not in {GARNER_FOLDER}/records/, so nothing is "
            f"cited for now. {advice}. If it is lost, run `garner doctor --write-off`."
        )
