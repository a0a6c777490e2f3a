"""A recommendation that can be shown to anyone: it is made of figures and verdicts, which hold no content."""

from msgspec import Struct
from msgspec.structs import replace

from garner.learning.evals.series import Result, Series, verdict
from garner.learning.health.areas import Checkup
from garner.learning.health.figures import Figure
from garner.learning.health.release import Course

_CHORES = ("expiring", "findings")  # any brain in use has some, so they hold nothing up
_ALL_WELL = "The evals meet their bar, and every rate that had activity meets its own."


class Packet(Struct, frozen=True):
    since: str
    until: str
    recommendation: Course
    reasons: list[str]
    areas: dict[str, list[Figure]]
    bar: int | None  # its number, which shows how often it was changed
    last_decision: Course | None
    decided_at: str | None


def packet(checkup: Checkup) -> Packet:
    series, last = checkup.series, next(iter(checkup.releases), None)
    broken = _broken(series.results) if series else []
    return Packet(
        checkup.since,
        checkup.until,
        *_advice(bool(broken), [*broken, *_unmet(series)], checkup.areas),
        checkup.areas,
        series.bar.number if series else None,
        last.release.decision if last else None,
        last.at if last else None,
    )


def with_areas(made: Packet, areas: dict[str, list[Figure]]) -> Packet:
    """What the packet would have said of these figures, its evals being the same."""
    of_evals = [reason for reason in made.reasons if reason not in (_ALL_WELL, *_doubts(made.areas))]
    course, reasons = _advice(made.recommendation is Course.ROLL_BACK, of_evals, areas)
    return replace(made, recommendation=course, reasons=reasons, areas=areas)


def _advice(is_broken: bool, of_evals: list[str], areas: dict[str, list[Figure]]) -> tuple[Course, list[str]]:
    reasons = [*of_evals, *_doubts(areas)]
    return Course.ROLL_BACK if is_broken else Course.HOLD if reasons else Course.PROMOTE, reasons or [_ALL_WELL]


def _doubts(areas: dict[str, list[Figure]]) -> list[str]:
    figures = [figure for area in areas.values() for figure in area if figure.key not in _CHORES]
    doubts = [f"{figure.told}. Run: {figure.button}" for figure in figures if figure.button]
    if not any(figure.value is not None for figure in areas["completion"]):
        doubts.append("Nothing was asked in this period, so use has shown nothing.")
    return doubts


def _broken(results: list[Result]) -> list[str]:
    """A leak, or a fall under a bar that was once met. New cases that never passed are no fall."""
    if not results:
        return []
    now = results[-1]
    reasons = [f"The negative {name} failed." for name, held in now.run.negatives.items() if held is False]
    good = next((result for result in reversed(results) if not result.shortfalls), now)
    lost = sum(right and now.run.compiled.get(case) is False for case, right in good.run.compiled.items())
    if now.shortfalls and lost:
        reasons.append(f"The bar was met on {good.at[:10]}. Cases that were right then and are wrong now: {lost}.")
    return reasons


def _unmet(series: Series | None) -> list[str]:
    if not (series and series.results):
        return ["No eval has been run against the present bar."]
    last = series.results[-1]
    is_missed = verdict(series.bar, len(last.run.compiled), last.shortfalls) == "missed"
    return [f"The evals {'miss their bar' if is_missed else 'are not measured'}: {one}." for one in last.shortfalls]
