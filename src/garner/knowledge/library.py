"""A space's knowledge as one actor may see it on one day. Make a new one after a change."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from garner.errors import NotFoundError
from garner.index import documents, log
from garner.index.database import as_json, column
from garner.index.documents import Document
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.knowledge import gathering, predicates, tables
from garner.knowledge.claims import Claim, Valued
from garner.knowledge.dossier import Dossier, compile_dossier, pin, shows_a_child
from garner.knowledge.entities import Entities, Entity
from garner.knowledge.fact import Fact, Origin, Pin, Revision, local_day
from garner.knowledge.findings import ACTIVITY, ATTENDEE, CHILD, EVENT, HANDLED_BY
from garner.knowledge.leads import lead
from garner.knowledge.names import name_key, require_short
from garner.knowledge.page import CitedClaim
from garner.knowledge.rulings import Rulings
from garner.review.cards import Decision, undecided
from garner.rules.constitution import APPROVED, Actor, Sensitive, Tier
from garner.rules.receipt import Hit
from garner.rules.sensitive import classify

if TYPE_CHECKING:
    from garner.index.word_reader import WordReader

_MOST_CITED = 8


class Library:
    def __init__(self, space: Space, actor: Actor, day: date) -> None:
        """Call once the space is refreshed."""
        gathering.catch_up(space, date.today())
        self.space = space
        self.actor = actor
        self.day = day.isoformat()
        self.tiers = actor.citable_tiers
        self.entities = Entities(space.db, actor.sees_private)
        self.forgotten = Forgotten(space.db)
        self._dossiers: dict[str, Dossier] = {}
        self.leads: dict[tuple[str, Tier], Hit | None] = {}  # the same for any audience that may cite the document
        self._documents: dict[str, Document | None] = {}

    @cached_property
    def word_readers(self) -> list[WordReader]:
        from garner.index import words

        return [reader for tier in self.tiers if (reader := words.reader(self.space, tier))]

    @cached_property
    def open_cards(self) -> dict[str, int]:
        """Each one's place in the queue, by id."""
        return {card.id: place for place, card in enumerate(undecided(self.space.db)[0])}

    def named(self, name: str) -> Entity:
        require_short(name)
        if entity := self.entities.find(name):
            return entity
        raise NotFoundError(
            f"There is no page about {name}. `garner pages` lists them, and `garner search` finds text."
        )

    def dossier(self, entity: Entity) -> Dossier:
        if entity.handle not in self._dossiers:
            self._dossiers[entity.handle] = self.compile(entity)
        return self._dossiers[entity.handle]

    def compile(self, entity: Entity) -> Dossier:
        db, facts = self.space.db, self._facts(entity)
        rulings = Rulings(tables.records_about(db, entity.keys, Decision), self.value_key)
        is_child = self._is_child(entity, facts)
        # The name of an activity can say more than any of its facts: "Theo's therapy".
        by_name = classify(EVENT, entity.name, False) if entity.kind == ACTIVITY else None
        values = [self._valued(fact, is_child, by_name) for fact in facts]
        values = self._without_pupils_as_handlers(values)
        dossier = Dossier(entity, self.space.name, self.day, values, rulings)
        if not self.actor.sees_private:
            dossier.values = [valued for valued in values if not self.is_private(valued, rulings)]
            dossier.hidden_ends = _ends_set_by([valued.fact for valued in values if self.is_private(valued, rulings)])
        compile_dossier(dossier, self.space.policy)
        self._apply_pin(dossier)
        return dossier

    def _without_pupils_as_handlers(self, values: list[Valued]) -> list[Valued]:
        """An event's only attendee is taken to handle it, but a child only attends."""
        attending = {(v.fact.source, v.fact.stated.quote) for v in values if v.predicate == ATTENDEE and v.entity}
        return [
            valued
            for valued in values
            if valued.predicate != HANDLED_BY
            or (valued.fact.source, valued.fact.stated.quote) not in attending
            or self.entities.get(valued.key).kind != CHILD
        ]

    def _apply_pin(self, dossier: Dossier) -> None:
        """Between rival pins the lower id wins. None reaches back to days before it was made."""
        pins = list(tables.records_about(self.space.db, dossier.entity.keys, Pin))
        is_present = self.day >= date.today().isoformat()
        if pins and (is_present or local_day(pins[0][1]) <= self.day):
            dossier.pins = [record for record, _, _ in pins]
            for revision in self.revisions(dossier.entity):
                if revision.revision == pins[0][2].revision:
                    pin(dossier, revision)

    def revisions(self, entity: Entity) -> list[Revision]:
        """Oldest first."""
        recorded = tables.records_about(self.space.db, entity.keys, Revision)
        ordered = sorted(recorded, key=lambda entry: (entry[2].number, entry[1], entry[0]), reverse=True)
        return sorted(
            {said.revision: said for _, _, said in ordered}.values(), key=lambda said: (said.number, said.day)
        )

    @staticmethod
    def is_private(valued: Valued, rulings: Rulings) -> bool:
        return valued.fact.private or bool(valued.sensitive and not rulings.is_published(valued))

    def is_child(self, entity: Entity) -> bool:
        return self._is_child(entity, self._facts(entity))

    def _is_child(self, entity: Entity, facts: Iterable[Fact]) -> bool:
        """Private facts count here, since this only ever hides more."""
        today, stated = date.today().isoformat(), (fact.stated for fact in facts)
        return entity.kind == CHILD or any(
            shows_a_child(predicates.canonical(s.predicate), s.value, today) for s in stated
        )

    def _facts(self, entity: Entity) -> list[Fact]:
        query = "SELECT body FROM facts WHERE subject IN (SELECT value FROM json_each(?)) ORDER BY source, rowid"
        return list(map(tables.decode_fact, column(self.space.db, query, as_json(entity.keys))))

    def _valued(self, fact: Fact, is_child: bool, by_name: Sensitive | None) -> Valued:
        stated, entities = fact.stated, self.entities
        predicate = predicates.canonical(stated.predicate)
        sensitive = classify(stated.predicate, stated.value, is_child) or by_name
        key = entities.linked_handle(stated.link, fact.source) if stated.link else self.value_key(stated.value)
        if predicate in (ATTENDEE, HANDLED_BY):
            key = entities.handle(key)
        if entities.is_named(key) and ("@" not in key or stated.link):
            return Valued(fact, predicate, key, entities.get(key).name if stated.link else stated.value, key, sensitive)
        return Valued(fact, predicate, key, stated.value, key if stated.link else None, sensitive)

    def value_key(self, value: str) -> str:
        """A mail address is one of its owner's names, but as a value it is only itself."""
        return name_key(value) if "@" in value else self.entities.handle(name_key(value))

    def incoming(self, entity: Entity) -> list[tuple[Dossier, Claim]]:
        """The claims of other pages whose value is this entity."""
        return [
            (dossier, claim)
            for dossier in map(self.dossier, self.entities.subjects_of_facts_naming(entity))
            for claim in dossier.claims
            if claim.support[0].key == entity.handle
        ]

    def document(self, path: str) -> Document | None:
        if path not in self._documents:
            self._documents[path] = next(iter(documents.by_path(self.space.db, path, self.tiers).values()), None)
        return self._documents[path]

    def lead(self, path: str) -> Hit | None:
        """How a note opens."""
        if not (document := self.document(path)):
            return None
        if (key := (path, document.tier)) not in self.leads:
            self.leads[key] = lead(self.space, [document.tier], path)
        return self.leads[key]

    def is_private_source(self, hit: Hit) -> bool:
        return not documents.by_path(self.space.db, hit.path, (Tier.SHARED, Tier.WAITING))

    def cite(self, fact: Fact) -> Hit | None:
        """None only if another process has just removed its evidence."""
        stated = fact.stated
        document = self.document(fact.source)
        if fact.origin is Origin.APPROVAL:
            document = document or self._unvetted(fact.source)
            document = document and replace(
                document, way=APPROVED, vetted_at=fact.recorded, vetted_by=self._approver(fact)
            )
        lines = (stated.line, stated.line + stated.quote.count("\n"))
        return document.spoken_by(fact.speaker).cite(self.space.name, stated.quote, lines) if document else None

    def _approver(self, fact: Fact) -> str | None:
        """Only where several people decide."""
        if not self.space.shared:
            return None
        about = tables.records_about(self.space.db, [name_key(fact.stated.subject)], Decision)
        decided = [record for record, _, decision in about if decision.card == fact.id]
        return next((record.actor for record in log.in_force(self.space.db, decided)), None)

    def _unvetted(self, path: str) -> Document | None:
        """The approval vetted the quote, and not the title or summary around it."""
        found = next(iter(documents.by_path(self.space.db, path, self.actor.waiting_tiers).values()), None)
        return found and replace(found, title="An approved quote", summary="")

    def evidence(self, facts: Sequence[Fact]) -> list[Hit]:
        distinct = {(fact.source, fact.stated.line): fact for fact in facts}
        return list(filter(None, map(self.cite, list(distinct.values())[:_MOST_CITED])))

    def cited(self, dossier: Dossier, claim: Claim) -> CitedClaim | None:
        """No citation, no claim."""
        if not (evidence := self.evidence(claim.facts)):
            return None
        first = claim.support[0]
        return CitedClaim(
            id=dossier.claim_id(claim),
            subject=dossier.entity.name,
            predicate=claim.predicate,
            value=claim.value,
            detail=claim.detail,
            page=self.entities.get(first.entity).name if first.entity else None,
            since=claim.since,
            until=claim.until,
            freshness=first.fact.stated.freshness,
            contested=claim.contested,
            private=all(self.is_private(valued, dossier.rulings) for valued in claim.support),
            sensitive=first.sensitive,
            evidence=evidence,
        )


def _ends_set_by(facts: Iterable[Fact]) -> dict[str, str]:
    latest_first = sorted(facts, key=lambda fact: fact.starts, reverse=True)
    return {replaced: fact.starts for fact in latest_first for replaced in fact.replaces if fact.starts}
