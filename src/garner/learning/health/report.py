"""The report on health."""

from collections.abc import Iterator
from datetime import date

from garner.index.space import Space
from garner.knowledge.compiling import compile_pages
from garner.knowledge.library import Library
from garner.learning.evals.series import Series
from garner.learning.gaps.closing import settle
from garner.learning.health.areas import Checkup, checkup
from garner.learning.health.packet import packet
from garner.learning.health.producers import LEAST_APPROVED, MUTED_UNDER
from garner.learning.health.rows import Period
from garner.learning.reports.writing import chart, table, text
from garner.rules.constitution import Actor

_ROWS = 12
_RUNS = 3


def markdown(space: Space, actor: Actor, since: date | None, until: date | None) -> str:
    space.refresh(scan=False)
    compile_pages(space, actor)
    settle([space], actor, date.today())
    period = Period.of(since, until, space.policy.time_zone)
    return "\n\n".join(_parts(checkup(Library(space, actor, date.today()), period)))


def _parts(found: Checkup) -> Iterator[str]:
    yield f"# Health, {found.since} to {found.until}"
    yield f"Recommendation: **{packet(found).recommendation}**. A person decides."
    yield from (f"> Alarm. {text(alarm)}" for alarm in found.alarms)
    rates = [one for area in found.areas.values() for one in area if one.unit == "%" and one.value is not None]
    values = {
        "Fine": [None if one.button else one.value for one in rates],
        "To mend": [one.value if one.button else None for one in rates],
    }
    yield chart("hbar", "Rates that were measured", [one.label for one in rates], values, unit="%", out_of=100)
    for name, figures in found.areas.items():
        yield f"## {name.capitalize()}"
        rows = [(one.label, one.reading, one.basis, one.bar, one.button or "") for one in figures]
        yield table(
            ["Figure", "Reading", "From", "Bar", "To mend it"], rows, numbers=["Reading"], commands="To mend it"
        )
    yield from _producers(found)
    yield from _evals(found.series) if found.series else ()
    yield from _listed("Full caps", [cap.told for cap in found.caps])
    yield from _listed("Facts that end soon", [f"{e.until}: {e.subject}, {e.predicate}" for e in found.expiring])
    yield from _listed("Decisions", [one.told for one in found.releases])


def _evals(series: Series) -> Iterator[str]:
    if not (results := [one for one in series.results if one.run.compiled][-_ROWS:]):
        return
    yield f"## Evals against bar {series.bar.number}"
    right = {
        "Compiled-first": [sum(one.run.compiled.values()) for one in results],
        "Passages alone": [sum(one.run.passages.values()) for one in results],
    }
    if len(results) > 1:  # as lines, since bars would be stacked
        yield chart("line", "Cases right, by run", [f"Run {one.run.number}" for one in results], right)
    rows = [
        (f"Run {one.run.number}, {one.at[:10]}", *scores, len(one.run.compiled))
        for one, *scores in zip(results, *right.values(), strict=True)
    ]
    yield table(["Cases right", *right, "Out of"], rows[-_RUNS:], numbers=[*right, "Out of"])


def _producers(found: Checkup) -> Iterator[str]:
    yield from _listed("Producers", [one.told for one in found.producers])
    rated = [one for one in found.producers if one.decided][:_ROWS]
    rates = {
        f"Approved or edited; the bar is at least {LEAST_APPROVED}%": [one.approval_rate for one in rated],
        f"Muted; the bar is under {MUTED_UNDER}%": [one.mute_rate for one in rated],
    }
    for title, values in rates.items():  # apart, as one chart would add them up
        yield chart("hbar", title, [one.name for one in rated], {"Rate": values}, unit="%", out_of=100)


def _listed(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        more = [f"and {len(lines) - _ROWS:,} more"] * (len(lines) > _ROWS)
        yield f"## {title}"
        yield "\n".join(f"- {text(line)}" for line in [*lines[:_ROWS], *more])
