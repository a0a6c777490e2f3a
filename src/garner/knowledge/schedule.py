"""An event as it is kept in an item's `details`, and the days that it falls on.

Every time is already on the wall clock of the event's zone, so expanding it needs no zone data and gives the same on
every machine. A time is `2027-01-05T15:30`, and a whole day `2027-01-05`.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice, takewhile

import msgspec
from msgspec import Struct
from msgspec.structs import replace

MAX_REPEATS = 50_000

Details = dict[str, str | list[str]]


class Sitting(Struct, frozen=True, omit_defaults=True):
    """What holds for the event as a rule, or for one occurrence."""

    title: str
    start: str
    end: str = ""
    place: str = ""
    organiser: str = ""
    attendees: list[str] = []
    status: str = ""  # cancelled or tentative
    reach: str = ""  # `onward` if an override holds for later occurrences too

    @property
    def day(self) -> str:
        return self.start[:10]

    @property
    def time(self) -> str:
        return self.start[11:]

    @property
    def is_cancelled(self) -> bool:
        return self.status == "cancelled"


class Occurrence(Struct, frozen=True):
    sitting: Sitting
    planned: str  # its start by the rule
    exception: str | None = None  # the key of the override or excluded date that changed it


class Schedule(Struct, frozen=True, omit_defaults=True):
    usual: Sitting
    zone: str = ""  # none for whole days and floating times
    rules: list[str] = []
    added: list[str] = []
    excluded: list[str] = []
    overrides: dict[str, Sitting] = {}  # by the start that each replaces
    modified: str = ""

    def as_details(self) -> Details:
        """Flat, so that each value is redacted by itself. An override's fields are keyed `START field`."""
        details = msgspec.to_builtins(self)
        usual, overrides = details.pop("usual"), details.pop("overrides", {})
        changed = {f"{start} {name}": value for start, fields in overrides.items() for name, value in fields.items()}
        return {**usual, **details, **changed}

    @classmethod
    def of(cls, details: Details) -> Schedule:
        overrides: dict[str, Details] = {}
        for key, value in details.items():
            start, _, name = key.rpartition(" ")
            if start:
                overrides.setdefault(start, {})[name] = value
        return msgspec.convert({**details, "usual": details, "overrides": overrides}, cls)

    def occurrences(self, horizon: date) -> list[Occurrence]:
        """In order, with the cancelled ones. Only what a rule repeats stops at the horizon."""
        starts = {self.usual.start, *self.added}
        for rule in self.rules:
            starts.update(islice(repeats(rule, self.usual.start, horizon), MAX_REPEATS))
        alone = {day for day, count in Counter(start[:10] for start in starts).items() if count == 1}
        on_day = {start[:10]: start for start in starts if start[:10] in alone}

        def planned(key: str) -> str:
            """Programs disagree on the hour of an exception, most of all across a change of the clocks."""
            return key if key in starts else on_day.get(key[:10], key)

        excluded = {planned(key): key for key in self.excluded}
        overridden = {planned(key): key for key in self.overrides}
        found, onward = [], None
        for start in sorted({*starts, *overridden}):
            if key := overridden.get(start):
                sitting = self.overrides[key]
                onward = key if sitting.reach else onward
            else:
                key, sitting = onward, self._carried(onward, start)
            if gone := excluded.get(start) or excluded.get(start[:10]):
                key, sitting = gone, replace(sitting, status="cancelled")
            found.append(Occurrence(sitting, start, key))
        return found

    def _carried(self, onward: str | None, start: str) -> Sitting:
        if not onward:
            return replace(self.usual, start=start, end="")
        changed = self.overrides[onward]
        moved = datetime.fromisoformat(start) + (datetime.fromisoformat(changed.start) - datetime.fromisoformat(onward))
        return replace(changed, start=moved.isoformat()[: len(changed.start)], end="")


def repeats(rule: str, start: str, horizon: date) -> Iterator[str]:
    from dateutil.rrule import rrulestr

    # dateutil hunts until the year 9999 for a day that never comes, such as 30 February. The calendar repeats every
    # 400 years, so working near that end gives the same days and a short hunt.
    first, parts = datetime.fromisoformat(start), rule_parts(rule)
    shift = (9999 - max(first.year, horizon.year)) // 400 * 400
    last = min(parts.pop("UNTIL", "9999"), f"{horizon}T23:59")
    times = rrulestr(";".join(map("=".join, parts.items())), dtstart=first.replace(year=first.year + shift))
    starts = (time.replace(year=time.year - shift).isoformat()[: len(start)] for time in times)
    return takewhile(lambda start: start <= last, starts)


def rule_parts(rule: str) -> dict[str, str]:
    """Of an RRULE whose UNTIL is written like any other time here."""
    return {name: value for name, _, value in (part.partition("=") for part in rule.split(";"))}
