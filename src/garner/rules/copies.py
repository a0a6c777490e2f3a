"""The names that sync services give the losing side when two machines edit one file."""

import re
from functools import cache

_PHRASES = (
    "conflicted copy", "in Konflikt stehende Kopie", "copie en conflit", "copia en conflicto", "copia in conflitto",
    "cópia em conflito", "競合コピー", "冲突副本", "case conflict", "selective sync conflict",
)  # fmt: skip
_INSIDE = r"(?:[^()/]|\([^()/]*\))*"  # a device's name may hold brackets of its own
_NAMED = (
    r"\.sync-conflict-\d{8}-\d{6}(-\w+)?"  # Syncthing
    r"|_conflict-\d{8}-\d{6}"  # older Nextcloud and ownCloud
    rf"| \({_INSIDE}({'|'.join(_PHRASES)}){_INSIDE}\)"  # Dropbox, Nextcloud, Obsidian Sync
)
# iCloud's and OneDrive's names look honest, so they count only beside an original with much the same text.
_SUSPICIOUS = (
    r" [2-9]",
    r"-(DESKTOP|LAPTOP|PC)-[A-Z0-9]+(-\d)?",
    r"-(?:[^/-]+-(?=MacBook|iMac|Mac-mini))?[^/-]*(MacBook|iMac|Mac[ -]mini)[^/]*",
    r"-[A-Z][A-Z0-9-]{2,14}",
)


def is_named_conflict(path: str) -> bool:
    return ("(" in path or "conflict-" in path.lower()) and re.search(_NAMED, path, re.IGNORECASE) is not None


def is_dated_conflict(path: str) -> bool:
    """Whether the name leaves no doubt of two versions of one file. A `case conflict` is of two files."""
    name = path.rpartition("/")[2]
    return any(re.search(r"\d{4}-?\d\d-?\d\d", mark[0]) for mark in re.finditer(_NAMED, name, re.IGNORECASE))


def original_of(path: str) -> str | None:
    """The file that this one is named as a copy of, or may be."""
    if is_named_conflict(path):
        return re.sub(_NAMED, "", path, flags=re.IGNORECASE)
    start = path.rfind("/") + 1
    for pattern in _suspicious():
        if match := pattern.search(path, start):
            return path[: match.start()] + path[match.end() :]
    return None


@cache
def _suspicious() -> list[re.Pattern[str]]:
    return [re.compile(rf"(?<=[^/]){pattern}(?=\.\w+$)") for pattern in _SUSPICIOUS]
