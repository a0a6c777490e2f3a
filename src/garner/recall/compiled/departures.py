"""Where a routine's occasions depart from those before them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from garner.knowledge.findings import HANDLED_BY, PLACE, TIME
from garner.knowledge.patterns import DAY, weekday
from garner.recall.compiled import phrasing
from garner.recall.compiled.occasions import Occasion
from garner.recall.compiled.points import Line

TRACKED = (DAY, TIME, PLACE, HANDLED_BY)
_SETTLED = 2  # so many alike make something to depart from


class Departure(Struct, frozen=True):
    predicate: str
    occasion: Occasion
    before: Occasion
    lasts: bool  # the next occasion is like it

    @property
    def value(self) -> str:
        return _value(self.occasion, self.predicate)

    def told(self) -> Line:
        name = self.occasion.points[0].subject
        when = f"{'from' if self.lasts else 'on'} {phrasing.day_name(self.occasion.day)}"
        text = f"{name}, {self.predicate}: {self.value} {when}, instead of {_value(self.before, self.predicate)}"
        return phrasing.line(text, [self.occasion.points[0], self.before.points[0]])


def departures(occasions: Sequence[Occasion], predicate: str) -> Iterator[Departure]:
    for lane in _lanes([one for one in occasions if not one.is_cancelled and _value(one, predicate)]):
        values = [_value(one, predicate) for one in lane]
        usual = None
        for n, value in enumerate(values):
            if usual is not None and value != values[usual]:
                yield Departure(predicate, lane[n], lane[usual], values[n + 1 : n + 2] == [value])
            settles = values[n : n + _SETTLED] == [value] * _SETTLED
            usual = n if settles or (usual is not None and value == values[usual]) else usual


def lasting_change(occasions: Sequence[Occasion], predicate: str, day: str) -> Departure | None:
    """The latest by that day, if the occasions are all of one series."""
    if len(_lanes(occasions)) > 1:
        return None
    return max(
        (one for one in departures(occasions, predicate) if one.lasts and one.occasion.day <= day),
        key=lambda one: one.occasion.day,
        default=None,
    )


def _lanes(occasions: Sequence[Occasion]) -> list[list[Occasion]]:
    """What happens several times a week is compared weekday by weekday: Friday's pickup isn't a changed Tuesday's."""
    weeks = Counter(date.fromisoformat(one.day).isocalendar()[:2] for one in occasions)
    if 2 * sum(count > 1 for count in weeks.values()) < len(weeks):
        return [list(occasions)]
    lanes: dict[str, list[Occasion]] = {}
    for one in occasions:
        lanes.setdefault(weekday(one.day), []).append(one)
    return list(lanes.values())


def _value(occasion: Occasion, predicate: str) -> str:
    return weekday(occasion.day) if predicate == DAY else occasion.value(predicate)
