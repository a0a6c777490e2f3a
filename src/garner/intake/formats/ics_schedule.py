"""From iCalendar's components to a Schedule, with every time on one wall clock."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import islice
from typing import Any

from icalendar import Component
from icalendar.timezone import tzid_from_dt, tzp
from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError
from garner.intake.formats.common import one_line
from garner.knowledge.schedule import MAX_REPEATS, Schedule, Sitting, repeats, rule_parts

MAX_A_DAY = 24
MAX_RULES = 12  # of one event, and positions in one rule: each is tried on every day

_TIMING = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_NAMES_TIMING = re.compile(rf"'({'|'.join(_TIMING)})\b")


class _Clock(Struct, frozen=True):
    zone: tzinfo | None
    name: str

    def show(self, moment: date) -> str:
        if not isinstance(moment, datetime):
            return moment.isoformat()
        local = moment.astimezone(self.zone) if self.zone and moment.tzinfo else moment
        return local.replace(tzinfo=None).isoformat(timespec="minutes")


def every(component: Component, name: str) -> list[Any]:
    value = component.get(name, [])
    return value if isinstance(value, list) else [value]


def first(component: Component, name: str) -> Any:
    return next(iter(every(component, name)), None)


def text_of(component: Component, name: str) -> str:
    return one_line(first(component, name))


def stamp_of(event: Component) -> str:
    """When it was last changed, as far as it says."""
    for name in ("LAST-MODIFIED", "DTSTAMP"):
        with suppress(AttributeError, ValueError):
            return str(first(event, name).dt.isoformat()[:19])
    return ""


def schedule_of(calendar: Component, events: list[Component]) -> Schedule:
    """`events` is one event followed by its overrides."""
    event, *overrides = events
    for one in events:
        _check(one)
    if "DTSTART" not in event:
        raise InputError("it has no start (DTSTART). Give it one, and export it again.")
    clock = _clock(event, text_of(calendar, "X-WR-TIMEZONE"))
    usual = _sitting(event, clock, "(no title)")
    if text_of(calendar, "METHOD").upper() == "CANCEL":
        usual = replace(usual, status="cancelled")
    return Schedule(
        usual,
        clock.name,
        [_rule(rule, clock, usual.start) for rule in every(event, "RRULE")],
        [start for start in _dates(event, "RDATE", clock) if start != usual.start],
        _dates(event, "EXDATE", clock),
        {clock.show(first(one, "RECURRENCE-ID").dt): _sitting(one, clock, usual.title) for one in overrides},
        max(map(stamp_of, events))[:10],
    )


def _check(event: Component) -> None:
    """A broken line about anything else is let go. One about its times would give wrong days."""
    for name, problem in event.errors:
        name = name or next(iter(_NAMES_TIMING.findall(problem)), None)
        if name in _TIMING and not problem.endswith("Got: ''"):  # an empty value says nothing wrong
            raise InputError(f"its {name} is invalid ({one_line(problem)[:100]}). Mend it, and export it again.")
    rules = every(event, "RRULE")
    if len(rules) > MAX_RULES or any(len(rule.get("BYSETPOS", ())) > MAX_RULES for rule in rules if rule):
        raise InputError(f"it repeats by over the limit of {MAX_RULES} rules or positions. Make it several events.")
    if "EXRULE" in event:
        raise InputError("it uses EXRULE, which iCalendar has withdrawn. Export it from a newer program.")


def _clock(event: Component, calendar_zone: str) -> _Clock:
    stated = first(event, "DTSTART")
    start = stated.dt
    if not isinstance(start, date):
        raise InputError("its start (DTSTART) has no day. Give it one, and export it again.")
    if not isinstance(start, datetime):
        return _Clock(None, "")
    name = one_line(stated.params.get("TZID"))
    if not start.tzinfo or (name and tzid_from_dt(start) != "UTC"):
        return _Clock(start.tzinfo, name)
    zone = tzp.timezone(calendar_zone) if calendar_zone else None
    # A rule that names days means UTC's days, so it can't move to a zone where the event starts on another.
    names_days = any(part.startswith("BY") for rule in every(event, "RRULE") for part in rule)
    if zone and not (names_days and start.astimezone(zone).date() != start.date()):
        return _Clock(zone, calendar_zone)
    return _Clock(UTC, "UTC")


def _sitting(event: Component, clock: _Clock, default_title: str) -> Sitting:
    replaces = first(event, "RECURRENCE-ID")
    start = (first(event, "DTSTART") or replaces).dt
    status = text_of(event, "STATUS").lower()
    return Sitting(
        title=text_of(event, "SUMMARY") or default_title,
        start=clock.show(start),
        end=clock.show(_end(event, start)),
        place=text_of(event, "LOCATION"),
        organiser=_name(first(event, "ORGANIZER")),
        attendees=sorted({_name(person) for person in every(event, "ATTENDEE") if _attends(person)} - {""}),
        status=status if status in ("cancelled", "tentative") else "",
        reach="onward" if replaces and replaces.params.get("RANGE", "").upper() == "THISANDFUTURE" else "",
    )


def _end(event: Component, start: date) -> date:
    """For whole days, the last one rather than the one after."""
    stated = first(event, "DTEND") or first(event, "DURATION")
    value = stated.dt if stated else start
    end: date = start + value if isinstance(value, timedelta) else value
    return end if isinstance(end, datetime) or not stated else end - timedelta(days=1)


def _attends(person: Any) -> bool:
    said = {str(person.params.get(name, "")).upper() for name in ("PARTSTAT", "CUTYPE", "ROLE")}
    return not said & {"DECLINED", "ROOM", "RESOURCE", "NON-PARTICIPANT"}


def _name(person: Any) -> str:
    if person is None:
        return ""
    name = person.params.get("CN", "")
    return one_line(", ".join(name) if isinstance(name, list) else name) or re.sub("(?i)^mailto:", "", one_line(person))


def _dates(event: Component, name: str, clock: _Clock) -> list[str]:
    moments = [one.dt for line in every(event, name) if str(line) for one in line.dts]
    starts = [moment[0] if isinstance(moment, tuple) else moment for moment in moments]
    if not all(isinstance(start, date) for start in starts):
        raise InputError(f"its {name} has a time without a day. Mend it, and export it again.")
    return sorted(set(map(clock.show, starts)))


def _rule(stated: Any, clock: _Clock, start: str) -> str:
    parts = {name: value for name, value in rule_parts(stated.to_ical().decode()).items() if not name.startswith("X-")}
    if parts.pop("RSCALE", "GREGORIAN").upper() != "GREGORIAN" or parts.pop("SKIP", "OMIT").upper() != "OMIT":
        raise InputError("it repeats by RSCALE, which Garner can't follow. Export it with its dates listed.")
    if "UNTIL" in parts:
        until = clock.show(stated["UNTIL"][0])
        parts["UNTIL"] = until if "T" in until else f"{until}T23:59"
    if parts.get("COUNT", "").startswith("-"):  # how some programs write "for ever"
        del parts["COUNT"]
    rule = ";".join(map("=".join, parts.items()))
    _check_rule(parts, rule, start)
    return rule


def _check_rule(parts: dict[str, str], rule: str, start: str) -> None:
    if "FREQ" not in parts or int(parts.get("INTERVAL", "1")) < 1:
        raise InputError("its RRULE doesn't say how often it repeats. Mend it, and export it again.")
    hourly = parts["FREQ"] == "HOURLY"
    a_day = math.prod(parts.get(name, "").count(",") + 1 for name in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    if parts["FREQ"] in ("SECONDLY", "MINUTELY") or (hourly and "BYSETPOS" in parts):
        a_day = MAX_A_DAY + 1
    if a_day * (MAX_A_DAY if hourly and "BYHOUR" not in parts else 1) > MAX_A_DAY:
        raise InputError(f"it repeats over the limit of {MAX_A_DAY} times a day. Make it repeat less often.")
    if any(islice(repeats(rule, start, date.today()), MAX_REPEATS, None)):
        raise InputError(f"it has repeated over the limit of {MAX_REPEATS:,} times. Give it a later start.")
