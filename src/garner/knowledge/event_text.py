"""An event in words, for people to read in a citation and for search to find."""

from collections.abc import Iterable
from datetime import date

from garner.knowledge.schedule import Schedule, Sitting, rule_parts
from garner.rules.wording import MONTHS, WEEKDAYS

WHEN, WHERE, ATTENDEES = "When: ", "Where: ", "Attendees: "

_DAYS = tuple(map(str.title, WEEKDAYS))
_MONTHS = tuple(map(str.title, MONTHS))
_UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_ORDINALS = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "-1": "last", "-2": "next to last"}


def event_text(schedule: Schedule) -> str:
    usual = schedule.usual
    repeats = "; ".join(rule_words(rule, usual.day) for rule in schedule.rules)
    zone = f" ({schedule.zone})" if schedule.zone else ""
    when = f"{repeats}, {_hours(usual)}{zone}, from {day_words(usual.day)}" if repeats else _span(usual) + zone
    lines = [usual.title, WHEN + when, *_particulars(usual)]
    lines += [f"Also on {_moment(start)}" for start in schedule.added]
    exceptions = [(start, "cancelled") for start in schedule.excluded]
    exceptions += [(start, _override(start, sitting)) for start, sitting in schedule.overrides.items()]
    return "\n".join([*lines, "", *(exception_label(start) + words for start, words in sorted(exceptions))])


def exception_label(start: str) -> str:
    return f"On {_moment(start)}: "


def day_words(day: str) -> str:
    on = date.fromisoformat(day)
    return f"{_DAYS[on.weekday()]} {on.day} {_MONTHS[on.month - 1]} {on.year} ({day})"


def rule_words(rule: str, first_day: str) -> str:
    parts, first = rule_parts(rule), date.fromisoformat(first_day)
    unit, interval = _UNITS[parts.pop("FREQ")], parts.pop("INTERVAL", "1")
    words = [f"every {unit}" if interval == "1" else f"every {interval} {unit}s"]
    if not any(name.startswith("BY") for name in parts):
        implied = {
            "week": _DAYS[first.weekday()],
            "month": f"day {first.day}",
            "year": f"{first.day} {_MONTHS[first.month - 1]}",
        }
        words += [f"on {implied[unit]}"] if unit in implied else []
    if days := parts.pop("BYDAY", ""):
        words.append(f"on {listed(map(_weekday, days.split(',')))}")
    if days := parts.pop("BYMONTHDAY", ""):
        words.append(f"on {listed('the last day' if day == '-1' else f'day {day}' for day in days.split(','))}")
    if months := parts.pop("BYMONTH", ""):
        words.append(f"in {listed(_MONTHS[int(month) - 1] for month in months.split(','))}")
    if position := parts.pop("BYSETPOS", ""):
        words.append(f"(only the {listed(_ORDINALS.get(one, f'number {one}') for one in position.split(','))})")
    if count := parts.pop("COUNT", ""):
        words.append("once" if count == "1" else f"{count} times")
    if until := parts.pop("UNTIL", ""):
        words.append(f"until {day_words(until[:10])}")
    return " ".join([*words, *(f"({name}={value})" for name, value in parts.items() if name != "WKST")])


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def _weekday(code: str) -> str:
    name = next(day for day in _DAYS if day[:2].upper() == code[-2:])
    position = code[:-2].removeprefix("+")
    return f"the {_ORDINALS.get(position, f'number {position}')} {name}" if position else name


def _moment(start: str) -> str:
    return day_words(start[:10]) + (f" at {start[11:]}" if start[11:] else "")


def _hours(sitting: Sitting) -> str:
    hours = sitting.time or "all day"
    if sitting.end[:10] > sitting.day:
        return f"{hours} to {_moment(sitting.end)}"
    return f"{hours} to {sitting.end[11:]}" if sitting.end > sitting.start and sitting.time else hours


def _span(sitting: Sitting) -> str:
    return f"{day_words(sitting.day)}, {_hours(sitting)}"


def _particulars(sitting: Sitting) -> list[str]:
    said = {
        "Status: ": sitting.status,
        WHERE: sitting.place,
        "Organiser: ": sitting.organiser,
        ATTENDEES: ", ".join(sitting.attendees),
    }
    return [label + value for label, value in said.items() if value]


def _override(start: str, sitting: Sitting) -> str:
    onward = ["and so from then on"] if sitting.reach else []
    if sitting.is_cancelled:
        return "; ".join(["cancelled", *onward])
    when = _hours(sitting) if sitting.start == start else f"moved to {_span(sitting)}"
    return "; ".join([sitting.title, when, *_particulars(sitting), *onward])
