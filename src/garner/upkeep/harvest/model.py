"""What a harvest shows, and what its decisions return."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from garner.rules.receipt import Hit


class ItemKind(StrEnum):
    """In the order of the walk."""

    INBOX = "inbox"
    EDIT = "edit"
    NEW = "new"
    IMPORT = "import"


Choice = Literal["promote", "adopt", "archive", "delete"]


class Question(Struct, frozen=True):
    """Something that was asked on this machine, and that a waiting passage matches."""

    text: str
    times: int
    unanswered: bool
    last_asked: str
    by: str
    line: int  # of that passage


class Item(Struct, frozen=True):
    path: str
    kind: ItemKind
    title: str
    folder: str  # for an import, its sender, calendar or file
    date: str
    hash: str  # a decision is refused unless the text still has it
    private: bool
    questions: Sequence[Question] = ()


class Harvest(Struct, frozen=True):
    items: list[Item]
    left_out: dict[str, int]  # unvetted things that the walk passes over, by the reason
    last_harvest: str | None = None


class Line(Struct, frozen=True):
    sign: Literal["+", "-", " ", "…"]  # waiting, gone, vetted context, or a gap
    number: int | None  # in the note as it is now
    text: str


class Diff(Struct, frozen=True):
    lines: list[Line]
    old_text_from: Literal["git"] | None
    unseen: int  # adopted blocks that are gone or reworded, and whose old text can't be had


class Conflict(Struct, frozen=True):
    """A waiting line that vetted knowledge contradicts."""

    line: int
    message: str
    other: str  # the path of the vetted source
    other_line: int


class Shown(Struct, frozen=True):
    item: Item
    text: str
    diff: Diff | None  # for an edit
    choices: list[Choice]
    why: str  # it isn't citable
    conflicts: list[Conflict]
    nearest: Hit | None  # a vetted passage on the same subject


class Harvested(Struct, frozen=True):
    id: str | None  # for `undo`
    paths: dict[str, str]  # where each item is now, by where it was
    repaired: Sequence[str] = ()  # the notes whose links were mended
    dangling: Sequence[str] = ()  # the notes that link to one that was deleted
    passed_over: Sequence[str] = ()  # drafts and scratch files, which adopting many at once leaves waiting
