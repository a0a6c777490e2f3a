"""Dates as people write them in file names and properties."""

import re
from datetime import date

from garner.rules.wording import MONTHS

_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 4, len(name))}

_YEAR = re.compile(r"\d{4}")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})([-_./ ])(\d\d?)\2(\d\d?)(?!\d)")
_CJK = re.compile(r"(?<!\d)(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]?(?!\d)")
_COMPACT = re.compile(r"(?<![^\W_])((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?Z?)?(?![^\W_])")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-./])(\d\d?)\2(\d{4})(?!\d)")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_SPELLED = (
    re.compile(rf"\b{_MONTH}[-. ]+{_DAY}[-, ]+(?P<year>\d{{4}})(?!\d)", re.IGNORECASE | re.ASCII),
    re.compile(rf"\b{_DAY}[-. ]+(?:of )?{_MONTH}[-., ]+(?P<year>\d{{4}})(?!\d)", re.IGNORECASE | re.ASCII),
    re.compile(rf"\b(?P<year>\d{{4}})[- ]{_MONTH}[- ]{_DAY}(?!\d)", re.IGNORECASE | re.ASCII),
)
_LEAD_IN = re.compile(r"""[\s\["']*+(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+[.,]?\s++)?""", re.IGNORECASE)
_DATED_FOLDERS = re.compile(r"(?:^|/)(\d{4})/(\d\d)[/-](\d\d)(?:\.\w+)?$")


def date_in_name(path: str) -> str | None:
    """The date in a file's name, or that its folders spell, as in `2027/01/02.md`."""
    if not _YEAR.search(path):
        return None
    name = path.rpartition("/")[2]
    if found := next((iso for _, iso in _dates(name) if iso), None):
        return found
    folders = _DATED_FOLDERS.search(path)
    return _iso(*folders.groups()) if folders else None


def read_date(value: str) -> str | None:
    """The date with which a value starts. None if it is impossible or could be read in two ways."""
    value = value[:200]
    if value.lstrip().startswith("[["):
        value = value.partition("|")[0].rpartition("/")[2] if _links_to_folder(value) else value
    value = _LEAD_IN.sub("", value, count=1)
    return next((iso for start, iso in _dates(value) if start == 0), None)


def dates_in(text: str) -> list[str]:
    return [iso for _, iso in _dates(text) if iso] if _YEAR.search(text) else []


def _links_to_folder(link: str) -> bool:
    return "/" in link and not link.lstrip("[ ")[:1].isdigit()


def _dates(text: str) -> list[tuple[int, str | None]]:
    """All that has the shape of a date, in order: its offset, and the date if it is one."""
    found = [(match.start(), _iso(match[1], match[3], match[4])) for match in _YEAR_FIRST.finditer(text)]
    for pattern in (_COMPACT, _CJK):
        found += [(match.start(), _iso(*match.groups())) for match in pattern.finditer(text)]
    found += [(match.start(), _either_way(match)) for match in _YEAR_LAST.finditer(text)]
    for pattern in _SPELLED:
        for match in pattern.finditer(text):
            found.append((match.start(), _iso(match["year"], _MONTH_NUMBERS[match["month"].lower()], match["day"])))
    return sorted(found, key=lambda dated: dated[0])


def _either_way(match: re.Match[str]) -> str | None:
    readings = {_iso(match[4], match[1], match[3]), _iso(match[4], match[3], match[1])} - {None}
    return readings.pop() if len(readings) == 1 else None


def _iso(year: str, month: str | int, day: str) -> str | None:
    try:
        return date(int(year), int(month), int(day)).isoformat() if int(year) >= 1000 else None
    except ValueError:
        return None
