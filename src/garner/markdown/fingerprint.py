"""A block's key: what its text says, whatever its layout.

Keys are stored in people's adoption records for ever. Changing what any of these functions returns
un-vets their notes, so the patterns here are shared with nothing that may change for another reason.

Whatever a key ignores has a closed form, so it can't carry words into vetted text. Comments and
block ids have no such form, and are taken out of the text before it gets here.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from unicodedata import normalize

from garner.markdown.model import Kind

# `>5` is a comparison to its writer, even though Markdown takes it for a quote.
_QUOTE = r">(?![0-9=])"
_QUOTES = re.compile(rf"^(?:[ \t]*+{_QUOTE})++", re.MULTILINE)
_MARKERS = rf"(?:\s*+(?:{_QUOTE}|(?:[-+*]|[0-9]{{1,9}}[.)])(?!\S)))*+\s*+"
_KEYWORDS = "TODO|DOING|DONE|LATER|NOW|WAITING|WAIT|CANCELED|CANCELLED|IN-PROGRESS|STARTED"

ITEM_START = re.compile(rf"{_MARKERS}(?:(?:\[(?P<box>[^\[\]\n])\]|(?P<keyword>{_KEYWORDS}))(?!\S))?")
HEADING_START = re.compile(rf"{_MARKERS}(?:#{{1,6}}(?!\S))?")
_OTHER_START = re.compile(_MARKERS)

_CLOSED_ON = re.compile(
    "[✅❌]\ufe0f? ?[0-9]{4}-[0-9]{2}-[0-9]{2}" r"|\[(?:completion|cancelled):: ?[0-9]{4}-[0-9]{2}-[0-9]{2}\]"
)
_CLOCK = r"\[[0-9-]{10}(?: (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun))?(?: [0-9:]{4,8})?\]"
BOOKKEEPING = re.compile(
    r"^[ \t]*+(?:id:: [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|collapsed:: (?:true|false)"
    rf"|:LOGBOOK:|:END:|CLOCK: {_CLOCK}(?:--{_CLOCK} +=> +[0-9:]{{4,12}})?"
    rf'|\* State "(?:{_KEYWORDS})" from "(?:{_KEYWORDS})" {_CLOCK})[ \t]*+$',
    re.MULTILINE,
)
_CELL_BORDER = re.compile(r"\|(?<!\\\|)")

# Scripts without spaces between words, where a line may be broken anywhere: Thai, Lao, Chinese, Japanese.
_UNSPACED = "[\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]"
_BREAK_IN_UNSPACED = re.compile(f" (?:(?={_UNSPACED})|(?<={_UNSPACED} ))")
_OTHER_BYTES = bytes(set(range(256)) - {0xE0, *range(0xE3, 0xEA), 0xEF, 0xF0})

_SHORT = 40

# Copying these is faster than making new ones.
_BLOCK_HASH = blake2b(digest_size=8)
_PROPERTY_HASH = blake2b(digest_size=8, person=b"property")

_PARAGRAPH, _ITEM, _HEADING, _CODE, _HTML = Kind.PARAGRAPH, Kind.ITEM, Kind.HEADING, Kind.CODE, Kind.HTML


def block_key(kind: Kind, text: str, quoted: bool) -> str:
    """The key of a block of the body, or "" if the block has only markers and bookkeeping."""
    return _remembered_key(kind, text, quoted) if len(text) <= _SHORT else _key(kind, text, quoted)


def _key(kind: Kind, text: str, quoted: bool) -> str:
    if quoted:
        text = _QUOTES.sub("", text)
    if kind is not _CODE and ":" in text and ("::" in text or ":LOGBOOK:" in text or ":END:" in text):
        text = BOOKKEEPING.sub("", text)
    if kind is _ITEM:
        text = _item_words(text)
    elif kind is _HEADING:
        text = _heading_words(text)
    elif kind is _CODE or kind is _HTML:
        text = _after(_OTHER_START, text)
    elif kind is not _PARAGRAPH:
        text = " | ".join(cells(text))
    if not (words := _flowed(text)):
        return ""
    key = _BLOCK_HASH.copy()
    key.update(words)
    return key.hexdigest()


# Short blocks recur from note to note: a template's headings, a checklist's items.
_remembered_key = lru_cache(maxsize=2048)(_key)


def property_key(name: str, parts: Iterable[str]) -> str:
    """The key of a property. No text in the body has the same one."""
    key = _PROPERTY_HASH.copy()
    key.update(b"\n".join([_flowed(part) for part in (name, *parts)]))
    return key.hexdigest()


def cells(row: str) -> list[str]:
    """The cells of a table row, without their padding."""
    return [cell.strip() for cell in _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))]


def _item_words(text: str) -> str:
    start = ITEM_START.match(text)
    assert start
    words = text[start.end() :]
    return "[ ] " + _CLOSED_ON.sub("", words) if start.lastgroup else words


def _heading_words(text: str) -> str:
    words = _after(HEADING_START, text).rstrip()
    unclosed = words.rstrip("#")
    return unclosed if unclosed[-1:].isspace() else words


def _after(start: re.Pattern[str], text: str) -> str:
    found = start.match(text)
    return text[found.end() :] if found else text


def _flowed(text: str) -> bytes:
    # Printable text has no white space but the space, so most needs no splitting.
    text = text.strip() if "  " not in text and text.isprintable() else " ".join(text.split())
    if text.isascii():
        return text.encode()
    text = normalize("NFC", text)
    encoded = text.encode(errors="replace")
    # Looking for the scripts' lead bytes is many times faster than running the pattern.
    if encoded.translate(None, _OTHER_BYTES):
        return _BREAK_IN_UNSPACED.sub("", text).encode(errors="replace")
    return encoded
