"""Recognising the copies that sync services make when two machines edit one note."""

import re
from itertools import pairwise

from garner.markdown.model import Kind, Note

_NAMED = (
    r"\.sync-conflict-\d{8}-\d{6}(-\w+)?"  # Syncthing
    r"| \([^()/]*(conflicted copy|case conflict|in Konflikt stehende Kopie|copie en conflit|copia en conflicto)"
    r"(?:[^()/]|\([^()/]*\))*\)"  # Dropbox, Nextcloud, Obsidian Sync
)
# iCloud's and OneDrive's names look honest, so they count only beside an original with much the same text.
_SUSPICIOUS = [
    re.compile(pattern + r"(?=\.\w+$)")
    for pattern in (
        r"(?<=[^/]) [2-9]",
        r"(?<=[^/])-(DESKTOP|LAPTOP|PC)-[A-Z0-9]+(-\d)?",
        r"(?<=[^/])-[^/-]*(MacBook|iMac|Mac mini)[^/]*",
        r"(?<=[^/])-[A-Z][A-Z0-9-]{2,14}",
    )
]
_SIMILAR = 0.6
_WORDS = r"[\u3040-\u9fff]|\w+"


def is_named_conflict(path: str) -> bool:
    return ("(" in path or "sync-conflict" in path.lower()) and re.search(_NAMED, path, re.IGNORECASE) is not None


def suspected_original(path: str) -> str | None:
    start = path.rfind("/") + 1
    for pattern in _SUSPICIOUS:
        if match := pattern.search(path, start):
            return path[: match.start()] + path[match.end() :]
    return None


def is_much_the_same(copy: Note, original: Note) -> bool:
    ours, theirs = _word_pairs(copy), _word_pairs(original)
    return bool(ours and theirs) and len(ours & theirs) >= _SIMILAR * max(len(ours), len(theirs))


def _word_pairs(note: Note) -> set[tuple[str, str]]:
    # Headings and properties are left out, since notes from one template share them.
    body = " ".join(block.text for block in note.blocks if block.kind not in (Kind.HEADING, Kind.PROPERTY))
    words = ["", *re.findall(_WORDS, body.casefold())]
    return set(pairwise(words))
