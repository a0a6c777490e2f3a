"""Which blocks tell a note from all others."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import msgspec

from garner.index import files
from garner.index.marks import (
    Demotion,
)
from garner.markdown.model import Block, Kind

_HEADING = Kind.HEADING
_FRAME = frozenset({_HEADING, Kind.PROPERTY, Kind.TABLE_HEAD})
_MOST_TWINS = 50


class Census:
    """Which notes hold each block, so that a template's or a footer's lines don't identify a note."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path, keys in files.every_note_keys(self._db):
            for key in keys:
                holders[key].append(path)
        return dict(holders)

    @cached_property
    def _common(self) -> set[str]:
        holders = Counter(chain.from_iterable(keys for _, keys in files.every_note_keys(self._db)))
        return {key for key, count in holders.items() if count > 1}

    def load(self) -> None:
        """From here on, `identity` reads nothing from the database."""
        _ = self._common

    def identity(self, blocks: Sequence[Block]) -> tuple[str, ...]:
        heading = next((block for block in blocks if block.kind is _HEADING), None)
        telling = [b for b in blocks if b.kind not in _FRAME or b is heading or b.name in ("summary", "title")]
        common = self._common
        for choice in (telling, blocks):
            if own := [block.key for block in choice if block.key not in common]:
                return tuple(dict.fromkeys(own))
        return tuple(dict.fromkeys(block.key for block in telling or blocks))

    def demotion(self, file: files.NoteFile, scope: str) -> Demotion:
        mark = Demotion(file.path, self.identity(file.note.blocks), scope)
        shared = Counter(path for key in mark.identity for path in self._holders.get(key, ())[:_MOST_TWINS])
        twins = [path for path, count in shared.items() if path != file.path and mark.is_held_by(path, count)]
        return msgspec.structs.replace(mark, twins=tuple(sorted(twins)))
