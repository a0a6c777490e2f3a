"""What parsing a note gives. The index stores these, so they are compact and hold no policy."""

from bisect import bisect_left
from enum import StrEnum
from unicodedata import normalize

from msgspec import Struct


class Kind(StrEnum):
    PROPERTY = "property"
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    CODE = "code"
    TABLE_HEAD = "table-head"
    ROW = "row"
    HTML = "html"


class Hold(StrEnum):
    """Why a block stays out even when its note is vetted."""

    SPECULATION = "marked (speculation)"
    UNCONFIRMED = "marked (needs confirmation)"
    WITHDRAWN = "a private or forgotten row of a facts table"
    WRONG = "found wrong, on a card that you approved"


class Link(Struct, frozen=True, array_like=True, gc=False):
    """A link to something in the vault. URLs are not links."""

    target: str  # decoded and in NFC, without the anchor; empty for a link within the note
    line: int
    anchor: str = ""
    label: str = ""
    embed: bool = False
    wiki: bool = True


class Task(Struct, frozen=True, array_like=True, gc=False):
    status: str  # the character in the box, or Logseq's keyword
    done: bool


class Block(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The unit of vetting: a property, heading, paragraph, list item without its children, or table row.

    Blocks are in file order and share no line, except properties written on one line as JSON or in braces.
    """

    kind: Kind
    text: str  # its source lines, less comments, joined by LF: line `first + n` is `text.split("\n")[n]`
    first: int
    last: int
    key: str  # the fingerprint, which survives reflowing and ticking
    depth: int = 0  # a heading's level, or how many lists it is inside
    quoted: bool = False  # inside a quote or callout
    hold: Hold | None = None
    links: tuple[Link, ...] = ()
    tags: tuple[str, ...] = ()  # case-folded, without the `#`
    task: Task | None = None
    name: str = ""  # a property's name, case-folded
    values: tuple[str, ...] = ()  # a property's values, spelled as in the file


class Section(Struct, frozen=True, array_like=True, gc=False):
    """A section that may be an agent's. It is if it is marked, or the policy lists its signer."""

    first: int
    last: int
    signer: str
    date: str
    marked: bool


class Problem(Struct, frozen=True, array_like=True, gc=False):
    line: int
    message: str


class Note(Struct, frozen=True, array_like=True, gc=False):
    blocks: tuple[Block, ...] = ()  # properties come first
    sections: tuple[Section, ...] = ()
    problems: tuple[Problem, ...] = ()
    unclear: tuple[str, ...] = ()  # names of properties that are repeated, broken or in an unclosed block

    def block_at(self, line: int) -> Block | None:
        index = bisect_left(self.blocks, line, key=lambda block: block.last)
        return self.blocks[index] if index < len(self.blocks) and self.blocks[index].first <= line else None


def fold_name(name: str) -> str:
    """The form in which names of files, properties and tags are compared."""
    return normalize("NFC", name.strip().casefold())
