"""Compiling one entity: a pure function of its present facts and decisions, a day, and who is looking."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec import Struct, field
from msgspec.structs import replace

from garner.knowledge import patterns, predicates
from garner.knowledge.claims import Claim, Contest, Valued, seniority, settle
from garner.knowledge.entities import Entity
from garner.knowledge.fact import NEVER, RevisedClaim, Revision
from garner.knowledge.findings import ACTIVITY, CHILD, HANDLED_BY, HOUSEHOLD, MEMBER_OF, PERSON, TEAM
from garner.knowledge.names import digest, name_key
from garner.knowledge.page import PageType
from garner.knowledge.rulings import Rulings
from garner.markdown.dates import read_date
from garner.rules.policy import Policy

_ADULT_AGE = 18


class Dossier(Struct):
    entity: Entity
    space: str
    day: str
    values: Sequence[Valued]  # every fact that the audience may know of
    rulings: Rulings
    hidden_ends: dict[str, str] = field(default_factory=dict)  # of facts replaced by ones the audience can't see
    type: PageType = PageType.ENTITY
    claims: list[Claim] = field(default_factory=list)  # what is served: those that hold, and the patterns
    past: list[Claim] = field(default_factory=list)
    upcoming: list[Claim] = field(default_factory=list)
    occasions: list[Valued] = field(default_factory=list)  # oldest first, future ones too
    contests: list[Contest] = field(default_factory=list)
    drafts: list[Claim] = field(default_factory=list)  # sensitive, and waiting to be published
    pins: list[str] = field(default_factory=list)
    due: str = NEVER  # the first day on which it may read differently

    @property
    def is_asserted(self) -> bool:
        return any(valued.fact.by_person for valued in self.values)

    @property
    def mentions(self) -> int:
        """The sources of its facts. Each past occurrence of a calendar's event counts as one."""
        facts = (
            valued.fact for valued in self.values if valued.fact.starts <= self.day or not valued.fact.stated.occasion
        )
        return len({(fact.source, fact.stated.occasion and not fact.by_person and fact.starts) for fact in facts})

    def claim_id(self, claim: Claim) -> str:
        return digest(self.space, self.type, name_key(self.entity.name), claim.key)

    def holds_one(self, predicate: str, policy: Policy) -> bool:
        said_so = any(valued.fact.one for valued in self.values if valued.predicate == predicate)
        return said_so or predicates.holds_one(predicate, policy)

    def revision(self) -> Revision:
        claims = tuple(
            RevisedClaim(
                claim.key, self.claim_id(claim), claim.predicate, claim.value, claim.detail, claim.since, claim.until
            )
            for claim in self.claims
        )
        inputs = digest(*sorted(valued.fact.id for valued in self.values), *self.rulings.ids, *self.pins)
        # Not the end date: it moves when a later fact is entered, while the claim still reads the same.
        content = sorted((claim.id, claim.value, claim.detail, claim.since or "") for claim in claims)
        name = self.entity.name
        return Revision(
            subject=name,
            revision=digest(name_key(name), self.type, *content),
            type=self.type,
            day=self.day,
            inputs=inputs,
            claims=claims,
        )


def compile_dossier(dossier: Dossier, policy: Policy) -> None:
    rulings = dossier.rulings
    by_predicate: defaultdict[str, list[Valued]] = defaultdict(list)
    waiting: defaultdict[tuple[str, str], list[Valued]] = defaultdict(list)
    for valued in dossier.values:
        if rulings.is_refused(valued):
            continue
        if valued.fact.stated.occasion:
            dossier.occasions.append(valued)
        elif valued.sensitive and not valued.fact.by_person and not rulings.is_published(valued):
            waiting[valued.predicate, valued.key].append(valued)
        else:
            by_predicate[valued.predicate].append(valued)
    for predicate, values in by_predicate.items():
        ends = (rulings.ended_on(valued) or dossier.hidden_ends.get(valued.fact.id) for valued in values)
        overruled = {position: day for position, day in enumerate(ends) if day}
        holds_one = len(values) > 1 and dossier.holds_one(predicate, policy)
        settled = settle(values, holds_one, overruled, dossier.day)
        dossier.claims += settled.current
        dossier.past += settled.past
        dossier.upcoming += settled.upcoming
        dossier.contests += filter(None, [settled.contest])
        dossier.due = min(dossier.due, settled.next_change)
    known = {(valued.predicate, valued.key) for values in by_predicate.values() for valued in values}
    dossier.drafts = [Claim(sorted(values, key=seniority)) for value, values in waiting.items() if value not in known]
    dossier.occasions.sort(key=lambda valued: (valued.fact.stated.since, valued.predicate, valued.key))
    counted = [*dossier.occasions, *(valued for values in by_predicate.values() for valued in values)]
    usual = patterns.patterns(counted, dossier.day, dossier.entity.kind == ACTIVITY)
    if len(counted) > 2:
        dossier.due = min([dossier.due, *patterns.goes_stale(counted, dossier.day)])
    dossier.claims = _ordered(dossier.claims + usual)
    dossier.type = _page_type(dossier, usual)


def pin(dossier: Dossier, revision: Revision) -> None:
    """Serve an earlier revision's claims, but only those whose evidence is still there and hasn't run out."""
    usual = patterns.patterns([*dossier.occasions, *_standing(dossier)], revision.day, dossier.entity.kind == ACTIVITY)
    challengers = [claim for contest in dossier.contests for claim in contest.challengers]
    unexpired = [claim for claim in dossier.past if any(fact.ends > dossier.day for fact in claim.facts)]
    standing = [claim for claim in dossier.claims if not claim.detail]
    available = {claim.key: claim for claim in (*unexpired, *challengers, *standing, *usual)}
    pinned = [(available[old.key], old) for old in revision.claims if old.key in available]
    dossier.claims = _ordered([replace(claim, since=old.since, until=old.until) for claim, old in pinned])
    dossier.past = [claim for claim in dossier.past if all(claim is not served for served, _ in pinned)]


def _standing(dossier: Dossier) -> list[Valued]:
    return [v for claim in (*dossier.claims, *dossier.past) if not claim.detail for v in claim.support]


def _ordered(claims: list[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda c: (not c.detail, c.support[0].predicate, c.weekday or "", c.support[0].key))


def _page_type(dossier: Dossier, usual: Sequence[Claim]) -> PageType:
    kind = dossier.entity.kind
    if kind in (HOUSEHOLD, TEAM):
        return PageType(kind)
    if any(claim.support[0].predicate == MEMBER_OF for claim in dossier.claims):
        return PageType.MEMBER
    if not usual or kind in (PERSON, CHILD):
        return PageType.ENTITY
    return PageType.RESPONSIBILITY if any(c.support[0].predicate == HANDLED_BY for c in usual) else PageType.ROUTINE


def shows_a_child(predicate: str, value: str, day: str) -> bool:
    """Whether a fact tells that its subject is under age."""
    if predicate == "age":
        return value.isdecimal() and int(value[:3]) < _ADULT_AGE
    if predicate == predicates.canonical("birthday") and (born := read_date(value)):
        return (date.fromisoformat(day) - date.fromisoformat(born)).days < _ADULT_AGE * 365.25
    return predicate in ("role", "kind", "type", "is", "is a") and name_key(value).removeprefix("a ") in _MINORS


_MINORS = frozenset({CHILD, "kid", "minor", "son", "daughter", "baby", "toddler", "teenager", "pupil"})
