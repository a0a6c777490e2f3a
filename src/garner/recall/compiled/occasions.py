"""A routine's dated facts, gathered by day."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from garner.index.evidence import ref_in
from garner.knowledge.fact import shifted
from garner.knowledge.findings import ATTENDEE, CANCELLED, EVENT, HANDLED_BY, PLACE, TIME
from garner.knowledge.names import name_key
from garner.knowledge.predicates import END_DATE
from garner.recall.compiled import phrasing
from garner.recall.compiled.points import Line, Point

PARTICULARS = (TIME, END_DATE, PLACE, HANDLED_BY)

_LAPSED_DAYS = 60
_JOINED_BY = {TIME: "at", PLACE: "at", HANDLED_BY: "handled by", ATTENDEE: "with"}


class Occasion(Struct, frozen=True):
    day: str
    points: list[Point]

    @property
    def is_cancelled(self) -> bool:
        return bool(self.having(CANCELLED))

    def having(self, predicate: str) -> list[Point]:
        return [point for point in self.points if point.predicate == predicate]

    def value(self, predicate: str) -> str:
        return ", ".join(sorted({point.value for point in self.having(predicate)}))

    def told(self, predicates: Iterable[str] = PARTICULARS) -> Line:
        opening = f"{self.points[0].subject} on {phrasing.day_name(self.day)}"
        if self.is_cancelled:
            return phrasing.line(f"{opening}: cancelled", self.having(CANCELLED))
        shown = [predicate for predicate in predicates if self.having(predicate)]
        if END_DATE in shown:
            opening = f"{self.points[0].subject} from {phrasing.day_name(self.day)} to {self.value(END_DATE)}"
        details = ", ".join(f"{_JOINED_BY.get(one, one)} {self.value(one)}" for one in shown if one != END_DATE)
        points = [point for predicate in shown for point in self.having(predicate)]
        return phrasing.line(f"{opening}: {details}" if details else opening, points or self.points)


def is_all_day(point: Point) -> bool:
    """Having no time to state, an all-day event states its title."""
    is_title = name_key(point.value).startswith(name_key(point.subject))
    return point.predicate == EVENT and is_title and bool(ref_in(point.source))


def goes_on(known: Sequence[Occasion], day: str) -> bool:
    return bool(known) and known[-1].day >= shifted(day, -_LAPSED_DAYS)


def gathered(points: Sequence[Point]) -> list[Occasion]:
    """Oldest first. Two meetings on one day are two occasions; timeline lines are none."""
    found: dict[tuple[str, str, str], list[Point]] = {}
    for point in points:
        if point.since and (point.predicate != EVENT or is_all_day(point)):
            found.setdefault((point.since, point.subject, point.source), []).append(point)
    occasions = [Occasion(day, points) for (day, _, _), points in found.items()]
    return sorted(occasions, key=lambda occasion: (occasion.day, occasion.value(TIME)))
