"""Keeps the facts, names and links equal to what the vetted sources say. It reads only what the gate passed."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import date

import msgspec

from garner.index import database, evidence, log
from garner.index.database import as_json, column
from garner.index.evidence import Form
from garner.index.forgotten import Forgotten
from garner.index.space import JUDGED_QUEUE, RECORDS_QUEUE, Space
from garner.knowledge import tables
from garner.knowledge.fact import Fact, Merge, Pin, Proposal, Revision
from garner.knowledge.findings import CHILD, PERSON, Stated
from garner.knowledge.names import link_key, name_key, note_key
from garner.knowledge.source_reader import Gathered, SourceReader
from garner.knowledge.tables import PAGES_QUEUE
from garner.progress import counted
from garner.review.cards import Decision

_ABOUT_PAGES = (Proposal.kind, Decision.kind, Merge.kind, Pin.kind, Revision.kind)
_LONGEST_NAME = 120


def catch_up(space: Space, today: date) -> None:
    """Call once the documents are up to date."""
    tables.require(space)
    db, horizon = space.db, date(today.year + 1, 12, 31)
    same_horizon = database.get(db, "horizon") == horizon.year
    if same_horizon and not any(database.has_backlog(db, queue) for queue in (JUDGED_QUEUE, RECORDS_QUEUE)):
        return
    with space.writing():
        sources = {*database.take(db, JUDGED_QUEUE), *_follow_records(db, database.take(db, RECORDS_QUEUE))}
        reader = SourceReader(space, horizon)
        gatherer = _Gatherer(db, reader)
        events = set(map(evidence.path_of, _refs(db, Form.EVENT, filter(None, map(evidence.ref_in, sources)))))
        for source in counted("Gathering facts", sorted(sources - events | reader.namesakes_of(sources))):
            gatherer.replace(source)
        # Events come last, since reading a title such as "Sam: pickup" takes knowing who is a person.
        if gatherer.people_changed or not same_horizon:
            events.update(map(evidence.path_of, column(db, "SELECT ref FROM evidence WHERE form = ?", Form.EVENT)))
        for source in counted("Reading events", sorted(events)):
            gatherer.replace(source)
        gatherer.finish()
        database.put(db, "horizon", horizon.year)


def _refs(db: sqlite3.Connection, form: Form, among: Iterator[str]) -> list[str]:
    query = "SELECT ref FROM evidence WHERE ref IN (SELECT value FROM json_each(?)) AND form = ?"
    return column(db, query, as_json(among), form)


def _follow_records(db: sqlite3.Connection, records: Sequence[str]) -> set[str]:
    """Returns the sources whose approved quotes may have changed."""
    ids = as_json(records)
    among = "id IN (SELECT value FROM json_each(?))"
    changed = db.execute(f"DELETE FROM page_records WHERE {among} RETURNING kind, key, other", (ids,)).fetchall()
    kinds = dict(db.execute(f"SELECT id, kind FROM records WHERE {among}", (ids,)))
    for record in log.in_force(db, [record for record, kind in kinds.items() if kind in _ABOUT_PAGES]):
        body = msgspec.json.decode(record.body)
        about = body.get("change", body)
        if "subject" in about:
            other = name_key(about["into"]) if record.kind == Merge.kind else about.get("source")
            changed.append((record.kind, name_key(about["subject"]), other))
            db.execute("INSERT INTO page_records VALUES (?, ?, ?, ?, ?)", (record.id, *changed[-1], record.at))
    # A revision that this machine has just recorded changes nothing, unless it is pinned.
    keys = {key for kind, key, _ in changed if kind != Revision.kind or _is_pinned_or_unrecorded(db, key)}
    merged = {name for kind, key, other in changed if kind == Merge.kind for name in (key, other)}
    database.enqueue(db, PAGES_QUEUE, keys | merged | _users(db, merged))
    return {other for kind, _, other in changed if kind == Decision.kind and other}


def _is_pinned_or_unrecorded(db: sqlite3.Connection, key: str) -> bool:
    query = """SELECT 1 FROM page_records WHERE key = ?1 AND kind = 'pin' UNION ALL
        SELECT 1 FROM page_keys JOIN pages USING (handle) WHERE key = ?1 AND unrecorded IS NOT NULL"""
    return bool(column(db, query, key))


def _users(db: sqlite3.Connection, keys: set[str]) -> set[str]:
    """The subjects of facts whose value is one of these names, or another name of the same entity."""
    query = """WITH named AS (SELECT value AS key FROM json_each(?1)), aliases AS (
            SELECT key FROM page_keys WHERE handle IN (SELECT handle FROM page_keys WHERE key IN named)
            UNION SELECT key FROM names WHERE target IN (SELECT target FROM names WHERE key IN named))
        SELECT DISTINCT subject FROM facts WHERE object IN (SELECT key FROM named UNION SELECT key FROM aliases)"""
    return set(column(db, query, as_json(keys))) if keys else set()


class _Gatherer:
    def __init__(self, db: sqlite3.Connection, reader: SourceReader) -> None:
        self._db, self._reader = db, reader
        self._forgotten = Forgotten(db)
        self._subjects: set[str] = set()
        self._renamed: set[str] = set()
        self.people_changed = False

    def replace(self, source: str) -> None:
        db, found = self._db, self._reader.read(source)
        self._subjects.update(column(db, "DELETE FROM facts WHERE source = ? RETURNING subject", source))
        self._subjects.update(column(db, "SELECT key FROM page_records WHERE other = ?", source))
        rows = [self._row(fact) for fact in found.facts if not self._is_forgotten(fact.stated, found)]
        db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?)", rows)
        self._subjects.update(row[1] for row in rows)
        db.execute("DELETE FROM links WHERE source = ?", (source,))
        links = [link for link in found.links if link.target and not self._names_forgotten(link.target)]
        db.executemany(
            "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)",
            [(link_key(link), source, link.line, link.target, link.wiki, found.private) for link in links],
        )
        names = {row for row in found.names if not self._names_forgotten(row[3])}
        before = set(db.execute("DELETE FROM names WHERE source = ? RETURNING *", (source,)))
        db.executemany("INSERT INTO names VALUES (?, ?, ?, ?, ?, ?, ?)", sorted(names))
        for key, _, target, _, kind, _, _ in names ^ before:
            self._renamed.update((key, target))
            self.people_changed |= kind in (PERSON, CHILD)

    def finish(self) -> None:
        # Whoever else has a name that came or went may now be told apart, or not.
        query = "SELECT DISTINCT target FROM names WHERE key IN (SELECT value FROM json_each(?))"
        renamed = self._renamed.union(column(self._db, query, as_json(self._renamed)))
        database.enqueue(self._db, PAGES_QUEUE, self._subjects | renamed | _users(self._db, renamed))

    def _names_forgotten(self, text: str) -> bool:
        return bool(self._forgotten) and self._forgotten.named_in(text)

    def _is_forgotten(self, stated: Stated, found: Gathered) -> bool:
        own_name = found.names[0][3] if found.names and not stated.subject else ""
        return bool(self._forgotten) and self._names_forgotten(f"{stated.subject}\n{own_name}\n{stated.quote}")

    @staticmethod
    def _row(fact: Fact) -> tuple[str, str, str | None, bool, bytes]:
        stated = fact.stated
        subject = name_key(stated.subject) if stated.subject else note_key(fact.source)
        return fact.source, subject, object_key(stated), fact.private, msgspec.msgpack.encode(fact)


def object_key(stated: Stated) -> str | None:
    """The name that a fact's value would be, if it is one."""
    if stated.link and stated.link.target:
        return link_key(stated.link)
    return name_key(stated.value) if len(stated.value) <= _LONGEST_NAME else None
