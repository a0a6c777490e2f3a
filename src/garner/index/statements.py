"""A passage cut into the stretches that could be quoted as an answer."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

_MOST_SENTENCES = 3
_CODE_DEPTH = 1000  # code belongs to whatever comes before it

_ITEM = r"(?:[-*+]|\d{1,9}[.)]) "
_OPENS_ENTRY = re.compile(rf"[ \t>]*(?:{_ITEM}|\||#+ |[*_]*\w[\w -]{{0,30}}[*_]*::?[*_]*(?: |$))")
_INDENT = re.compile(rf"([ \t>]*)({_ITEM})?")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)*_]*\s+(?=[^a-z])|[。！？]")
_ABBREVIATION = re.compile(r"(?:\b(?:[A-Za-z]|Dr|Mr|Mrs|Ms|Prof|St|No|vs|etc|approx)|^[\s>]*\d+)$")
_FENCE = re.compile(r"[\s>-]*(?:```|~~~)[^`]*$")
_LINK_DEFINITION = re.compile(r"\s*\[[^^\]][^\]]*\]: \S+\s*$")
_TABLE_RULE = re.compile(r"[\s>|:-]*-[\s|:-]*")


class Statement(Struct, frozen=True, gc=False):
    start: int  # offsets in the passage
    end: int
    sentences: list[str]
    lead_in: str  # the table head, parent items or introducing line that it is read under
    entry_end: int  # where its entry ends, with all that the entry introduces
    is_code: bool


class _Entry(Struct, gc=False):
    """A paragraph, list item, property, table row or line of code."""

    start: int
    end: int
    depth: int
    stands_alone: bool  # one line that is not made of sentences


def statements(text: str) -> Iterator[Statement]:
    """Runs of sentences within one entry. Two list items or two rows never make one statement."""
    entries = _entries(text)
    parents: list[_Entry] = []
    for position, entry in enumerate(entries):
        parents = [parent for parent in parents if parent.depth < entry.depth]
        lead_in = "\n".join(text[parent.start : parent.end] for parent in parents)
        entry_end = _end_with_children(entries, position)
        is_code = entry.depth == _CODE_DEPTH
        bounds = _sentence_bounds(text, entry)
        sentences = [text[start:end] for start, end in pairwise(bounds)]
        for first in range(len(sentences)):
            for last in range(first + 1, min(first + _MOST_SENTENCES, len(sentences)) + 1):
                yield Statement(bounds[first], bounds[last], sentences[first:last], lead_in, entry_end, is_code)
        parents.append(entry)


def prose_sentences(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of each single sentence outside code."""
    for entry in _entries(text):
        if entry.depth != _CODE_DEPTH:
            yield from pairwise(_sentence_bounds(text, entry))


def _entries(text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    in_code = False
    for line in re.finditer(r"^.*[^\s>].*$", text, re.MULTILINE):
        is_fence = bool(_FENCE.match(line[0]))
        in_code ^= is_fence
        if in_code or is_fence:
            entries.append(_Entry(line.start(), line.end(), _CODE_DEPTH, stands_alone=True))
        elif _TABLE_RULE.fullmatch(line[0]):
            if entries and "|" in line[0]:
                entries[-1].depth = 0  # a table's head introduces its rows
        elif not _LINK_DEFINITION.match(line[0]):
            _add_line(entries, line)
    return entries


def _add_line(entries: list[_Entry], line: re.Match[str]) -> None:
    is_row = line[0].lstrip(" >").startswith("|") or " | " in line[0]
    may_continue = entries and entries[-1].end + 1 == line.start() and not entries[-1].stands_alone
    if may_continue and not (is_row or _OPENS_ENTRY.match(line[0])):
        entries[-1].end = line.end()
    else:
        entries.append(_Entry(line.start(), line.end(), _depth(line[0], is_row), stands_alone=is_row))


def _depth(line: str, is_row: bool) -> int:
    indent = _INDENT.match(line)
    assert indent
    return len(indent[1].expandtabs(4)) + (is_row or bool(indent[2]))


def _end_with_children(entries: list[_Entry], position: int) -> int:
    end = entries[position].end
    for entry in entries[position + 1 :]:
        if entry.depth <= entries[position].depth:
            break
        end = entry.end
    return end


def _sentence_bounds(text: str, entry: _Entry) -> list[int]:
    ends = [] if entry.stands_alone else _SENTENCE_END.finditer(text, entry.start, entry.end)
    inner = [end.end() for end in ends if not _ABBREVIATION.search(text[entry.start : end.start()][-12:])]
    return list(dict.fromkeys([entry.start, *inner, entry.end]))
