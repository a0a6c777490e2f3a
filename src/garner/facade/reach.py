"""A space with the role that an actor has in it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from garner.rules.constitution import Role

if TYPE_CHECKING:
    from garner.index.space import Space


class Reach(Struct, frozen=True):
    space: Space
    role: Role


class Turn:
    """Several spaces' locks as one. The order is fixed, and puts last the one that most people wait for."""

    def __init__(self, spaces: Iterable[Space]) -> None:
        self._locks = [space.turn for space in sorted(spaces, key=lambda space: (space.shared, space.store.identity))]

    def __enter__(self) -> None:
        for lock in self._locks:
            lock.acquire()

    def __exit__(self, *exception: object) -> None:
        for lock in reversed(self._locks):
            lock.release()
