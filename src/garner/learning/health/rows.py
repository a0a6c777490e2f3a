"""What the instruments hold for a period."""

from datetime import date, timedelta

from msgspec import Struct

from garner.errors import InputError
from garner.index.database import column
from garner.index.space import Space
from garner.knowledge.fact import shifted
from garner.knowledge.library import Library
from garner.learning import feedback, gaps
from garner.learning.evals import cases, series
from garner.learning.health import producers
from garner.learning.health.producers import Cap, Producer
from garner.recall import asked
from garner.rules import days
from garner.rules.constitution import Action

DAYS = 30


class Period(Struct, frozen=True):
    since: str
    until: str
    time_zone: str

    @classmethod
    def of(cls, since: date | None, until: date | None, time_zone: str) -> Period:
        until = until or days.today(time_zone)
        since = since or until - timedelta(DAYS - 1)
        if since > until:
            raise InputError(f"{since} is after {until}. Give the earlier day as --since.")
        return cls(str(since), str(until), time_zone)

    def has(self, moment: str) -> bool:
        return self.since <= str(days.day_at(moment, self.time_zone)) <= self.until


class Expiring(Struct, frozen=True, order=True):
    until: str
    subject: str
    predicate: str
    value: str


class Rows(Struct, frozen=True):
    asks: list[asked.Asked]
    searches: list[asked.Asked]
    found: tuple[int, int]  # of the searches, those with a hit and all
    answered: tuple[int, int]
    helpful: tuple[int, int]
    is_shared: bool  # then those three are all that is known of its questions
    open_gaps: int
    closed_gaps: int
    any_gaps: bool
    cases: set[str]
    series: series.Series | None
    producers: list[Producer]
    caps: list[Cap]
    expiring: list[Expiring]
    changes: int  # events by which the brain grew


def gather(library: Library, period: Period) -> Rows:
    space = library.space
    questions = [one for one in asked.questions(space) if period.has(one.at)]
    states = [gap.status for gap in gaps.listed(space)]
    asks, searches = ([one for one in questions if one.kind == kind] for kind in ("ask", "search"))
    if space.shared and space.store.common:
        counted = space.store.common.tallies(period.since, period.until)
    else:
        counted = {
            "search": _counted([one.status == "found" for one in searches]),
            "ask": _counted([one.status == "answered" for one in asks]),
            "vote": _counted([one.helpful for one in feedback.given(space.db) if period.has(one.at)]),
        }
    return Rows(
        asks=asks,
        searches=searches,
        found=counted.get("search", (0, 0)),
        answered=counted.get("ask", (0, 0)),
        helpful=counted.get("vote", (0, 0)),
        is_shared=space.shared,
        open_gaps=sum(state not in ("closed", "dismissed") for state in states),
        closed_gaps=states.count("closed"),
        any_gaps=bool(states),
        cases={case.id for case in cases.listed(space)},
        series=next(reversed(series.every(space.db)), None),
        producers=producers.producers(space, period.has),
        caps=producers.caps(space),
        expiring=expiring(library),
        changes=_changes(space, period),
    )


def _counted(outcomes: list[bool]) -> tuple[int, int]:
    return sum(outcomes), len(outcomes)


def _changes(space: Space, period: Period) -> int:
    return sum(map(period.has, column(space.db, "SELECT at FROM events WHERE action != ?", Action.INIT)))


def expiring(library: Library) -> list[Expiring]:
    """Claims that hold today and end within a month, with nothing said to follow them."""
    last = shifted(library.day, DAYS)
    handles = column(library.space.db, "SELECT handle FROM pages WHERE due <= ?", shifted(last, 1))
    return sorted(
        Expiring(claim.until, dossier.entity.name, claim.predicate, claim.value)
        for dossier in (library.dossier(library.entities.get(handle)) for handle in handles)
        for claim in dossier.claims
        if claim.until and claim.until <= last and not any(c.predicate == claim.predicate for c in dossier.upcoming)
    )
