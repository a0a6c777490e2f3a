"""What became of conflict copies. Apart from the merging, which a vault without any never loads."""

from msgspec import Struct


class Merged(Struct, frozen=True):
    id: str  # of the change, which `undo` takes
    path: str
    copy: str
    lines: int  # that the note gained


class Unmerged(Struct, frozen=True):
    path: str
    copy: str
    reason: str


class Reconciled(Struct, frozen=True):
    merged: list[Merged]
    left: list[Unmerged]
