"""Passages: runs of a note's blocks, small enough to quote and to embed."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b

from msgspec import Struct

from garner.markdown.model import Block, Kind

PACKED_CHARS = 320  # short blocks are joined up to this size
LONGEST_CHARS = 640  # a longer block is cut into pieces
HEADING_CHARS = 200  # of each heading, as it is repeated in every passage below it
HEADING_SEPARATOR = " > "

_WIDEST_GAP = 3  # lines between two blocks of one passage
_CUT_POINTS = ("\n", ". ", "? ", "! ", "。", "; ", ", ", "，", " ")  # the best first
_PROPERTY, _HEADING, _ROW, _TABLE_HEAD = Kind.PROPERTY, Kind.HEADING, Kind.ROW, Kind.TABLE_HEAD  # enums are slow
_VECTOR_HASH = blake2b(digest_size=12)  # copying it is faster than making a new one
_HEADING_MARKS = re.compile(r"^[\s>]*(?:[-*+] +)?#{1,6}(?:\s+|$)|\s+#+\s*$|\n[\s>]*[=-]+\s*$")

# Properties that instruct a tool and say nothing about the note's subject.
_MACHINERY = frozenset({
    "banner", "collapsed", "cssclass", "cssclasses", "draft", "icon", "layout",
    "permalink", "publish", "type", "uid", "uuid", "visibility",
})  # fmt: skip


class Passage(Struct, frozen=True, array_like=True, gc=False):
    first: int
    last: int
    heading: str  # the headings above it, and the head of its table if the text lacks that
    text: str  # its line n is line `first + n` of the file, or a part of that line
    vector_key: bytes  # a digest of all that its vector depends on


def split(blocks: Sequence[Block], title: str, withheld: Sequence[int]) -> list[Passage]:
    """Cut one tier's blocks into passages, none of which spans a withheld line.

    There is always at least one, so that an empty note can be found by its title.
    """
    passages = []
    for heading, run in _runs(blocks, withheld):
        line, text = run[0].first, run[0].text if len(run) == 1 else _joined(run)
        if len(text) <= LONGEST_CHARS and text[:1].strip() and text[-1] != "\n":  # most need no cutting or trimming
            passages.append(_passage(title, heading, line, text))
        else:
            passages += [_passage(title, heading, first, piece) for first, piece in _pieces(line, text)]
    return passages or [_passage(title, "", 1, "")]


def _passage(title: str, heading: str, first: int, text: str) -> Passage:
    key = _VECTOR_HASH.copy()
    key.update(f"{title}\0{heading}\0{text}".encode(errors="replace"))
    return Passage(first, first + text.count("\n"), heading, text, key.digest())


def _runs(blocks: Sequence[Block], withheld: Sequence[int]) -> Iterator[tuple[str, list[Block]]]:
    """Groups of adjacent blocks, each with its heading."""
    outline: list[tuple[int, str]] = []
    run: list[Block] = []
    section = heading = table_head = ""
    size = 0
    for position, block in enumerate(blocks):
        kind = block.kind
        skipped = kind is _PROPERTY and (block.name in _MACHINERY or block.text.endswith(":"))
        if run and (skipped or size + len(block.text) > PACKED_CHARS or _apart(run[-1], block, withheld)):
            yield heading, run
            run, size = [], 0
        if kind is _HEADING:
            while outline and outline[-1][0] >= block.depth:
                outline.pop()
            outline.append((block.depth, _heading_label(block.text[: 2 * HEADING_CHARS])))
            section = HEADING_SEPARATOR.join([label for _, label in outline if label])
            skipped = len(block.text) <= HEADING_CHARS and _has_body(blocks, position)
        if kind is not _ROW:
            table_head = _label(block.text.partition("\n")[0]) if kind is _TABLE_HEAD else ""
        if skipped:
            continue
        if not run:
            in_table = kind is _ROW and table_head
            heading = HEADING_SEPARATOR.join(filter(None, (section, table_head))) if in_table else section
        run.append(block)
        size += len(block.text)
    if run:
        yield heading, run


def _apart(previous: Block, block: Block, withheld: Sequence[int]) -> bool:
    if block.kind is _HEADING or block.first - previous.last > _WIDEST_GAP:
        return True
    if (previous.kind is _PROPERTY) != (block.kind is _PROPERTY):
        return True
    return bool(withheld) and bisect_right(withheld, previous.last) != bisect_right(withheld, block.first)


def _has_body(blocks: Sequence[Block], position: int) -> bool:
    """Whether a later passage carries this heading. If none does, it needs its own to be found."""
    if position + 1 == len(blocks):
        return False
    following = blocks[position + 1]
    return following.kind is not _HEADING or following.depth > blocks[position].depth


@lru_cache(maxsize=1024)  # notes made from a template share their headings
def _heading_label(text: str) -> str:
    return _label(_HEADING_MARKS.sub("", text))


def _label(text: str) -> str:
    return " ".join(text.split())[:HEADING_CHARS]


def _joined(run: list[Block]) -> str:
    text, line = "", run[0].first
    for block in run:
        text += "\n" * (block.first - line) + block.text
        line = max(line, block.first) + block.text.count("\n")
    return text


def _pieces(line: int, text: str) -> Iterator[tuple[int, str]]:
    """The text in pieces of about equal size, each with the number of its first line."""
    start = 0
    while start < len(text):
        end = _cut(text, start)
        piece = text[start:end]
        if piece.strip():
            body = piece.lstrip("\n")
            yield line + len(piece) - len(body), body.rstrip("\n")
        line += piece.count("\n")
        start = end


def _cut(text: str, start: int) -> int:
    left = len(text) - start
    if left <= LONGEST_CHARS:
        return len(text)
    end = start + min(LONGEST_CHARS, left * 2 // 3)
    for point in _CUT_POINTS:
        if (found := text.rfind(point, (start + end) // 2, end)) >= 0:
            return found + len(point)
    return end
