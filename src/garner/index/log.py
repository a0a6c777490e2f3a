"""The records and events of a space, and which records are in force.

That depends only on the set of events: a record is in force if one names it and none supersedes it.
Order, repetition and clocks play no part, so every machine comes to the same answer. An erased record
is never taken in, whichever pack still holds it.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct

from garner.errors import JournalError
from garner.home import light_sha256
from garner.index.database import as_json, column, enqueue, get, insert
from garner.rules.constitution import GARNER_FOLDER, Action
from garner.store.change import Body
from garner.store.log_files import JOURNAL, LOST
from garner.store.protocol import Event, Record, Segment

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


class _Erasing(Struct):
    erases: tuple[str, ...] = ()


def apply(db: sqlite3.Connection, segments: Sequence[Segment]) -> set[str]:
    """Take in the news. Returns the records that may have come into force or left it."""
    if not segments:
        return set()
    before = _forgetting(db)
    released = [item for segment in segments for item in _hold(db, segment)]
    records = [record for segment in segments for record in segment.records]
    # What erases comes first, so that what it erases never touches the index's disk.
    touched = {record for segment in segments for event in segment.events for record in _add_event(db, event)}
    touched |= _add_tombstones(db, [record for record in records if record.kind == TOMBSTONE])
    touched |= _drop_unheld(db, released)
    # Deleted rows and words linger in the files, so only a new index is sure to be clean.
    if _forgetting(db) != before:
        touched.update(column(db, "DELETE FROM records WHERE id IN (SELECT record FROM erasures) RETURNING id"))
        enqueue(db, PURGE_QUEUE, [INDEX] if get(db, "cursor") else [PACKS, LOCAL])
    touched |= _add_records(db, _admitted(db, records))
    if lingering(db) or (has_forgotten(db) and any(segment.damaged_lines for segment in segments)):
        enqueue(db, PURGE_QUEUE, [PACKS])
    return touched


def _hold(db: sqlite3.Connection, segment: Segment) -> list[str]:
    """Note what the segment holds. Returns what it may hold no longer."""
    released: list[str] = []
    if segment.replaces:
        released = column(db, "DELETE FROM holdings WHERE segment = ? RETURNING id", segment.name)
        db.execute("DELETE FROM damage WHERE segment = ?", (segment.name,))
    db.executemany("INSERT OR IGNORE INTO damage VALUES (?, ?)", [(segment.name, n) for n in segment.damaged_lines])
    held = sorted([record.id for record in segment.records] + [event.id for event in segment.events])
    db.execute("INSERT OR IGNORE INTO holdings SELECT ?, value FROM json_each(?)", (segment.name, as_json(held)))
    return released


def _add_records(db: sqlite3.Connection, records: Sequence[Record]) -> set[str]:
    known = "SELECT id FROM records WHERE id IN (SELECT value FROM json_each(?))"
    ids = {record.id for record in records}
    new = ids.difference(column(db, known, as_json(ids)))
    rows = [(record.id, record.kind, bytes(record.body)) for record in records if record.id in new]
    insert(db, "INSERT OR IGNORE INTO records", rows)
    if column(db, "SELECT 1 FROM salvage LIMIT 1"):
        db.execute("DELETE FROM salvage WHERE id IN (SELECT id FROM records)")
    return new


def _add_tombstones(db: sqlite3.Connection, tombstones: Sequence[Record]) -> set[str]:
    for record in tombstones:
        _erase(db, msgspec.json.decode(record.body, type=_Erasing).erases, record.id)
    return _add_records(db, tombstones)


def _erase(db: sqlite3.Connection, records: Iterable[str], cause: str) -> None:
    db.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?)", [(record, cause) for record in records])


def _admitted(db: sqlite3.Connection, records: Sequence[Record]) -> Sequence[Record]:
    """Less those that were erased, and those that a machine wrote before it heard of a tombstone."""
    if not (records and has_forgotten(db)):
        return records
    from garner.index.forgotten import Forgotten

    forgotten, gone = Forgotten(db), erased(db)
    known = set(column(db, "SELECT id FROM records"))
    new = [record for record in records if record.id not in gone and record.id not in known]
    withheld = {record.id for record in new if forgotten.condemns(record.kind, bytes(record.body))}
    _erase(db, withheld, WITHHELD)
    return [record for record in new if record.id not in withheld]


def _forgetting(db: sqlite3.Connection) -> set[str]:
    return erased(db) | {record.id for record in of_kind(db, TOMBSTONE)}


def _add_event(db: sqlite3.Connection, event: Event) -> Sequence[str]:
    row = (event.id, event.at, event.actor, event.action, msgspec.json.encode(event))
    if not db.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)", row).rowcount:
        return ()
    mention = "INSERT OR IGNORE INTO mentions SELECT value, ?, ? FROM json_each(?)"
    for ends, records in (False, event.records), (True, event.supersedes):
        if records:
            db.execute(mention, (ends, event.id, as_json(sorted(records))))
    _erase(db, event.erases, event.id)
    return event.records + event.supersedes


def _drop_unheld(db: sqlite3.Connection, released: list[str]) -> set[str]:
    unheld = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM holdings)"
    gone = as_json(column(db, unheld, as_json(released)))
    db.execute("DELETE FROM events WHERE id IN (SELECT value FROM json_each(?))", (gone,))
    db.execute("DELETE FROM erasures WHERE cause IN (SELECT value FROM json_each(?))", (gone,))
    db.execute("REPLACE INTO salvage SELECT * FROM records WHERE id IN (SELECT value FROM json_each(?))", (gone,))
    return {
        *column(db, "DELETE FROM records WHERE id IN (SELECT value FROM json_each(?)) RETURNING id", gone),
        *column(db, "DELETE FROM mentions WHERE event IN (SELECT value FROM json_each(?)) RETURNING record", gone),
    }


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
