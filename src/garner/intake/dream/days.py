"""The days that a text speaks of, counted from the day on which it was said. English and ISO dates only."""

import contextlib
import re
from collections.abc import Iterator
from datetime import date, timedelta

from garner.markdown.dates import read_date
from garner.recall.periods import NUMBERS
from garner.rules.wording import ANY_MONTH, WEEKDAYS

_OFFSETS = {
    "the day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0,
    "this morning": 0, "the day after tomorrow": 2, "tomorrow": 1,
}  # fmt: skip
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_AMOUNT = rf"(?:\d{{1,3}}|a|{'|'.join(NUMBERS)}) (?:day|week)s?"
_SPOKEN = re.compile(
    rf"\b(?:(?P<fixed>{'|'.join(_OFFSETS)})(?!['’]s)|(?P<ago>{_AMOUNT}) ago|in (?P<ahead>{_AMOUNT})"
    rf"|(?P<which>last|next|this|from|until) (?P<weekday>{'|'.join(WEEKDAYS)})"
    rf"|(?P<calendar>\d{{4}}-\d\d-\d\d|(?:(?:{ANY_MONTH}) {_DAY}|{_DAY} (?:of )?(?:{ANY_MONTH}))(?:,? \d{{4}})?))\b",
    re.IGNORECASE | re.ASCII,
)


def spoken(text: str, said_on: str) -> dict[str, str]:
    """Each phrase that names a day, with that day."""
    return dict(_spoken(" ".join(text.split()), date.fromisoformat(said_on)))


def _spoken(text: str, today: date) -> Iterator[tuple[str, str]]:
    for found in _SPOKEN.finditer(text):
        parts = {name: words.lower() for name, words in found.groupdict("").items()}
        with contextlib.suppress(OverflowError):
            day = _nearest(found[0], today) if parts["calendar"] else str(today + timedelta(_offset(parts, today)))
            if day:
                yield found[0], day


def _offset(parts: dict[str, str], today: date) -> int:
    if parts["fixed"]:
        return _OFFSETS[parts["fixed"]]
    if parts["weekday"]:
        ahead = (WEEKDAYS.index(parts["weekday"]) - today.weekday()) % 7
        return {"last": ahead - 7, "next": ahead or 7}.get(parts["which"], ahead)
    count, unit = (parts["ago"] or parts["ahead"]).split()
    number = int(count) if count.isdigit() else 1 if count == "a" else NUMBERS.index(count) + 1
    return number * (7 if unit.startswith("week") else 1) * (-1 if parts["ago"] else 1)


def _nearest(phrase: str, today: date) -> str | None:
    """With no year given, it is the nearest such day."""
    readings = filter(None, (read_date(f"{phrase} {today.year + shift}") for shift in (-1, 0, 1)))
    return read_date(phrase) or min(readings, key=lambda day: abs(date.fromisoformat(day) - today), default=None)
