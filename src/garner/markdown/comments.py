"""Taking `%% %%` and `<!-- -->` comments out of a text."""

import re
from collections.abc import Sequence

from garner.markdown.layout import Layout
from garner.markdown.model import Problem

_PERCENT, _BANG = b"%!"  # one byte is found many times faster than two
_OPENER = re.compile(rb"%%(?<!\\%%)|<!--(?<!\\<!--)")
_IN_VALUE = re.compile(r"%%.*?(?:%%|\Z)|<!(?=--).*?(?:-->|\Z)", re.DOTALL)
_CODE_AFTER_HTML = re.compile(rb"-->[^`\n]{0,500}+`[^\n]{0,500}?(?:%%|<!--)")
_MARKER = re.compile(rb"<!--+\s*+(policy:v|src:|gbrain:facts:begin|gbrain:facts:end)")

# What is code depends on what is a comment, and the reverse, so the text is read again after each
# removal. When the readings run out, whatever looks like a comment is one.
_FEWEST_READINGS, _MOST_READINGS = 3, 200
_BYTES_TO_REREAD = 1_000_000


class Body:
    """A note's body as if its comments had never been written.

    Lines that held only a comment are gone, so that a comment can't split a paragraph.
    """

    def __init__(self, text: str, first: int) -> None:
        try:
            self.layout = Layout(data := text.encode(), text)
        except UnicodeEncodeError:
            self.layout = Layout(data := text.encode(errors="replace"))
        self.numbers: Sequence[int] = range(first, first + len(self.layout.starts) - 1)  # by row
        self.markers: list[tuple[int, str]] = []  # other tools' markers, with their line numbers
        self.problems: list[Problem] = []
        readings = min(_MOST_READINGS, _FEWEST_READINGS + _BYTES_TO_REREAD // (len(data) + 1))
        for reading in range(readings + 1):
            spans = self._find(trust_code=reading < readings)
            if not spans:
                break
            self._remove(spans)
        self.markers.sort()
        self.rows = self.layout.text.split("\n")

    def _find(self, trust_code: bool) -> list[tuple[int, int]]:
        layout, data = self.layout, self.layout.data
        spans: list[tuple[int, int]] = []
        position = 0 if (_PERCENT in data and b"%%" in data) or (_BANG in data and b"<!--" in data) else len(data)
        while opener := _OPENER.search(data, position):
            start = opener.start()
            if trust_code and (position := layout.code_end(start)):
                continue
            position = self._end_of(opener, trust_code)
            spans.append((start, position))
            if marker := _MARKER.match(data, start):
                self.markers.append((self.numbers[layout.row(start)], marker[1].decode()))
            if trust_code and self._misread_after(position):
                break
        return spans

    def _misread_after(self, end: int) -> bool:
        """Code that began in a comment isn't code, and on the line of an HTML comment none was seen."""
        return self.layout.code_end(end - 1) > end or bool(_CODE_AFTER_HTML.match(self.layout.data, end - 3))

    def _end_of(self, opener: re.Match[bytes], trust_code: bool) -> int:
        data = self.layout.data
        closer = b"%%" if opener[0] == b"%%" else b"-->"
        at = data.find(closer, opener.start() + 2)
        if at < 0:
            line = self.numbers[self.layout.row(opener.start())]
            message = f"This {opener[0].decode()} comment is never closed, so the rest of the note is hidden."
            self.problems.append(Problem(line, message))
            return len(data)
        # Mermaid's own comments start with `%%`, and don't end one that surrounds the diagram.
        while trust_code and closer == b"%%" and (end := self._closed_code_end(at)):
            if (later := data.find(closer, end)) < 0:
                break
            at = later
        return at + len(closer)

    def _closed_code_end(self, offset: int) -> int:
        end = self.layout.code_end(offset)
        return end if self.layout.data.endswith((b"```", b"~~~"), 0, end) else 0

    def _remove(self, spans: list[tuple[int, int]]) -> None:
        layout = self.layout
        pieces: list[bytes] = []
        touched: set[int] = set()
        position = 0
        for start, end in spans:
            first, last = layout.row(start), layout.row(end)
            touched.update(range(first, last + 1))
            pieces += (layout.data[position:start], b"\n" * (last - first))
            position = end
        rows = b"".join((*pieces, layout.data[position:])).split(b"\n")
        for row in touched:
            if not layout.data.startswith((b" ", b"\t"), layout.starts[row]):
                rows[row] = rows[row].lstrip(b" \t")
        kept = [row for row in range(len(rows)) if row not in touched or _still_needed(rows, row)] or [0]
        self.numbers = [self.numbers[row] for row in kept]
        self.layout = Layout(b"\n".join([rows[row] for row in kept]))


def _still_needed(rows: list[bytes], row: int) -> bool:
    """Whether a row that lost a comment has text left, or is all that ends a table."""
    if rows[row].strip(b" \t>"):
        return True
    if not 0 < row < len(rows) - 1:
        return False
    return rows[row - 1].startswith(b"|") and rows[row + 1][:1] not in (b"|", b"")


def without_comments(value: str) -> str:
    """A property's text less its comments, with as many lines as before."""
    if "%%" not in value and "<!--" not in value:
        return value
    return _IN_VALUE.sub(lambda comment: "\n" * comment[0].count("\n"), value)
