"""The five areas, which are never added up. The bars here are the same for every brain."""

import math
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from garner.knowledge.library import Library
from garner.learning.evals.series import Series
from garner.learning.health import release
from garner.learning.health.figures import Figure, Gauge, State
from garner.learning.health.producers import LEAST_APPROVED, MUTED_UNDER, Cap, Producer
from garner.learning.health.rows import DAYS, Expiring, Period, Rows, gather
from garner.recall.asked import Asked
from garner.upkeep import lint

_EVAL = "garner eval"
_REVIEW = "garner review"

# The rates that come of people's questions. On a server each person's own space holds those, and a team's has counts.
HIT_RATE = Gauge("hit_rate", "Searches with a hit", "garner harvest", least=70)
ANSWER_RATE = Gauge("answer_rate", "Questions answered", "garner gaps", least=60)
HELPFUL_RATE = Gauge("helpful_rate", "Answers found helpful", "garner feedback", least=70)


class Checkup(Struct, frozen=True):
    since: str
    until: str
    areas: dict[str, list[Figure]]
    alarms: list[str]
    producers: list[Producer]
    caps: list[Cap]
    expiring: list[Expiring]
    series: Series | None
    releases: list[release.Decided]  # newest first
    unchecked: int = 0  # gaps that a quick look had no time to ask again


def checkup(library: Library, period: Period) -> Checkup:
    """Call once pages are compiled."""
    rows = gather(library, period)
    areas = {
        "grounding": list(_grounding(rows)),
        "completion": list(_completion(rows)),
        "memory quality": list(_memory(library, rows)),
        "governance": list(_governance(rows)),
        "learning": list(_learning(rows)),
    }
    figures = [figure for area in areas.values() for figure in area]
    alarming = [one for one in figures if one.state is State.NOT_MEASURED or (one.key == "negatives" and one.button)]
    alarms = [f"{one.told}. Run: {one.button}" for one in alarming]
    if any(one.decided for one in rows.producers):  # else the approval rate has raised the alarm for them all
        alarms += [f"{one.told}. Run: {one.button}" for one in rows.producers if one.state is State.NOT_MEASURED]
    lists = rows.producers, rows.caps, rows.expiring
    return Checkup(period.since, period.until, areas, alarms, *lists, rows.series, release.decided(library.space.db))


def _grounding(rows: Rows) -> Iterator[Figure]:
    yield HIT_RATE.share(*rows.found)
    golden = Gauge("golden", "Golden questions right", _EVAL, least=rows.series.bar.percent if rows.series else None)
    run = rows.series.results[-1].run if rows.series and rows.series.results else None
    if not rows.cases:
        adding = Gauge(golden.key, golden.label, "garner eval add QUESTION --holds TEXT")
        yield adding.unread(active=bool(rows.answered[1]), why="questions are asked, and there is no case")
    elif not run or set(run.compiled) != rows.cases:
        yield golden.unread(active=True, why="these cases haven't been run against this bar")
    else:
        yield golden.share(sum(run.compiled.values()), len(run.compiled))
        gain = sum(run.compiled.values()) - sum(run.passages.values())
        yield Gauge("compiled_gain", "More right than by passages alone", _EVAL, least=0, unit="").read(gain)


def _completion(rows: Rows) -> Iterator[Figure]:
    # Feedback is given on answers, so if there is some, questions were asked where this record doesn't see them.
    yield ANSWER_RATE.share(*rows.answered, active=bool(rows.helpful[1] and not rows.found[1]))
    yield HELPFUL_RATE.share(*rows.helpful, active=bool(rows.answered[0]))
    if rows.is_shared:
        return
    yield _latency(Gauge("search_latency", "Search time", "garner sync", most=2000, unit=" ms"), rows.searches)
    yield _latency(Gauge("ask_latency", "Ask time", "garner sync", most=5000, unit=" ms"), rows.asks)


def _latency(gauge: Gauge, questions: Sequence[Asked]) -> Figure:
    if not (times := sorted(one.milliseconds for one in questions)):
        return gauge.unread(active=False)
    slow = times[math.ceil(0.95 * len(times)) - 1]
    return gauge.read(times[(len(times) - 1) // 2], f"median of {len(times):,}, 95% within {slow:,.0f} ms")


def _memory(library: Library, rows: Rows) -> Iterator[Figure]:
    renew = "garner remember SUBJECT PREDICATE VALUE --until DATE"
    yield Gauge("expiring", f"Facts that end within {DAYS} days", renew, most=0, unit="").read(len(rows.expiring))
    found = lint.summary(library.space, date.fromisoformat(library.day))
    yield Gauge("findings", "Lint findings since adoption", "garner lint --new", most=0, unit="").read(len(found.ids))


def _governance(rows: Rows) -> Iterator[Figure]:
    negatives = Gauge("negatives", "Fail-closed negatives that hold", _EVAL, least=100)
    held = list(rows.series.results[-1].run.negatives.values()) if rows.series and rows.series.results else []
    yield negatives.share(held.count(True), len(held), active=bool(rows.changes or rows.asks or rows.searches))
    decided, active = sum(one.decided for one in rows.producers), bool(rows.producers)
    approved = Gauge("approval_rate", "Cards approved or edited", _REVIEW, least=LEAST_APPROVED)
    yield approved.share(sum(one.approved for one in rows.producers), decided, active=active)
    muted = Gauge("mute_rate", "Cards muted", _REVIEW)
    if decided:
        number = sum(one.muted for one in rows.producers)
        basis = f"{number:,} of {decided:,}; bar: under {MUTED_UNDER}%"
        yield muted.read(100 * number / decided, basis, off=100 * number >= MUTED_UNDER * decided)
    else:
        yield muted.unread(active=active)
    bulk = sum(sum(one.bulk.values()) for one in rows.producers)
    yield Gauge("bulk", "Cards cleared in bulk, and left out of the rates", _REVIEW, unit="").read(bulk)
    off = sum(one.state is State.OFF for one in rows.producers)
    yield Gauge("producers_off", "Producers that miss the bar", _REVIEW, most=0, unit="").read(off)
    capped = sum(sum(cap.held.values()) for cap in rows.caps)
    yield Gauge("held", "Cards held back by a cap", _REVIEW, most=0, unit="").read(capped)


def _learning(rows: Rows) -> Iterator[Figure]:
    missed = any(one.status != "answered" for one in rows.asks) and not rows.any_gaps
    gauge = Gauge("gaps_closed", "Gaps closed", "garner gaps", least=50)
    yield gauge.share(rows.closed_gaps, rows.closed_gaps + rows.open_gaps, active=missed)
    yield Gauge("cases", "Eval cases", _EVAL, unit="").read(len(rows.cases))
