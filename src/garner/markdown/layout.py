"""Where the blocks, code and Markdown links of a text are, from pyromark's events.

Offsets are UTF-8 bytes and rows count from 0. The text is described by cuts, each starting a run of
rows that lasts until the next, so no row can be lost or given to two blocks.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate
from typing import Any, Literal

import pyromark

from garner.markdown.model import Kind

# A gap is text for which there is no event, such as link definitions. Markup has nothing to read.
Role = Kind | Literal["gap", "markup"]
Cut = tuple[int, Role, int, bool, int]  # row, role, list depth, quoted, heading level

# Wikilinks are found by pattern, since Obsidian also honours them in HTML and with `\|`.
_MARKDOWN = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES)
_LEAVES = {"HtmlBlock": Kind.HTML, "TableRow": Kind.ROW}
_LEVELS = {f"H{level}": level for level in range(1, 7)}
_INLINE = frozenset({"TableCell", "Emphasis", "Strong"})
_PARAGRAPH, _ITEM, _HEADING, _CODE = Kind.PARAGRAPH, Kind.ITEM, Kind.HEADING, Kind.CODE  # enums are slow
_PLUS, _K = b"+K"  # one byte is found many times faster than two
_CALLOUT = re.compile(rb">[ \t]*+\[![^\]\n]{1,80}\]")
_ORG_FENCE = re.compile(rb"#\+(BEGIN|END)_(?:QUERY|SRC|EXAMPLE)\b", re.IGNORECASE)
_LOGBOOK_STATE = re.compile(rb'\*(?= State "[A-Z-]++" from )')
_PREFIX = re.compile(rb"[ \t>]*+")
_RULER_CELL = rb"\|[ \t:]*+-++[ \t:]*+"
_WIDE_RULER = re.compile(rb"%s(?:%s){3,}+" % (_RULER_CELL, _RULER_CELL))  # a fixed first byte is found far faster
_BLANK_LINE = re.compile(rb"\n[ \t\r]*+\n|\Z")

MAX_MISSING_CELLS = 1_000_000
_TOO_SPARSE = f"This note's tables lack over the limit of {MAX_MISSING_CELLS:,} cells. End each with a blank line."


class Layout:
    def __init__(self, data: bytes, text: str | None = None) -> None:
        """`text` spares decoding the data, for a caller that has both."""
        self.data = data
        self.text = data.decode() if text is None else text
        self.starts = [0, *accumulate(map(len, BytesIO(data + b"\n")))]
        self.failure = ""
        source = _with_logseq_fences(data)
        self._read(source)
        if self._outlines:
            self._read(_outdented(source, self._outlines))

    def row(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def row_after_scope(self, row: int) -> int:
        """The row after the item, callout or table that starts on this one, or 0."""
        return self._row_after_container(self._scopes[row]) if row in self._scopes else 0

    def code_end(self, offset: int) -> int:
        """Where the code around this offset ends, or 0 if it isn't in code."""
        index = bisect_right(self._code, offset)
        return self._code[index] if index % 2 else 0

    def outside_code(self, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        position = 0
        while found := pattern.search(self.data, position):
            position = self.code_end(found.start())
            if not position:
                position = found.end()
                yield found

    def _read(self, source: bytes) -> None:
        self._reset()
        try:
            if _missing_cells(source) > MAX_MISSING_CELLS:
                self.failure = _TOO_SPARSE
            else:
                self._walk(self.text if source is self.data else source.decode())
        except BaseException as error:
            # A panic in the Rust parser is no `Exception`, and its class can't be imported.
            if type(error).__name__ != "PanicException":
                raise
            self._reset()
            self.failure = "The Markdown parser failed on this note's text."
        self.cuts.append((len(self.starts) - 1, "markup", 0, False, 0))

    def _reset(self) -> None:
        self.cuts: list[Cut] = [(0, "gap", 0, False, 0)]
        self.links: list[tuple[int, int, str]] = []  # start, end and destination of inline links
        self._scopes: dict[int, int] = {}  # first row of an item, callout or table -> where it ends
        self._code: list[int] = []  # starts and ends, alternating
        self._outlines: list[tuple[int, int]] = []
        self._depth = self._quotes = 0
        self._callout = -1

    def _walk(self, text: str) -> None:
        events: Iterator[tuple[Any, Any]] = _MARKDOWN.events_with_range(text)
        code, starts = self._code, self.starts
        for event, span in events:
            if "Text" in event:
                continue
            if "End" in event:
                tag = event["End"]
                if tag == "Item":
                    self._depth -= 1
                    self._cut(self._row_after_container(span["end"]), "gap")
                elif self._quotes and type(tag) is dict and "BlockQuote" in tag:
                    self._quotes -= 1
                    self._cut(self._row_after_container(span["end"]), "gap")
            elif "Start" in event:
                tag = event["Start"]
                if type(tag) is dict:
                    if "Heading" in tag:
                        self._heading(_LEVELS[tag["Heading"]["level"]], span["start"], span["end"])
                    elif link := tag.get("Link") or tag.get("Image"):
                        if link["link_type"] == "Inline":
                            self.links.append((span["start"], span["end"], link["dest_url"]))
                    elif "List" not in tag:
                        self._start_detailed(tag, span["start"], span["end"])
                elif tag == "Paragraph":
                    self._paragraph(span["start"], span["end"])
                elif tag == "Item":
                    self._depth += 1
                    start = span["start"]  # After a tab, this may be the line break before the item.
                    row = bisect_right(starts, start + (self.data[start] == 10)) - 1
                    self._cut(row, _ITEM)
                    self._scopes.setdefault(row, span["end"])
                elif tag not in _INLINE:
                    self._start_plain(tag, span["start"], span["end"])
            elif "Code" in event:
                code += (span["start"], span["end"])
            elif event == "Rule":
                self._leaf("markup", span["start"], span["end"])

    def _start_plain(self, tag: str, start: int, end: int) -> None:
        if tag == "TableHead":
            row = self.row(start)
            self._cut(row, Kind.TABLE_HEAD)
            self._cut(row + 1, "markup")
            self._cut(row + 2, "gap")
        elif tag in _LEAVES:
            self._leaf(_LEAVES[tag], start, end)

    def _start_detailed(self, tag: dict[str, Any], start: int, end: int) -> None:
        if "CodeBlock" in tag:
            self._code_block(tag["CodeBlock"] == "Indented", start, end)
        elif "BlockQuote" in tag:
            self._quote(start, end)
        elif "Table" in tag:
            self._scopes.setdefault(self.row(start), end)
        elif "FootnoteDefinition" in tag:
            self._cut(self.row(start), "gap")

    def _paragraph(self, start: int, end: int) -> None:
        row = bisect_right(self.starts, start) - 1
        latest = self.cuts[-1]
        if latest[1] is _ITEM and latest[0] >= row - 1:  # The marker may stand alone on its line.
            self._cut(latest[0], _ITEM)
        else:
            self._cut(row, _PARAGRAPH)
        if row == self._callout:
            self._cut(row + 1, _PARAGRAPH)
        self._cut(bisect_right(self.starts, end - 1), "gap")

    def _heading(self, level: int, start: int, end: int) -> None:
        first = bisect_right(self.starts, start) - 1
        last = first if end <= self.starts[first + 1] else self.row(end - 1)
        if first == last:
            self._cut(first, _HEADING, level)
        elif self._depth and self.data[self.starts[last] : end].strip() == b"-":
            # In an outline this is an empty bullet, not an underline.
            self._paragraph(start, self.starts[last])
            self._cut(last, "markup")
        else:
            self._cut(first, _HEADING, level)
            self._cut(last, "markup")
        self._cut(last + 1, "gap")

    def _code_block(self, indented: bool, start: int, end: int) -> None:
        line_start = self.starts[self.row(start)]
        if indented and not self._depth and self.data.startswith((b"\t- ", b"\t-\n"), line_start):
            self._outlines.append((line_start, end))
        self._code += (start, end)
        self._cut(self.row(start), _CODE)
        self._cut(self._row_after_container(end), "gap")

    def _quote(self, start: int, end: int) -> None:
        self._quotes += 1
        row = self.row(start + (self.data[start] == 10))
        if self.cuts[-1][:2] != (row, _ITEM):
            self._cut(row, "gap")
        if _CALLOUT.match(self.data, self.data.find(b">", start)):
            self._callout = row
            self._scopes.setdefault(row, end)

    def _leaf(self, role: Role, start: int, end: int) -> None:
        self._cut(bisect_right(self.starts, start) - 1, role)
        self._cut(bisect_right(self.starts, end - 1), "gap")

    def _row_after_container(self, end: int) -> int:
        """A container's range may take in the indentation of the line after it."""
        row = bisect_right(self.starts, end) - 1
        start = self.starts[row]
        if start == end or (end - start < 200 and _PREFIX.fullmatch(self.data, start, end)):
            return row
        return row + 1

    def _cut(self, row: int, role: Role, level: int = 0) -> None:
        cuts = self.cuts
        while cuts and cuts[-1][0] >= row:
            del cuts[-1]
        cuts.append((row, role, self._depth, self._quotes > 0, level))


def _missing_cells(data: bytes) -> int:
    """The parser fills short rows up to their table's width, so a few kilobytes can make millions of cells."""
    missing = position = 0
    while len(data) > 2000 and (ruler := _WIDE_RULER.search(data, position)):
        blank = _BLANK_LINE.search(data, ruler.end())
        assert blank
        table, position = data[ruler.start() : blank.start()], blank.start()
        width = max(found.count(b"|") for found in _WIDE_RULER.findall(table))
        missing += max(0, width * table.count(b"\n") - table.count(b"|"))
    return missing


def _with_logseq_fences(data: bytes) -> bytes:
    """Logseq's syntax respelled as Markdown of the same length, so that offsets hold."""
    if _K in data and b":LOGBOOK:" in data:
        data = _LOGBOOK_STATE.sub(b".", data)
    if _PLUS not in data or b"#+" not in data:
        return data
    source = bytearray(data)
    opener = None
    for fence in _ORG_FENCE.finditer(data):
        if fence[1].upper() == b"BEGIN":
            opener = fence
        elif opener:
            for start, end in (opener.span(), fence.span()):
                source[start:end] = b"~~~".ljust(end - start)
            opener = None
    return bytes(source)


def _outdented(data: bytes, outlines: list[tuple[int, int]]) -> bytes:
    """Logseq indents bullets by a tab under a bare heading, where Markdown would see code."""
    source = bytearray(data)
    for start, end in outlines:
        source[start:end] = b" " + data[start + 1 : end].replace(b"\n\t", b"\n ")
    return bytes(source)
