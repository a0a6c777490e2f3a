"""Taking in new records and events. An erased record is never taken in, whichever pack still holds it."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from garner.index.database import as_json, column, enqueue, get, insert
from garner.index.log import (
    INDEX,
    LOCAL,
    PACKS,
    PURGE_QUEUE,
    TOMBSTONE,
    WITHHELD,
    erased,
    has_forgotten,
    lingering,
    of_kind,
)
from garner.store.protocol import Event, Record, Segment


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
