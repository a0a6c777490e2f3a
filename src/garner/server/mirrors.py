"""A tenant's git mirrors. Only the operator names one, since fetching reaches the server's network and disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from garner.brain import Brain
from garner.intake.mirror.address import Address
from garner.intake.mirror.results import Synced
from garner.store.postgres.access import Database

if TYPE_CHECKING:
    from garner.server.node import Node


class _InDatabase:
    def __init__(self, broker: Database, space: str) -> None:
        self._broker, self._space = broker, space

    def load(self) -> dict[str, Address]:
        rows = self._broker.rows("SELECT key, address FROM mirror_addresses WHERE space = %s", (self._space,))
        return msgspec.convert(dict(rows), dict[str, Address])

    def keep(self, key: str, address: Address) -> None:
        self._broker.rows(
            """INSERT INTO mirror_addresses VALUES (%s, %s, %s::jsonb)
            ON CONFLICT (space, key) DO UPDATE SET address = excluded.address""",
            (self._space, key, msgspec.json.encode(address).decode()),
        )

    def drop(self, key: str) -> None:
        self._broker.rows("DELETE FROM mirror_addresses WHERE space = %s AND key = %s", (self._space, key))


@contextmanager
def managing(node: Node, space: str) -> Iterator[Brain]:
    """A brain that may add, sync and remove the space's mirrors."""
    with node.working_in(space) as brain:
        yield brain._fetching_from(_InDatabase(node.broker, space))


def sync(node: Node, space: str) -> list[Synced]:
    """The daily job. A space with no mirror isn't opened."""
    if not _InDatabase(node.broker, space).load():
        return []
    with managing(node, space) as brain:
        return brain.sync_mirrors()
