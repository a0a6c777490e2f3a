"""What an event says: for each occurrence its time, place and people, and what an edit changed."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import cache

from garner.index.evidence import Evidence
from garner.knowledge import event_text
from garner.knowledge.event_changes import changes, moved
from garner.knowledge.fact import shifted
from garner.knowledge.findings import (
    ACTIVITY,
    ATTENDEE,
    CANCELLED,
    EVENT,
    HANDLED_BY,
    PLACE,
    TIME,
    Findings,
    Freshness,
    Naming,
    Stated,
)
from garner.knowledge.names import name_key
from garner.knowledge.predicates import END_DATE, REPEATS
from garner.knowledge.schedule import Occurrence, Schedule, Sitting, rule_parts
from garner.knowledge.titles import Title, read_title

MAX_OCCURRENCES = 750
MAX_ATTENDEES = 25  # a longer list is an audience, and says little of anyone on it


def read_event(item: Evidence, earlier: Evidence | None, is_person: Callable[[str], bool], horizon: date) -> Findings:
    schedule = Schedule.of(item.details)
    usual = _usual_title(schedule.usual, is_person)
    title_of = cache(lambda title: read_title(title, is_person, usual.activity if usual.handlers else None))
    quote = cache(lambda label: _quote(item.text, label))

    def stated(predicate: str, value: str, day: str, label: str | None) -> Stated:
        return Stated(usual.activity, predicate, value, *quote(label), None, day, None, True, Freshness.DATED)

    occurrences = schedule.occurrences(horizon)
    facts = [
        Stated(usual.activity, REPEATS, words, *quote(None), until=until)
        for words, until in _cadences(schedule, occurrences, usual)
    ]
    for occurrence in _nearest(occurrences, horizon):
        sitting = occurrence.sitting
        title = usual if sitting.title == schedule.usual.title else title_of(sitting.title)
        exception = occurrence.exception and event_text.exception_label(occurrence.exception)
        for predicate, value, label in _said(occurrence, title, usual, schedule.zone):
            facts.append(stated(predicate, value, sitting.day, exception or label))
        if last := _last_day(sitting, schedule.usual):
            facts.append(stated(END_DATE, last, sitting.day, exception))
    if earlier and (day := _day_of_change(item)):
        facts += [stated(EVENT, words, day, label) for words, label in changes(Schedule.of(earlier.details), schedule)]
    return Findings(facts, [Naming(usual.activity, ACTIVITY)])


def _cadences(schedule: Schedule, occurrences: list[Occurrence], usual: Title) -> Iterator[tuple[str, str | None]]:
    """Each rule that a count of weekdays would pass off as weekly, and its last day if it has one."""
    for rule in schedule.rules if occurrences and not schedule.usual.is_cancelled else ():
        parts = rule_parts(rule)
        # "Pickup: Ada" every second week is her turn, and not how often there is a pickup.
        skips = parts.get("INTERVAL", "1") != "1" and not usual.handlers
        if skips or parts["FREQ"] in ("MONTHLY", "YEARLY"):
            endless = ";".join(f"{name}={value}" for name, value in parts.items() if name not in ("COUNT", "UNTIL"))
            last = parts.get("UNTIL", "")[:10] or _counted_end(occurrences, int(parts.get("COUNT", 0)))
            yield event_text.rule_words(endless, schedule.usual.day), last


def _counted_end(occurrences: list[Occurrence], count: int) -> str | None:
    return occurrences[-1].sitting.day if 0 < count <= len(occurrences) else None


def _last_day(sitting: Sitting, usual: Sitting) -> str | None:
    """Of an occurrence that spans days. One that a rule repeats is as long as the first."""
    model = sitting if sitting.end else usual
    if sitting.is_cancelled or model.end[:10] <= model.day:
        return None
    days = (date.fromisoformat(model.end[:10]) - date.fromisoformat(model.day)).days
    is_one_night = days == 1 and model.time and model.end[11:] < model.time
    return None if is_one_night else shifted(sitting.day, days)


def _usual_title(usual: Sitting, is_person: Callable[[str], bool]) -> Title:
    invited = {
        name_key(name) for person in (usual.organiser, *usual.attendees) for name in (person, *person.split()[:1])
    }
    return read_title(usual.title, lambda name: bool(name) and (name_key(name) in invited or is_person(name)))


def _nearest(occurrences: list[Occurrence], horizon: date) -> list[Occurrence]:
    # From the middle of this year, so that machines agree whichever day each read it. A daily event spans the year.
    present = min(date(date.today().year, 7, 1), horizon)
    nearest = sorted(occurrences, key=lambda one: abs(date.fromisoformat(one.sitting.day) - present))
    return sorted(nearest[:MAX_OCCURRENCES], key=lambda one: one.sitting.start)


def _said(occurrence: Occurrence, title: Title, usual: Title, zone: str) -> Iterator[tuple[str, str, str | None]]:
    """Predicate, value, and the label of the line that says so."""
    sitting = occurrence.sitting
    if sitting.is_cancelled:
        yield CANCELLED, "cancelled", None
        return
    if sitting.time:
        yield TIME, sitting.time + " UTC" * (zone == "UTC"), None
    if not sitting.time or name_key(title.activity) != name_key(usual.activity):
        yield EVENT, sitting.title, None
    if occurrence.exception and (words := moved(occurrence.planned, sitting.start)):
        yield EVENT, words, None
    if sitting.place:
        yield PLACE, sitting.place, event_text.WHERE
    for name in sitting.attendees if len(sitting.attendees) <= MAX_ATTENDEES else ():
        yield ATTENDEE, name, event_text.ATTENDEES
    for name in title.handlers:
        yield HANDLED_BY, name, None
    if not title.handlers and len(sitting.attendees) == 1 and sitting.attendees != [sitting.organiser]:
        yield HANDLED_BY, sitting.attendees[0], event_text.ATTENDEES


def _day_of_change(item: Evidence) -> str:
    """An edit that its program didn't mark is dated when Garner noticed it."""
    return str(item.details.get("noticed") or item.details.get("modified", ""))


def _quote(text: str, label: str | None) -> tuple[str, int]:
    """The line with that label. The first two, which give the title and the time, stand for the event as a whole."""
    lines = text.split("\n")
    labelled = ((line, number) for number, line in enumerate(lines[1:], 2) if label and line.startswith(label))
    return next(labelled, ("\n".join(lines[:2]), 1))
