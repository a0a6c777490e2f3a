"""Which blocks stay out of a vetted note, and how far a mark reaches."""

import re
from collections.abc import Iterator

from garner.markdown.fingerprint import cells
from garner.markdown.layout import Layout
from garner.markdown.model import Hold

# Spaces of any width, emphasis, escapes, and the `>` that starts a quote's next line.
_FILL = rb"(?:[\s>*_~=\\-]|\xc2\xa0|\xe2\x80[\x80-\x8d\xaf]|\xe3\x80\x80|&nbsp;|</?[a-z]{1,6}>)*+"
# As in `(speculation, 2026-01-01)` and `(needs confirmation from Sam)`.
_REMARK = rb"(?:(?:[,:;\d]|\xe2\x80[\x93\x94]|(?<= )(?:as of|since|from|by|with)\b)[^()\n]{0,120}?)?"
_MARK = re.compile(
    rb"(?:\(|\xef\xbc\x88)%s(?:(speculation)|needs%sconfirmation)%s%s(?:\)|\xef\xbc\x89)"
    % (_FILL, _FILL, _FILL, _REMARK),
    re.IGNORECASE,
)


def marked_rows(layout: Layout) -> Iterator[tuple[int, Hold]]:
    """The rows on which a mark outside code starts or ends."""
    if _may_be_marked(layout.data):
        for mark in layout.outside_code(_MARK):
            hold = Hold.SPECULATION if mark[1] else Hold.UNCONFIRMED
            yield layout.row(mark.start()), hold
            yield layout.row(mark.end()), hold


def hold_in_value(value: str) -> Hold | None:
    if "(" not in value and "（" not in value:
        return None
    data = value.encode(errors="replace")
    if not _may_be_marked(data):
        return None
    return next((hold for _, hold in marked_rows(Layout(b" ".join([b".", *data.split()])))), None)


def is_withdrawn(row: str) -> bool:
    """Whether a row of gbrain's facts table is private or struck through."""
    columns = cells(row)
    # A stray `|` in the claim moves the visibility to the right.
    private = any(column.strip("*_` ").casefold() == "private" for column in columns[4:])
    return private or (len(columns) > 1 and columns[1].startswith("~~"))


def _may_be_marked(data: bytes) -> bool:
    lowered = data.lower()
    return b"speculation" in lowered or b"confirmation" in lowered


def without_marks(text: str) -> str:
    """The text less its marks outside code, each with its emphasis and one space. Its lines stay as many."""
    data = text.encode()
    indented = re.sub(rb"(?m)^[ \t]+", lambda indent: b"." * len(indent[0]), data)  # or a nested item reads as code
    for mark in reversed(list(Layout(indented).outside_code(_MARK))):
        before, after = data[: mark.start()], data[mark.end() :]
        while before[-1:] and before[-1:] in b"*_=" and before[-1:] == after[:1]:
            before, after = before[:-1], after[1:]
        if before.endswith(b" ") and not after[:1].isalnum() and before.rpartition(b"\n")[2].strip():
            before = before[:-1]
        else:
            after = after.removeprefix(b" ")
        data = before + b"".join(re.findall(rb"[\r\n]", mark[0])) + after
    return data.decode()
