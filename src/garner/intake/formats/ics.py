"""Calendars. An item is one event, with its recurrence and all the exceptions to it."""

import re
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath

from icalendar import Calendar, Component
from icalendar.timezone import tzp

from garner.errors import InputError
from garner.index.evidence import Evidence, Form
from garner.intake.formats.common import (
    Input,
    Unread,
    attempt,
    decode,
    fingerprint,
    make_item,
    one_line,
    tidy,
    unfolded,
)
from garner.intake.formats.html import visible_text
from garner.intake.formats.ics_schedule import every, first, schedule_of, stamp_of, text_of
from garner.knowledge.event_text import event_text
from garner.rules.secrets import redact

MAX_CALENDAR_MB = 25

_MARKUP = re.compile(r"</(?:a|b|i|p|div|span|ul|html)>|<br ?/?>", re.IGNORECASE)
_UNIQUE_UID_LENGTH = 16
_NOT_EVENTS = {"VTODO": "tasks", "VJOURNAL": "journal entries", "VFREEBUSY": "free and busy times"}


def read(source: Input) -> Iterator[Evidence | Unread]:
    calendars = _parse(tidy(decode(unfolded(source.read(MAX_CALENDAR_MB)))))
    for calendar in calendars:
        name = (text_of(calendar, "X-WR-CALNAME") or text_of(calendar, "NAME")).casefold()
        for series, events in _by_series(calendar, name):
            make = partial(_event, source, calendar, name or PurePath(source.name).stem.casefold(), series, events)
            title = redact(text_of(events[0], "SUMMARY"))[:80]
            yield attempt(f'event "{title}"' if title else "an event with no title", make, series)
    held = {part.name for calendar in calendars for part in calendar.walk()}
    if others := [words for name, words in _NOT_EVENTS.items() if name in held]:
        yield Unread(f"only events are read, and not its {' or '.join(others)}.", is_fault=False)
    elif "VEVENT" not in held:
        yield Unread("it holds no events.", is_fault=False)


def _parse(text: str) -> list[Component]:
    begun, ended = (len(re.findall(rf"(?im)^{word}:V(?:CALENDAR|EVENT)$", text)) for word in ("BEGIN", "END"))
    if not begun:
        raise InputError("it is no calendar, since no line is BEGIN:VCALENDAR. Export it again as iCalendar.")
    if begun != ended:
        raise InputError("it lacks an END line, so it may be cut off. Export it again.")
    text = re.sub(r"(?m)^RRULE:.*", lambda line: line[0].replace(" ", ""), text)  # Exchange writes "MO, TU"
    tzp.use_default()  # forgets the zones that earlier files defined
    with warnings.catch_warnings(action="ignore"):
        calendars: list[Component] = list(Calendar.from_ical(text, multiple=True))
    for zone in (part for calendar in calendars for part in calendar.walk() if part.name in ("STANDARD", "DAYLIGHT")):
        if any(rule.get("FREQ") != ["YEARLY"] for rule in every(zone, "RRULE")):
            raise InputError("one of its time zones changes more than yearly, as no real one does. Export it again.")
    return calendars


def _by_series(calendar: Component, name: str) -> Iterator[tuple[str | None, list[Component]]]:
    """Each event, followed by its overrides."""
    by_uid: dict[str, list[Component]] = {}
    for event in calendar.walk("VEVENT"):
        by_uid.setdefault(text_of(event, "UID"), []).append(event)
    yield from ((None, [event]) for event in by_uid.pop("", ()))
    for uid, events in by_uid.items():
        events.sort(key=lambda event: _version([event]))
        overrides = [event for event in events if "RECURRENCE-ID" in event]
        masters = [event for event in events if "RECURRENCE-ID" not in event]
        # A UID such as `1` is unique only within its calendar. If that has no name, the title must do.
        scope = name or text_of((masters or overrides)[-1], "SUMMARY")
        series = fingerprint(uid, "" if "@" in uid or len(uid) >= _UNIQUE_UID_LENGTH else scope)
        if not masters:  # an invitation to some occurrences must not replace the whole series
            yield from ((fingerprint(series, _replaced(one)), [one]) for one in overrides)
            continue
        *others, latest = masters
        yield series, [latest, *overrides]
        # Sharing a version as well as a UID, these are no edits of one event but several events.
        yield from ((None, [event]) for event in others if _version([event]) == _version([latest]))


def _replaced(override: Component) -> str:
    return repr(first(override, "RECURRENCE-ID").to_ical())


def _version(events: list[Component]) -> str:
    sequence = text_of(events[0], "SEQUENCE")
    return f"{int(sequence) if sequence.isdecimal() else 0:010} {max(map(stamp_of, events)) or 0}"


def _event(source: Input, calendar: Component, name: str, series: str | None, events: list[Component]) -> Evidence:
    if text_of(calendar, "METHOD").upper() in ("REPLY", "COUNTER"):
        raise InputError("it is someone's answer to an invitation. Import the calendar that holds the event.")
    schedule = schedule_of(calendar, events)
    descriptions = dict.fromkeys(map(_description, events))
    return make_item(
        source,
        Form.EVENT,
        "\n\n".join([event_text(schedule), *descriptions]),
        identity=series or "",
        title=schedule.usual.title,
        date=schedule.usual.day,
        date_from="event start",
        author=schedule.usual.organiser or None,
        private=any(text_of(event, "CLASS").upper() not in ("", "PUBLIC") for event in events),
        calendar=one_line(name),
        series=series,
        version=_version(events),
        details=schedule.as_details(),
    )


def _description(event: Component) -> str:
    text = str(first(event, "DESCRIPTION") or "")
    return tidy(visible_text(text.replace("\n", "<br>")) if _MARKUP.search(text) else text)
