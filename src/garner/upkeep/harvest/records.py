"""What a harvest keeps in the vault."""

import sqlite3
from collections import defaultdict

import msgspec

from garner.index import log
from garner.store.change import Body
from garner.upkeep.harvest import WALK


class Walk(Body, frozen=True):
    kind = WALK


class Shelved(Body, frozen=True):
    """An import, or some blocks of a vetted note, that the owner leaves unvetted and isn't to be shown again."""

    kind = "shelved"
    path: str
    keys: tuple[str, ...] = ()


def shelved(db: sqlite3.Connection) -> dict[str, set[str]]:
    keys: defaultdict[str, set[str]] = defaultdict(set)
    for record in log.of_kind(db, Shelved.kind):
        said = msgspec.json.decode(record.body, type=Shelved)
        keys[said.path].update(said.keys)
    return dict(keys)
