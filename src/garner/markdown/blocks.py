"""The blocks of a note's body."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from garner.markdown.comments import Body
from garner.markdown.fingerprint import ITEM_START, block_key
from garner.markdown.holds import is_withdrawn, marked_rows
from garner.markdown.inline import find_links, find_tags
from garner.markdown.model import Block, Hold, Kind, Link, Task
from garner.markdown.sections import Heading, close_sections

_BLOCK_ID = re.compile(r"\^(?<!\S\^)[A-Za-z0-9-]++\s*+\Z")
_DEFINITION = re.compile(r"[ \t>]*+\[[^\[\]]++\]:")
_LEAD_IN = re.compile(r"[:：][\s*_]*(?:\([^()]*\)[\s*_]*)?\Z")
_FINISHED = frozenset({"x", "X", "-", "DONE", "CANCELED", "CANCELLED"})
_BLANK = " \t>"
_ITEM, _HEADING, _CODE = Kind.ITEM, Kind.HEADING, Kind.CODE


def read_blocks(body: Body, from_row: int, last_line: int) -> tuple[list[Block], list[Heading]]:
    blocks, headings = _plain_blocks(body, from_row)
    close_sections(headings, last_line)
    if blocks:
        firsts = [block.first for block in blocks]
        _add_links_and_tags(blocks, firsts, body)
        _add_holds(blocks, firsts, body, headings)
        if body.markers:
            _withdraw_facts(blocks, body.markers)
    return blocks, headings


def without_block_id(text: str) -> str:
    """An id can spell anything and isn't part of the key, so it can't be part of the text."""
    found = _BLOCK_ID.search(text)
    if not found:
        return text
    before = text[: found.start()].rstrip()
    head, _, last = before.rpartition("\n")
    return before if last.strip(_BLANK) else head.rstrip()


def _plain_blocks(body: Body, from_row: int) -> tuple[list[Block], list[Heading]]:
    rows, numbers = body.rows, body.numbers
    blocks: list[Block] = []
    headings: list[Heading] = []
    for kind, start, stop, depth, quoted, level in _runs(body, from_row):
        first = numbers[start]
        if stop - start == 1:
            text = rows[start]
        elif numbers[stop - 1] - first == stop - 1 - start:
            text = "\n".join(rows[start:stop])
        else:
            text = _with_comment_lines(body, start, stop)
        if "^" in text and kind is not _CODE:
            text = without_block_id(text)
        if kind is _HEADING:
            headings.append(Heading(text, level, depth + quoted, first))
        if key := block_key(kind, text, quoted):
            task = _task(text) if kind is _ITEM else None
            last = first if stop - start == 1 else first + text.count("\n")
            blocks.append(Block(kind, text, first, last, key, level or depth, quoted, None, (), (), task))
    return blocks, headings


def _runs(body: Body, from_row: int) -> Iterator[tuple[Kind, int, int, int, bool, int]]:
    """The rows between the layout's cuts, without blank ones at either end."""
    rows = body.rows
    for (start, role, depth, quoted, level), following in pairwise(body.layout.cuts):
        stop = following[0]
        if role == "gap" and stop - start == 1 and not rows[start]:  # the usual line between two blocks
            continue
        if start < from_row:
            start = from_row
        while start < stop and not rows[stop - 1].strip(_BLANK):
            stop -= 1
        if start >= stop or role == "markup":
            continue
        if role == "gap":
            for first, after in _paragraphs(rows, start, stop):
                yield Kind.PARAGRAPH, first, after, depth, quoted, 0
        else:
            yield role, start, stop, depth, quoted, level


def _paragraphs(rows: list[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Splits text for which the parser has no events at blank lines and link definitions."""
    for row in range(start, stop):
        blank = not rows[row].strip(_BLANK)
        if blank or _DEFINITION.match(rows[row]):
            if start < row:
                yield start, row
            start = row + blank
    if start < stop:
        yield start, stop


def _with_comment_lines(body: Body, start: int, stop: int) -> str:
    """The rows, with an empty line wherever the file has a line of comment."""
    first = body.numbers[start]
    lines = [""] * (body.numbers[stop - 1] - first + 1)
    for row in range(start, stop):
        lines[body.numbers[row] - first] = body.rows[row]
    return "\n".join(lines)


def _task(text: str) -> Task | None:
    start = ITEM_START.match(text)
    if not start or not start.lastgroup:
        return Task("TODO", False) if start and text.startswith("TODO: ", start.end()) else None
    status = start[start.lastgroup]
    return Task(status, status in _FINISHED)


def _add_links_and_tags(blocks: list[Block], firsts: list[int], body: Body) -> None:
    links: defaultdict[int, list[Link]] = defaultdict(list)
    tags: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for _, _, link in find_links(body.layout, body.numbers):
        index = bisect_right(firsts, link.line) - 1
        if index >= 0 and link.line <= blocks[index].last:
            links[index].append(link)
    for row, tag in find_tags(body.layout):
        index = bisect_right(firsts, body.numbers[row]) - 1
        if index >= 0 and body.numbers[row] <= blocks[index].last:
            tags[index][tag] = None
    for index, found in links.items():
        blocks[index] = replace(blocks[index], links=tuple(found))
    for index, names in tags.items():
        blocks[index] = replace(blocks[index], tags=tuple(names))


def _add_holds(blocks: list[Block], firsts: list[int], body: Body, headings: list[Heading]) -> None:
    marks: dict[int, Hold] = {}
    for row, hold in marked_rows(body.layout):
        index = bisect_right(firsts, body.numbers[row]) - 1
        if index >= 0 and body.numbers[row] <= blocks[index].last:
            marks.setdefault(index, hold)
    if not marks:
        return
    sections = {heading.first: heading.last for heading in headings}
    inherited, until = None, 0
    for index, block in enumerate(blocks):
        own = marks.get(index)
        if own or block.first <= until:
            blocks[index] = replace(block, hold=own or inherited)
        if (
            own
            and (reach := max(_scope_end(body, block), _list_end(blocks, index), sections.get(block.first, 0))) > until
        ):
            inherited, until = own, reach


def _scope_end(body: Body, block: Block) -> int:
    """The last line of the item, callout or table that this block opens, or 0."""
    after = body.layout.row_after_scope(bisect_left(body.numbers, block.first))
    return body.numbers[after - 1] if after else 0


def _list_end(blocks: list[Block], index: int) -> int:
    """The last line of the list that this paragraph leads into with a colon, or 0."""
    lead, last = blocks[index], 0
    if lead.kind is Kind.PARAGRAPH and _LEAD_IN.search(lead.text[-60:]):
        for following in range(index + 1, len(blocks)):
            if blocks[following].kind is _HEADING or blocks[following].depth <= lead.depth:
                break
            last = blocks[following].last
    return last


def _withdraw_facts(blocks: list[Block], markers: list[tuple[int, str]]) -> None:
    fences = [(line, marker) for line, marker in markers if marker.startswith("gbrain:facts:")]
    lines = [line for line, _ in fences]
    for index, block in enumerate(blocks):
        # Any kind of block counts: a stray blank line turns the rows after it into a paragraph.
        for line, row in enumerate(block.text.split("\n"), block.first):
            before = bisect_left(lines, line)
            if before and fences[before - 1][1].endswith("begin") and is_withdrawn(row.lstrip(_BLANK)):
                blocks[index] = replace(block, hold=Hold.WITHDRAWN)
