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
    after, end = bytearray(), len(data)  # what follows `end`, backwards
    for mark in reversed(list(Layout(indented).outside_code(_MARK))):
        after += data[mark.end() : end][::-1]
        end = mark.start()
        while end and after and data[end - 1] == after[-1] and after[-1] in b"*_=":
            end -= 1
            after.pop()
        if data.endswith(b" ", 0, end) and not after[-1:].isalnum() and _follows_text(data, end):
            end -= 1
        elif after.endswith(b" "):
            after.pop()
        after += b"".join(re.findall(rb"[\r\n]", mark[0]))[::-1]
    return (data[:end] + after[::-1]).decode()


def _follows_text(data: bytes, offset: int) -> bool:
    while offset and data[offset - 1] in b" \t":
        offset -= 1
    return offset > 0 and data[offset - 1] not in b"\r\n"
