"""From one predicate's facts to what holds on a day. Nothing here reads a claim: only facts are evidence."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from garner.knowledge.fact import NEVER, Fact, shifted
from garner.knowledge.names import digest
from garner.rules.constitution import Sensitive


class Valued(Struct, frozen=True, gc=False):
    """A fact, with its value as it compares and as it is shown."""

    fact: Fact
    predicate: str  # canonical
    key: str
    value: str
    entity: str | None  # the handle, if the value is an entity
    sensitive: Sensitive | None


class Claim(Struct, frozen=True):
    support: Sequence[Valued]  # never empty; the first gives its spelling
    since: str | None = None
    until: str | None = None
    contested: bool = False
    detail: str = ""  # a pattern's count
    weekday: str | None = None  # the only day that a pattern is about

    def __post_init__(self) -> None:
        if not self.support:
            raise ValueError("A claim needs evidence.")

    @property
    def predicate(self) -> str:
        return self.support[0].fact.stated.predicate

    @property
    def value(self) -> str:
        return self.support[0].value

    @property
    def facts(self) -> list[Fact]:
        return [valued.fact for valued in self.support]

    @property
    def key(self) -> str:
        """Its predicate and value, whatever page it is on."""
        first = self.support[0]
        return digest(first.predicate, first.key, bool(self.detail), self.weekday)


class Contest(Struct, frozen=True):
    """Sources disagree on a predicate that holds one value."""

    served: Sequence[Claim]
    challengers: Sequence[Claim]  # the newest first


class Settled(Struct, frozen=True):
    current: list[Claim]
    past: list[Claim]
    upcoming: list[Claim]
    contest: Contest | None
    next_change: str


def settle(values: Sequence[Valued], holds_one: bool, overruled: Mapping[int, str], day: str) -> Settled:
    """`overruled` gives, by position, the day from which a decision ended a fact."""
    ends = _ends(values, holds_one, overruled)
    alive: list[tuple[Valued, str]] = []
    ended: list[tuple[Valued, str]] = []
    ahead: list[tuple[Valued, str]] = []
    for valued, end in zip(values, ends, strict=True):
        (ended if end <= max(day, valued.fact.starts) else ahead if day < valued.fact.starts else alive).append(
            (valued, end)
        )
    current, contest = _claims(alive), None
    if holds_one and len(current) > 1:
        contest = _contest(current)
        current = list(contest.served) if contest else current
    days = [*(end for _, end in alive), *(valued.fact.starts for valued, _ in ahead), NEVER]
    begun = [entry for entry in ended if entry[0].fact.starts <= day]
    return Settled(current, _claims(begun, apart=True), _claims(ahead, apart=True), contest, min(days))


def _ends(values: Sequence[Valued], holds_one: bool, overruled: Mapping[int, str]) -> list[str]:
    """The first day on which each fact no longer holds."""
    ends = [min(valued.fact.ends, overruled.get(position, NEVER)) for position, valued in enumerate(values)]
    if len(values) == 1:
        return ends
    replacers = defaultdict(list)
    for valued in values:
        for replaced in valued.fact.replaces:
            replacers[replaced].append(valued)
    dated = sorted((v for v in values if v.fact.stated.since), key=lambda v: v.fact.starts) if holds_one else []
    starts = [valued.fact.starts for valued in dated]
    for position, old in enumerate(values):
        for new in replacers.get(old.fact.id, ()):
            # Saying the same again with an end date ends it then, and not now.
            ends[position] = min(ends[position], new.fact.ends if new.key == old.key else new.fact.starts)
        if old.fact.starts and dated:
            later = (dated[index] for index in range(bisect_right(starts, old.fact.starts), len(dated)))
            successor = next((new.fact.starts for new in later if _succeeds(new, old)), NEVER)
            ends[position] = min(ends[position], successor)
    return ends


def _succeeds(new: Valued, old: Valued) -> bool:
    """A later value takes over unasked if a person wrote it, or within one source's own history."""
    may_replace = new.fact.by_person or new.fact.source == old.fact.source
    return new.key != old.key and may_replace and new.fact.id not in old.fact.replaces


def seniority(valued: Valued) -> tuple[bool, str, str, int]:
    """A person's word before an import's, then the older."""
    fact = valued.fact
    return not fact.by_person, fact.recorded, fact.source, fact.stated.line


def _claims(entries: Iterable[tuple[Valued, str]], apart: bool = False) -> list[Claim]:
    """One claim for each value or, if `apart`, for each spell of it."""
    groups = defaultdict(list)
    for valued, end in entries:
        groups[valued.key, end if apart else ""].append((valued, end))
    claims = []
    for group in groups.values():
        support = sorted((valued for valued, _ in group), key=seniority)
        since = min((valued.fact.stated.since for valued in support if valued.fact.stated.since), default=None)
        end = max(end for _, end in group)
        claims.append(Claim(support, since, None if end == NEVER else end and shifted(end, -1)))
    return claims


def _contest(claims: list[Claim]) -> Contest | None:
    """The senior source goes on being served. It may give several values, which is no contradiction."""
    claims = sorted(claims, key=lambda claim: seniority(claim.support[0]))
    senior = claims[0].facts[0].source
    served = [claim for claim in claims if any(fact.source == senior for fact in claim.facts)]
    challengers = [claim for claim in reversed(claims) if all(fact.source != senior for fact in claim.facts)]
    marked = [Claim(claim.support, claim.since, claim.until, contested=True) for claim in served]
    return Contest(marked, challengers) if challengers else None
