"""What a cursor into a space in PostgreSQL holds."""

import msgspec
from msgspec import Struct

from garner.errors import IndexDamagedError
from garner.store.protocol import Cursor


class Place(Struct, frozen=True, array_like=True):
    """The stamp tells a commit from the one with its number after a backup was restored."""

    number: int = 0
    stamp: str = ""


def place_of(cursor: Cursor | None) -> Place:
    try:
        return msgspec.msgpack.decode(cursor, type=Place) if cursor else Place()
    except ValueError as error:
        raise IndexDamagedError("The index's place in the space is unreadable.") from error
