"""People's names. The journal holds only their ids, so each is introduced, in a record, with their first change."""

import sqlite3
from collections.abc import Iterable
from typing import Protocol

import msgspec

from garner.index import log
from garner.index.forgotten import Forgotten
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change


class Introduction(Body, frozen=True):
    """The name of whoever made its event."""

    kind = "introduction"
    name: str


class Vetted(Protocol):
    @property
    def vetted_by(self) -> str | None: ...


def names(db: sqlite3.Connection) -> dict[str, str]:
    """By id."""
    return {record.actor or "": name for record, name in _introductions(db)}


def introducing(db: sqlite3.Connection, actor: Actor) -> list[Change]:
    """What to commit so that this person is known by their name. A forgotten name isn't written down again."""
    if not actor.name or not actor.may(Action.INTRODUCE):
        return []
    earlier = [(record.id, name) for record, name in _introductions(db) if record.actor == actor.id]
    if [name for _, name in earlier] == [actor.name] or Forgotten(db).shows_in(actor.name):
        return []
    change = Change(actor, Action.INTRODUCE)
    change.supersede(record for record, _ in earlier)
    change.add(Introduction(actor.name))
    return [change]


def name_deciders(known: dict[str, str], citations: Iterable[Vetted]) -> None:
    """In place: the citations were just made, and lie deep inside results of several shapes."""
    for cited in citations:
        if cited.vetted_by in known and isinstance(cited, msgspec.Struct):
            msgspec.structs.force_setattr(cited, "vetted_by", known[cited.vetted_by or ""])


def _introductions(db: sqlite3.Connection) -> list[tuple[log.InForce, str]]:
    records = sorted(log.of_kind(db, Introduction.kind), key=lambda record: record.id)
    return [(record, msgspec.json.decode(record.body, type=Introduction).name) for record in records]
