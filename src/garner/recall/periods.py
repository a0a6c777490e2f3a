"""The period that a question names, such as "last week" or "in May 2023". English and ISO dates only."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from msgspec import Struct
from msgspec.structs import replace

from garner.rules.wording import ANY_MONTH, MONTHS, WEEKDAYS

NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

_COUNTS = {"a": 1, "an": 1, "couple of": 2, "few": 3} | {word: n for n, word in enumerate(NUMBERS, 1)}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SLACK_DAYS = {"day": 0, "week": 3, "month": 12, "year": 120}  # "two weeks ago" is rarely 14 days
_FADE_DAYS = 3
_WEEKS = ("first", "second", "third", "fourth")
_GUESSED_YEAR = 0.9

_MONTH = f"(?P<month>{ANY_MONTH})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DATES = (
    rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
    rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"{_MONTH},? (?:of )?{_YEAR}",
)
_FLAGS = re.IGNORECASE | re.ASCII
_AMOUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s?"
_CUES = frozenset({"ago", "last", "past", "this", "today", "yesterday", *MONTHS, *(name[:3] for name in MONTHS)})

_Days = tuple[date, date]


class Period(Struct, frozen=True):
    first: date
    last: date
    span: tuple[int, int]  # where the question names it
    is_relative: bool  # so the same words in a note mean other days
    lacks_year: bool = False
    certainty: float = 1

    @property
    def reach(self) -> _Days:
        """With the days around it: things are often written down later, and a month's events in the next."""
        return self.first - timedelta(_FADE_DAYS), self.last + timedelta(self._days_late)

    @property
    def _days_late(self) -> int:
        return 3 * _FADE_DAYS + min((self.last - self.first).days, _UNIT_DAYS["month"])

    def nearness(self, day: date) -> float:
        """Its certainty inside the period, falling to 0 beyond its reach."""
        early, late = (self.first - day).days, (day - self.last).days
        if early <= 0 and late <= 0:
            return self.certainty
        return max(0, 0.7 - 0.7 * max(early / (_FADE_DAYS + 1), late / (self._days_late + _FADE_DAYS)))


def find(text: str, today: date) -> Period | None:
    if not any(word in _CUES or word.isdigit() for word in re.findall(r"\w+", text.lower())):
        return None  # saves compiling the patterns
    try:
        return _range(text, today) or _single(text, today)
    except ValueError, OverflowError:
        return None  # no such day


def in_earlier_year(text: str, newest: date) -> Period | None:
    """For a date with no year, among notes that end before it last came round. A guess, so it proves nothing."""
    period = find(text, newest)
    return period and replace(period, certainty=_GUESSED_YEAR)


def _single(text: str, today: date) -> Period | None:
    for pattern, read in _READERS:
        if match := re.search(rf"\b{pattern}\b", text, _FLAGS):
            parts, is_relative = _parts(match), read not in (_calendar, _week_of)
            return Period(*read(parts, today), match.span(), is_relative, not (is_relative or parts.get("year")))
    return None


def _range(text: str, today: date) -> Period | None:
    """Two dates, of which one may lend its year to the other."""
    for opening in re.finditer(r"\b(?:between|from) ", text, _FLAGS):
        start = _date_at(text, opening.end(), " (?:and|to|until|through) ")
        if start and (end := _date_at(text, start.end(), r"\b")):
            since, until = _parts(start), _parts(end)
            if since.get("year") and not until.get("year"):
                today = _calendar(since, today)[0] + timedelta(334)  # so the end falls in the year from then
            last = _calendar(until, today)[1]
            first = _calendar(since, last)[0]
            lacks_year = not (since.get("year") or until.get("year"))
            return Period(min(first, last), max(first, last), (opening.start(), end.end()), False, lacks_year)
    return None


def _date_at(text: str, position: int, followed_by: str) -> re.Match[str] | None:
    matches = (re.compile(pattern + followed_by, _FLAGS).match(text, position) for pattern in (*_DATES, _MONTH))
    return next(filter(None, matches), None)


def _parts(match: re.Match[str]) -> dict[str, str]:
    return {name: part.lower() for name, part in match.groupdict("").items()}


def _calendar(parts: dict[str, str], today: date) -> _Days:
    if not (name := parts.get("month")):
        return _year(int(parts["year"]))
    month = int(name) if name.isdigit() else [full[:3] for full in MONTHS].index(name[:3]) + 1
    year = int(parts.get("year") or today.year - (month > today.month))
    if not parts.get("day"):
        return _month(date(year, month, 1))
    day = date(year, month, int(parts["day"]))
    return day, day


def _week_of(parts: dict[str, str], today: date) -> _Days:
    first, last = _calendar(parts, today)
    start = last - timedelta(6) if parts["which"] == "last" else first + timedelta(7 * _WEEKS.index(parts["which"]))
    return start, start + timedelta(6)


def _ago(parts: dict[str, str], today: date) -> _Days:
    middle, slack = today - _length(parts), timedelta(_SLACK_DAYS[parts["unit"]])
    return middle - slack, middle + slack


def _recent(parts: dict[str, str], today: date) -> _Days:
    return today - _length(parts), today


def _length(parts: dict[str, str]) -> timedelta:
    count = parts.get("count", "1")
    return timedelta(_UNIT_DAYS[parts["unit"]] * (_COUNTS.get(count) or int(count)))


def _this_or_last(parts: dict[str, str], today: date) -> _Days:
    back = parts["which"] == "last"
    if parts["unit"] == "year":
        return _year(today.year - back)
    if parts["unit"] == "month":
        return _month(today.replace(day=1) - timedelta(back))
    monday = today - timedelta(today.weekday() + 7 * back)
    return monday + timedelta(5 if parts["unit"] == "weekend" else 0), monday + timedelta(6)


def _one_day(parts: dict[str, str], today: date) -> _Days:
    name = parts["name"]
    back = (today.weekday() - WEEKDAYS.index(name) - 1) % 7 + 1 if name in WEEKDAYS else name == "yesterday"
    return today - timedelta(back), today - timedelta(back)


def _month(day: date) -> _Days:
    first = day.replace(day=1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


def _year(year: int) -> _Days:
    return date(year, 1, 1), date(year, 12, 31)


_READERS: tuple[tuple[str, Callable[[dict[str, str], date], _Days]], ...] = (
    (rf"(?P<which>last|{'|'.join(_WEEKS)}) week (?:of|in) {_MONTH}(?! \d\d?\b)(?:,? {_YEAR})?", _week_of),
    *((pattern, _calendar) for pattern in _DATES),
    (rf"{_AMOUNT} ago", _ago),
    (rf"(?:last|past) {_AMOUNT}", _recent),
    (r"(?:the last|past) (?P<unit>week|month|year)", _recent),
    (r"(?P<which>this|last) (?P<unit>weekend|week|month|year)", _this_or_last),
    (rf"(?:last|past) (?P<name>{'|'.join(WEEKDAYS)})", _one_day),
    (r"(?P<name>today|yesterday)", _one_day),
    (rf"(?:in|during|last|of) {_MONTH}", _calendar),
    (rf"(?:in|during|of) {_YEAR}", _calendar),
)
