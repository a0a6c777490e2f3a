"""A routine's dated facts, gathered by day."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from garner.knowledge.findings import ATTENDEE, CANCELLED, EVENT, HANDLED_BY, PLACE, TIME
from garner.recall.compiled import phrasing
from garner.recall.compiled.points import Line, Point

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

    def told(self, predicates: Iterable[str] = (TIME, PLACE, HANDLED_BY)) -> Line:
        opening = f"{self.points[0].subject} on {phrasing.day_name(self.day)}"
        if self.is_cancelled:
            return phrasing.line(f"{opening}: cancelled", self.having(CANCELLED))
        shown = [predicate for predicate in predicates if self.having(predicate)]
        details = ", ".join(f"{_JOINED_BY.get(predicate, predicate)} {self.value(predicate)}" for predicate in shown)
        points = [point for predicate in shown for point in self.having(predicate)]
        return phrasing.line(f"{opening}: {details}" if details else opening, points or self.points)


def gathered(points: Sequence[Point]) -> list[Occasion]:
    """Oldest first. Two meetings on one day are two occasions; timeline lines are none."""
    found: dict[tuple[str, str, str], list[Point]] = {}
    for point in points:
        if point.since and point.predicate != EVENT:
            found.setdefault((point.since, point.subject, point.source), []).append(point)
    occasions = [Occasion(day, points) for (day, _, _), points in found.items()]
    return sorted(occasions, key=lambda occasion: (occasion.day, occasion.value(TIME)))
