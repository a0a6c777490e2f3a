"""The values that two lines can be seen to differ in: numbers, dates, times, statuses and lists. English only."""

import re

from msgspec import Struct

from garner.markdown.dates import read_date
from garner.rules.wording import ANY_MONTH, WEEKDAYS

NUMBER, DATE, TIME, WEEKDAY, LIST = "number", "date", "time", "weekday", "list"

SPELLED = {
    word: str(number)
    for number, word in enumerate(
        ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"), 2
    )
}
# Words in one group agree. Those in different groups of one family don't.
_STATES = {
    "state": (
        "running|active|enabled|live|online|on|up|in progress|ongoing|under way",
        "stopped|inactive|disabled|offline|off|down|paused|on hold|suspended|blocked|retired|archived|decommissioned"
        "|deprecated|cancelled|canceled|abandoned|removed",
        "done|finished|complete|completed|shipped",
    ),
    "opening": ("open", "closed|resolved"),
    "audience": ("public", "private"),
    "verdict": ("approved|accepted|confirmed", "rejected|declined", "pending"),
    "payment": ("paid", "unpaid|overdue"),
    "need": ("required|mandatory", "optional"),
}
STATES = {
    word: (family, str(number))
    for family, groups in _STATES.items()
    for number, group in enumerate(groups)
    for word in group.split("|")
}
_UNITS = r"%|[kmgt]i?b\b|[kmg]?hz\b|k?g\b|[kcm]?m\b|ms\b|(?:second|minute|hour|day|week|month|year|euro|dollar)s?\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_VALUE = re.compile(
    rf"(?<![\w.:/#-])(?:(?P<date>\d{{4}}-\d\d-\d\d|(?:(?:{ANY_MONTH}) {_DAY}|{_DAY} (?:{ANY_MONTH}))(?:,? \d{{4}})?)"
    r"|(?P<time>\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)"
    rf"|(?P<weekday>{'|'.join(WEEKDAYS)})s?"
    rf"|(?P<sign>[$€£¥]|v)?(?P<number>\d++(?:[.,]\d++)*+|(?:{'|'.join(SPELLED)})\b)(?: ?(?P<unit>{_UNITS}))?"
    r")(?![\w/]|[-–:]\w)",
    re.IGNORECASE,
)
_ONLY_LETTERS = bytes(byte if ord("a") <= byte <= ord("z") else ord(" ") for byte in range(256))
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_SEPARATOR = re.compile(r",? (?:and|&) |, ")
_LONGEST_ITEM = 3  # words


class Value(Struct, frozen=True, array_like=True):
    kind: str  # only values of one kind compare; a number's has its unit
    meaning: str
    text: str


def letter_runs(text: str) -> list[bytes]:
    """Its runs of a to z, in lower case. Looking for a word among them is far quicker than a pattern."""
    return text.encode(errors="replace").lower().translate(_ONLY_LETTERS).split()


def values_in(text: str) -> tuple[list[Value], str]:
    """Its dates, times and numbers, and the text without them."""
    return [_value(found) for found in _VALUE.finditer(text)], _VALUE.sub(" ", text)


def state(text: str) -> Value | None:
    """If the text is a status and no more."""
    word = re.sub(r"^\W+|\W+$", "", text)
    return Value(*STATES[word.lower()], word) if word.lower() in STATES else None


def listed(text: str) -> Value | None:
    """If the text is a list of names and no more."""
    text = text.strip(" .")
    items = [item.casefold() for item in _SEPARATOR.split(text)]
    is_list = len(items) > 1 and all(0 < len(item.split()) <= _LONGEST_ITEM for item in items)
    is_list = is_list and not any(item.split()[0] in ("a", "an", "see", "then", "which") for item in items)
    return Value(LIST, "\n".join(sorted(items)), text) if is_list else None


def differ(one: Value, other: Value) -> bool:
    if one.kind != other.kind or one.meaning == other.meaning:
        return False
    if one.kind == LIST:  # lists with nothing in common are of different things
        return not set(one.meaning.split("\n")).isdisjoint(other.meaning.split("\n"))
    shorter, longer = sorted((one.meaning, other.meaning), key=len)
    if one.kind == DATE:  # one may leave out its year
        return not longer.endswith(shorter)
    return not longer.startswith(shorter + ".")  # version 3.11.2 is version 3.11


def _value(found: re.Match[str]) -> Value:
    text = found[0]
    if found["date"]:
        return Value(DATE, read_date(text) or (read_date(f"{text} 2000") or text)[4:], text)
    if found["time"]:
        hour, minute = [*map(int, re.findall(r"\d+", text)), 0][:2]
        hour = hour % 12 + 12 * ("p" in text.lower()) if "m" in text.lower() else hour
        return Value(TIME, f"{hour}:{minute:02}", text)
    if found["weekday"]:
        return Value(WEEKDAY, found["weekday"].lower(), text)
    number = SPELLED.get(found["number"].lower(), found["number"])
    number = number.replace(",", "") if _THOUSANDS.fullmatch(number) else number
    unit = (found["sign"] or "").lower().strip("v") + (found["unit"] or "").lower().removesuffix("s")
    return Value(f"{NUMBER} {unit}".strip(), number, text)
