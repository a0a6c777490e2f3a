"""Adding text to the end of a note, so that it stays under its heading and hides nothing."""

import re
from collections.abc import Iterator

from garner.markdown.layout import Layout
from garner.markdown.lines import BOM, line_end
from garner.markdown.model import Kind, Note

# Each match ends where a backslash takes the meaning away.
_IN_CONTAINERS = rb"^(?:[ \t>]|(?:[-+*]|[0-9]{1,9}[.)])[ \t])*+"
_STRUCTURE = re.compile(
    rb"%s(?=#{1,6}(?:[ \t]|$)|\[[^\[\]]++\]:|```|~~~)" % _IN_CONTAINERS  # headings, link definitions and fences
    + rb"|^[ \t>]*+(?=(?:=++|-++|\.\.\.)[ \t]*$)"  # underlines, and the ends of frontmatter
    + rb"|(?<!\\)(?:\\\\)*+(?=<(?!https?://[^\s<>]*+>)[A-Za-z/!?])"  # HTML and its comments
    + rb"|(?<=%)(?=%)",
    re.MULTILINE,
)
_MATH_FENCE = "$$"
_OPENING_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def harmless_forms(text: str) -> Iterator[str]:
    """The text with its structure escaped: first sparing its code, then with that escaped too."""
    data = (text.replace(_MATH_FENCE, r"\$\$") if text.count(_MATH_FENCE) % 2 else text).encode()
    layout = Layout(data)
    yield _STRUCTURE.sub(lambda found: found[0] + b"\\" * (not layout.code_end(found.end())), data).decode()
    yield _STRUCTURE.sub(lambda found: found[0] + b"\\", data).decode()


def closers(note: Note) -> Iterator[str]:
    """Lines that may end what the note leaves open, beginning with none."""
    yield ""
    yield from ("-->", "%%") if note.problems else ()
    if note.blocks and note.blocks[-1].kind is Kind.CODE and (fence := _OPENING_FENCE.match(note.blocks[-1].text)):
        yield fence[1]


def extended(text: str, closer: str, addition: str) -> str:
    """With a blank line between them, and in the note's own line ends."""
    end = line_end(text)
    if text.lstrip(BOM):
        text += ("" if text.endswith(("\n", "\r")) else end) + (closer and closer + end)
        text += "" if text.endswith(end * 2) else end
    return text + addition.replace("\n", end)
