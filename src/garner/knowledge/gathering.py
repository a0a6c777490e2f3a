"""Keeps the facts, names and links equal to what the vetted sources say. It reads only what the gate passed."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

import msgspec
from msgspec import Struct, field

from garner.index import database, documents, evidence, files, log
from garner.index.database import as_json, column
from garner.index.documents import Document
from garner.index.evidence import Evidence, Form
from garner.index.forgotten import Forgotten
from garner.index.gate import judge_evidence
from garner.index.projection import Gatekeeper
from garner.index.space import JUDGED_QUEUE, RECORDS_QUEUE, Space
from garner.knowledge import assertion, namesakes, predicates, spans, tables
from garner.knowledge.fact import Fact, Merge, Origin, Pin, Proposal, Revision
from garner.knowledge.findings import CHILD, PERSON, Findings, Freshness, Naming, Stated
from garner.knowledge.names import digest, link_key, name_key, note_key
from garner.knowledge.tables import FILE_NAME, NOTE_ALIAS, OTHER_ALIAS, OTHER_NAME, OWN_NAME, PAGES_QUEUE
from garner.markdown.links import note_name
from garner.markdown.model import Link
from garner.progress import counted
from garner.review.cards import Decision, Outcome, prevailing
from garner.rules.constitution import Actor

_ABOUT_PAGES = (Proposal.kind, Decision.kind, Merge.kind, Pin.kind, Revision.kind)
_LONGEST_NAME = 120

_NameRow = tuple[str, int, str, str, str, str, bool]


class _Gathered(Struct):
    facts: list[Fact] = field(default_factory=list)
    names: list[_NameRow] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    private: bool = False


def catch_up(space: Space, today: date) -> None:
    """Call once the documents are up to date."""
    tables.require(space)
    db, horizon = space.db, date(today.year + 1, 12, 31)
    same_horizon = database.get(db, "horizon") == horizon.year
    if same_horizon and not any(database.has_backlog(db, queue) for queue in (JUDGED_QUEUE, RECORDS_QUEUE)):
        return
    with space.writing():
        sources = {*database.take(db, JUDGED_QUEUE), *_follow_records(db, database.take(db, RECORDS_QUEUE))}
        gatherer = _Gatherer(space, horizon)
        events = set(map(evidence.path_of, _refs(db, Form.EVENT, filter(None, map(evidence.ref_in, sources)))))
        for source in counted("Gathering facts", sorted(sources - events | gatherer.namesakes_of(sources))):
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
    def __init__(self, space: Space, horizon: date) -> None:
        self._space, self._db, self._horizon = space, space.db, horizon
        self._gatekeeper = Gatekeeper(space.db, space.policy)
        self._forgotten = Forgotten(space.db)
        self._subjects: set[str] = set()
        self._renamed: set[str] = set()
        self._labels: dict[tuple[str, bool], dict[str, str]] = {}
        self.people_changed = False

    def replace(self, source: str) -> None:
        db, found = self._db, self._read(source)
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

    def _is_forgotten(self, stated: Stated, found: _Gathered) -> bool:
        own_name = found.names[0][3] if found.names and not stated.subject else ""
        return bool(self._forgotten) and self._names_forgotten(f"{stated.subject}\n{own_name}\n{stated.quote}")

    @staticmethod
    def _row(fact: Fact) -> tuple[str, str, str | None, bool, bytes]:
        stated = fact.stated
        subject = name_key(stated.subject) if stated.subject else note_key(fact.source)
        return fact.source, subject, object_key(stated), fact.private, msgspec.msgpack.encode(fact)

    def _read(self, source: str) -> _Gathered:
        cited = next(iter(documents.by_path(self._db, source, Actor().citable_tiers).values()), None)
        ref = evidence.ref_in(source)
        found = _Gathered() if not cited else self._read_evidence(ref) if ref else self._read_note(cited)
        found.facts += self._approved(source)
        return found

    def _read_note(self, cited: Document) -> _Gathered:
        from garner.knowledge.noted import read_note

        file = files.load(self._db, cited.path)
        if not file:
            return _Gathered()
        verdict = self._gatekeeper.verdict(file)
        findings = read_note(file.path, cited.title, verdict.citable)
        found = _gathered(findings, file.path, Origin.NOTE, cited.vetted_at or "", verdict.private)
        found.links = [link for block in verdict.citable for link in block.links] if findings.namings else []
        return found

    def _read_evidence(self, ref: str) -> _Gathered:
        judged = self._gatekeeper.evidence(ref)
        if not judged or not judged.way:
            return _Gathered()
        item = judged.item
        if item.form is Form.ASSERTION:
            return _Gathered([assertion.as_fact(item)])
        from garner.knowledge.contacts import read_contact
        from garner.knowledge.imported import read_import

        if item.form is Form.CONTACT:
            findings = read_contact(item, self._label(item))
        else:
            findings = read_import(item, self._earlier(item), self._is_person, self._horizon)
        return _gathered(findings, item.path, Origin.IMPORT, judged.recorded_at or "", item.private)

    def namesakes_of(self, sources: set[str]) -> set[str]:
        """The contacts whose names may now need telling apart, or no longer."""
        if not (imported := {source for source in sources if evidence.ref_in(source)}):
            return set()
        given = set(namesakes.names_given_by(self._db, imported))
        paths = {key: set(map(evidence.path_of, refs)) for key, refs in self._contacts.items()}
        return {path for key, its in paths.items() if key in given or its & imported for path in its}

    @cached_property
    def _contacts(self) -> dict[str, list[str]]:
        return namesakes.refs_by_name(self._db)

    def _label(self, item: Evidence) -> str:
        """A shared card is compared with shared ones only, so its name tells nothing of a private one."""
        key = name_key(item.title)
        if not 1 < len(refs := self._contacts.get(key, [])) <= namesakes.MOST_COMPARED:
            return ""
        if (key, item.private) not in self._labels:
            trusted = [judged.item for judged in map(self._gatekeeper.evidence, refs) if judged and judged.way]
            cards = [namesakes.contact(self._db, one) for one in trusted if one.private <= item.private]
            self._labels[key, item.private] = namesakes.told_apart(cards)
        return self._labels[key, item.private].get(item.ref, "")

    def _earlier(self, item: Evidence) -> Evidence | None:
        """The version that this one replaced, if that was citable to the same people."""
        for ref in evidence.earlier_versions(self._db, item):
            old = kept.item if (kept := evidence.load(self._db, ref)) else None
            if old and judge_evidence(old, evidence.word_on(self._db, old), self._space.policy):
                return old if old.private <= item.private else None
        return None

    def _is_person(self, name: str) -> bool:
        return name_key(name) in self._people

    @cached_property
    def _people(self) -> set[str]:
        """Of shared sources only, since what is read with them may reach agents."""
        keys = column(self._db, "SELECT key FROM names WHERE kind IN (?, ?) AND NOT private", PERSON, CHILD)
        return {*keys, *(key.partition(" ")[0] for key in keys)}

    def _approved(self, source: str) -> Iterator[Fact]:
        """An approval vets the quoted span, for as long as the evidence has it."""
        keys = column(self._db, "SELECT DISTINCT key FROM page_records WHERE other = ? AND kind = 'decision'", source)
        decided = (
            {record: (at, said) for record, at, said in tables.records_about(self._db, keys, Decision)} if keys else {}
        )
        for record, decision in prevailing((record, said) for record, (_, said) in decided.items()).values():
            if decision.outcome is Outcome.APPROVED and decision.change.get("source") == source:
                said = msgspec.convert(decision.change, Proposal)
                span = spans.find(self._space, self._gatekeeper, source, said.quote)
                if span and (span.vetted or not said.quote_was_vetted):
                    freshness = Freshness.DATED if said.since or said.until else Freshness.TIMELESS
                    words = (said.subject, said.predicate, said.value, span.text)
                    stated = Stated(*words, span.line, None, said.since, said.until, False, freshness)
                    replaces, at = tuple(decision.change["replaces"]), decided[record][0]
                    fact = Fact(decision.card, source, Origin.APPROVAL, stated, at, span.private, replaces)
                    yield msgspec.structs.replace(fact, published=True, speaker=said.speaker)


def object_key(stated: Stated) -> str | None:
    """The name that a fact's value would be, if it is one."""
    if stated.link and stated.link.target:
        return link_key(stated.link)
    return name_key(stated.value) if len(stated.value) <= _LONGEST_NAME else None


def _gathered(findings: Findings, source: str, origin: Origin, recorded: str, private: bool) -> _Gathered:
    voice = origin if origin is Origin.NOTE else source
    facts = [
        Fact(
            digest(voice, predicates.canonical(stated.predicate), name_key(stated.value), stated.since),
            source,
            origin,
            stated,
            recorded,
            private,
        )
        for stated in findings.facts
    ]
    names = [
        (name_key(name), rank, target, name, naming.kind, source, private)
        for position, naming in enumerate(findings.namings)
        for name, rank, target in _names(naming, source if origin is Origin.NOTE and position == 0 else None)
        if name.strip()
    ]
    return _Gathered(facts, names, private=private)


def _names(naming: Naming, note: str | None) -> Iterator[tuple[str, int, str]]:
    target = note_key(note) if note else name_key(naming.name)
    yield naming.name, OWN_NAME if note else OTHER_NAME, target
    if note:
        # Its file's name and its path find it too, but are never shown as aliases.
        spellings = {name_key(name): name for name in (note_name(note), note.rpartition(".")[0])}
        yield from ((name, FILE_NAME, target) for key, name in spellings.items() if key != name_key(naming.name))
    yield from ((alias, NOTE_ALIAS if note else OTHER_ALIAS, target) for alias in naming.aliases)
