"""Checks as a note holds them: in comments, which no fingerprint covers, so adding one un-vets nothing."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from garner.markdown.frontmatter import read_frontmatter
from garner.markdown.layout import Layout
from garner.markdown.lines import clean
from garner.markdown.model import Kind, Note
from garner.upkeep.checks.language import MAX_LENGTH, Check

HINT = re.compile(rb"(?i)check(?: on [\w.-]{1,253})? ?:")

_OPENER = re.compile(rb"(?<!\\)(?:%%|<!--)")
_CHECK = re.compile(r"[\s>]*+check(?: on ([\w.-]{1,253}))? ?:(.*)", re.IGNORECASE)


class Written(Struct, frozen=True, array_like=True):
    check: Check
    line: int
    about: tuple[int, int] | None  # the lines of its block; None if it is about the whole note


def written_in(text: str, note: Note) -> Iterator[Written]:
    """A comment in a block or right below it is about that block. One that stands alone is about the note."""
    blocks = [block for block in note.blocks if block.kind is not Kind.PROPERTY]
    starts, reach = [block.first for block in blocks], 0
    for first, lines in _comments(clean(text)):
        block = blocks[place - 1] if (place := bisect_right(starts, first)) else None
        about = (block.first, block.last) if block and first <= max(block.last, reach) + 1 else None
        reach = first + len(lines) - 1 if about else 0
        for number, line in enumerate(lines, first):
            if found := _CHECK.match(line):
                yield Written(Check(found[2].strip()[: MAX_LENGTH + 1], found[1] or ""), number, about)


def _comments(text: str) -> Iterator[tuple[int, list[str]]]:
    front = read_frontmatter(text)
    layout, end = Layout(text[front.end :].encode(errors="replace")), 0
    for opener in layout.outside_code(_OPENER):
        if opener.start() >= end:
            closer = b"%%" if opener[0] == b"%%" else b"-->"
            if (close := layout.data.find(closer, opener.end())) < 0:
                return
            end = close + len(closer)
            yield front.closing + 1 + layout.row(opener.start()), layout.data[opener.end() : close].decode().split("\n")
