"""The facts, names and links that one vetted source gives."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property

import msgspec
from msgspec import Struct, field

from garner.index import documents, evidence, files
from garner.index.database import column
from garner.index.documents import Document
from garner.index.evidence import Evidence, Form
from garner.index.gate import judge_evidence
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.knowledge import assertion, namesakes, predicates, spans, tables
from garner.knowledge.fact import Fact, Origin, Proposal
from garner.knowledge.findings import CHILD, PERSON, Findings, Freshness, Naming, Stated
from garner.knowledge.names import digest, name_key, note_key
from garner.knowledge.tables import FILE_NAME, NOTE_ALIAS, OTHER_ALIAS, OTHER_NAME, OWN_NAME
from garner.markdown.links import note_name
from garner.markdown.model import Link
from garner.review.cards import Decision, Outcome, prevailing
from garner.rules.constitution import Actor

_NameRow = tuple[str, int, str, str, str, str, bool]


class Gathered(Struct):
    facts: list[Fact] = field(default_factory=list)
    names: list[_NameRow] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    private: bool = False


class SourceReader:
    def __init__(self, space: Space, horizon: date) -> None:
        self._space, self._db, self._horizon = space, space.db, horizon
        self._gatekeeper = Gatekeeper(space.db, space.policy)
        self._labels: dict[tuple[str, bool], dict[str, str]] = {}

    def read(self, source: str) -> Gathered:
        cited = next(iter(documents.by_path(self._db, source, Actor().citable_tiers).values()), None)
        ref = evidence.ref_in(source)
        found = Gathered() if not cited else self._read_evidence(ref) if ref else self._read_note(cited)
        found.facts += self._approved(source)
        return found

    def _read_note(self, cited: Document) -> Gathered:
        from garner.knowledge.noted import read_note

        file = files.load(self._db, cited.path)
        if not file:
            return Gathered()
        verdict = self._gatekeeper.verdict(file)
        findings = read_note(file.path, cited.title, verdict.citable)
        found = _gathered(findings, file.path, Origin.NOTE, cited.vetted_at or "", verdict.private)
        found.links = [link for block in verdict.citable for link in block.links] if findings.namings else []
        return found

    def _read_evidence(self, ref: str) -> Gathered:
        judged = self._gatekeeper.evidence(ref)
        if not judged or not judged.way:
            return Gathered()
        item = judged.item
        if item.form is Form.ASSERTION:
            return Gathered([assertion.as_fact(item)])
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


def _gathered(findings: Findings, source: str, origin: Origin, recorded: str, private: bool) -> Gathered:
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
    return Gathered(facts, names, private=private)


def _names(naming: Naming, note: str | None) -> Iterator[tuple[str, int, str]]:
    target = note_key(note) if note else name_key(naming.name)
    yield naming.name, OWN_NAME if note else OTHER_NAME, target
    if note:
        # Its file's name and its path find it too, but are never shown as aliases.
        spellings = {name_key(name): name for name in (note_name(note), note.rpartition(".")[0])}
        yield from ((name, FILE_NAME, target) for key, name in spellings.items() if key != name_key(naming.name))
    yield from ((alias, NOTE_ALIAS if note else OTHER_ALIAS, target) for alias in naming.aliases)
