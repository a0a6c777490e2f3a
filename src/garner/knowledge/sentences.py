"""The sentences of a passage that are prose, with their true lines."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from garner.index.prose import plain
from garner.index.statements import prose_sentences
from garner.knowledge.conventions.source import without_org_code
from garner.knowledge.conventions.values import LINK

_LONGEST = 400
_LEAST_OWN_WORDS = 2  # outside its links, so that `Met with [[Ada]]` is a sentence and `- [[Ada]]` is not
_LEAST_WORDS = 3
_REMEMBERED = 16_384  # a passage is read for each thing that it names
_LONG_FRAGMENT = 5  # words, which make a sentence even without a full stop
_LEAST_LETTERS = 0.6  # as a share of what a reader sees

_MARKER = re.compile(r"[\s>]*+(?:(?:[-*+]|\d{1,9}[.)])\s++)?(?:\[!\w+\](?:.*\n[\s>]*+|[+-]?\s*+)|\[\^\w++\]: )?")
_DESCRIPTION = re.compile(r"""(?:summary|description)::? ++["']?""", re.IGNORECASE)
# A heading, a table row, a field, a property, markup, or a template's placeholder.
_NOT_PROSE = re.compile(r"\A(?:#{1,6} |\||[\w.*/ -]{1,40}::|[a-z][\w -]{0,30}:\s|</?\w|;;|:\w+:)|\{\{|<%|#\+")
_NOT_WORDS = re.compile(
    rf"\[[^\[\]]*+\]\({LINK}\)|!?{LINK}"
    r"|(?<!\S)#\S++|`[^`]*+`|\w++://\S++|\(\([0-9a-f-]{36}\)\)|\[.\] |\b(?:and|or)\b"
)
_SIGNPOST = re.compile(r"\W*+(?:see|also see|related|back to|go to|up|next|previous|read more|more|links?)\b", re.I)
_SIGNPOST_WORDS = 4
_ASIDE = re.compile(r"\([^()]*+\)")
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_][\w'’-]*+")


class Sentence(Struct, frozen=True, gc=False):
    text: str  # as in the source, less a list marker
    first: int
    last: int
    start: int = 0  # its offset in the passage

    @property
    def lines(self) -> range:
        return range(self.first, self.last + 1)


@lru_cache(_REMEMBERED)
def split(passage: str, first_line: int) -> tuple[Sentence, ...]:
    return tuple(_split(passage, first_line))


def _split(passage: str, first_line: int) -> Iterator[Sentence]:
    for opening, end in prose_sentences(without_org_code(passage)):
        start = _after(_MARKER, passage, opening, end)
        body = _after(_DESCRIPTION, passage, start, end)
        if text := passage[body:end].rstrip():
            first = first_line + passage.count("\n", 0, body)
            yield Sentence(text.rstrip("\"'") if body > start else text, first, first + text.count("\n"), body)


def is_markup(text: str) -> bool:
    return bool(_NOT_PROSE.search(text))


@lru_cache(_REMEMBERED)
def is_prose(text: str) -> bool:
    """Whether it says something, where a list of links or a signpost only leads somewhere."""
    if is_markup(text):
        return False
    own, seen = len(_WORD.findall(_NOT_WORDS.sub(" ", text))), plain(text)
    if own < (_SIGNPOST_WORDS if _SIGNPOST.match(text) else _LEAST_OWN_WORDS):
        return False
    words = _WORD.findall(seen) if len(seen) <= _LONGEST else []
    return len(words) >= _LEAST_WORDS and sum(map(len, words)) + len(words) >= _LEAST_LETTERS * len(seen)


@lru_cache(_REMEMBERED)
def is_whole(text: str) -> bool:
    """Whether it reads as a sentence by itself, where a label or an entry in a list does not."""
    seen = _ASIDE.sub("", plain(text)).rstrip("\"'”’_ ")
    words = len(_WORD.findall(seen))
    return words >= _LONG_FRAGMENT or (seen.endswith(tuple(".!?。！？")) and words >= _LEAST_WORDS)


def _after(pattern: re.Pattern[str], text: str, position: int, end: int) -> int:
    found = pattern.match(text, position, end)
    return found.end() if found else position
