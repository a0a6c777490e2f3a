"""The owner's word that a finding, a rule or a folder is not to be told of."""

import sqlite3

import msgspec
from msgspec import Struct

from garner.index import log
from garner.index.database import column
from garner.rules.folders import within
from garner.store.change import Body


class Mute(Body, frozen=True):
    """It silences what matches all that it states."""

    kind = "mute"
    about: str  # for people
    finding: str = ""
    rule: str = ""
    path: str = ""  # a note or a folder

    def silences(self, finding: str, rule: str, path: str) -> bool:
        return self.finding in ("", finding) and self.rule in ("", rule) and within(path, self.path)


class Muted(Struct, frozen=True):
    id: str  # which `undo` takes
    at: str | None
    about: str
    finding: str
    rule: str
    path: str


def in_force(db: sqlite3.Connection) -> list[Mute]:
    return [mute for _, mute in log.decoded(db, Mute)]


def listed(db: sqlite3.Connection) -> list[Muted]:
    found = []
    for record in log.of_kind(db, Mute.kind):
        event = column(db, "SELECT event FROM mentions WHERE record = ? AND NOT ends", record.id)[0]
        found.append(Muted(event, record.at, *msgspec.structs.astuple(msgspec.json.decode(record.body, type=Mute))))
    return sorted(found, key=lambda muted: (muted.at or "", muted.about))
