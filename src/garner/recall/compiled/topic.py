"""One page as points and sentences, less all that the request's filters or day put out of reach."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from garner.errors import InputError
from garner.knowledge import patterns
from garner.knowledge.claims import Claim, Valued
from garner.knowledge.dossier import Dossier
from garner.knowledge.entities import Entity
from garner.knowledge.fact import Fact
from garner.knowledge.findings import ACTIVITY
from garner.knowledge.library import Library
from garner.knowledge.predicates import mirror, words_of
from garner.recall.compiled import prose, succession
from garner.recall.compiled.points import Origin, Point, Sentence, Tense

_MOST_CITED = 3


class Reach:
    """What one request may use of one space."""

    def __init__(self, library: Library, paths: set[str] | None, as_of: date | None) -> None:
        self.library = library
        self.is_filtered = paths is not None
        self._paths = paths
        self._as_of = str(as_of or date.max)
        self._topics: dict[str, Topic] = {}

    def topic(self, key: str) -> Topic:
        handle = self.library.entities.handle(key)
        return self._topics.setdefault(handle, Topic(self, handle))

    def find(self, name: str) -> Topic | None:
        try:
            entity = self.library.entities.find(name)
        except InputError:  # several have that name
            return None
        return self.topic(entity.handle) if entity else None

    def admits(self, path: str, day: str) -> bool:
        return (self._paths is None or path in self._paths) and day <= self._as_of

    def admits_fact(self, fact: Fact) -> bool:
        """With no date of its own, a fact is known only from the date of its source."""
        source = None if fact.starts else self.library.document(fact.source)
        return self.admits(fact.source, source.date if source else "")

    def is_later(self, day: str) -> bool:
        return day > self._as_of


class Topic:
    def __init__(self, reach: Reach, handle: str) -> None:
        self.reach = reach
        self._handle = handle

    @property
    def entity(self) -> Entity:
        return self.reach.library.entities.get(self._handle)

    @property
    def name(self) -> str:
        return self.entity.name

    @property
    def dossier(self) -> Dossier:
        return self.reach.library.dossier(self.entity)

    @cached_property
    def claims(self) -> list[Point]:
        """Those that hold, have ended or are still to come."""
        return self._points(self.dossier, _standing(self.dossier))

    @cached_property
    def incoming(self) -> list[Point]:
        """The same of other pages, where this one is the value."""
        library = self.reach.library
        return [
            point
            for dossier in map(library.dossier, library.entities.subjects_of_facts_naming(self.entity))
            for point in self._points(dossier, (c for c in _standing(dossier) if c[0].support[0].key == self._handle))
        ]

    @cached_property
    def mirrored(self) -> list[Point]:
        """Mutual relations that only the other one's page states, as seen from this end."""
        own = {(mirror(point.predicate), point.value) for point in self.claims}
        return [
            replace(one, subject=one.value, kind=self.entity.kind, predicate=mutual, spelled=mutual, value=one.subject)
            for one in self.incoming
            if (mutual := mirror(one.predicate)) and (mutual, one.subject) not in own
        ]

    @property
    def referrers(self) -> list[Topic]:
        """The pages that have this one as a value, on any occasion."""
        entities = self.reach.library.entities.subjects_of_facts_naming(self.entity)
        return [self.reach.topic(entity.handle) for entity in entities]

    @cached_property
    def occasions(self) -> list[Point]:
        """A claim that held for a single day is one too."""
        days = [v for v in self._dated if v.fact.stated.occasion or v.fact.stated.since == v.fact.stated.until]
        return self._points(self.dossier, ((Claim([v], v.fact.stated.since), Tense.OCCASION) for v in days))

    @cached_property
    def sentences(self) -> list[Sentence]:
        found = prose.sentences(self.reach.library, self.entity)
        return [one for one in found if self.reach.admits(one.evidence.path, one.day or one.evidence.date)]

    def patterns(self, on: Callable[[str], bool] | None = None) -> list[Point]:
        """What is usual. For only some days or some sources, it is counted again."""
        dossier = self.dossier
        found = [claim for claim in dossier.claims if claim.detail]
        if on or self.reach.is_filtered:
            counted = [v for v in self._dated if (not on or on(v.fact.starts)) and self.reach.admits_fact(v.fact)]
            found = patterns.patterns(counted, dossier.day, self.entity.kind == ACTIVITY)
        return self._points(dossier, ((claim, Tense.USUAL) for claim in found))

    @property
    def _dated(self) -> list[Valued]:
        values = [*self.dossier.occasions, *(v for claim, _ in _standing(self.dossier) for v in claim.support)]
        return [valued for valued in values if valued.fact.stated.since]

    def _points(self, dossier: Dossier, claims: Iterable[tuple[Claim, Tense]]) -> list[Point]:
        return [point for claim, tense in claims if (point := self._point(dossier, claim, tense))]

    def _point(self, dossier: Dossier, claim: Claim, tense: Tense) -> Point | None:
        """No citation, no claim."""
        facts = [fact for fact in claim.facts if self.reach.admits_fact(fact)]
        if not (evidence := self.reach.library.evidence(facts)):
            return None
        return Point(
            subject=dossier.entity.name,
            kind=dossier.entity.kind,
            predicate=claim.support[0].predicate,
            spelled=words_of(claim.predicate),
            value=claim.value,
            tense=tense,
            evidence=evidence[:_MOST_CITED],
            since=claim.since or succession.began(dossier, claim, self.reach.library.space.policy),
            until=claim.until,
            source=facts[0].source,
            origin=_origin(dossier, claim, tense),
            count=claim.detail.partition("usually, ")[2],
            weekday=claim.weekday,
            contested=claim.contested,
        )


def _standing(dossier: Dossier) -> Iterator[tuple[Claim, Tense]]:
    yield from ((claim, Tense.HOLDS) for claim in dossier.claims if not claim.detail)
    yield from ((claim, Tense.ENDED) for claim in dossier.past)
    yield from ((claim, Tense.UPCOMING) for claim in dossier.upcoming)


def _origin(dossier: Dossier, claim: Claim, tense: Tense) -> Origin:
    if tense is Tense.USUAL:
        # A count made for this question has an id only if the page shows the same count.
        same = (one for one in dossier.claims if one.detail and one.support == claim.support)
        return Origin(dossier, next(map(dossier.claim_id, same), None))
    return Origin(dossier, None if tense is Tense.OCCASION else dossier.claim_id(claim))
