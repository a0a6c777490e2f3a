"""Skills as data to show: to agents only what is served, and to the owner all of it."""

from datetime import date
from typing import Literal

from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.index.space import Space
from garner.learning.skills import folder, proposals, records, usage
from garner.learning.skills.changes import Notice, notices
from garner.learning.skills.format import FRAMING, parse
from garner.learning.skills.staleness import stale
from garner.rules.constitution import Actor
from garner.upkeep.findings import Finding


class Served(Struct, frozen=True):
    name: str
    description: str
    revision: int
    hash: str
    framing: str
    text: str


class Listed(Struct, frozen=True):
    name: str
    state: Literal["approved", "deleted", "proposed"]
    revision: int | None
    description: str  # as approved
    cards: list[str]
    last_loaded: str | None


class Overview(Struct, frozen=True):
    skills: list[Listed]
    notices: list[Notice]  # those not acknowledged
    findings: list[Finding]
    hosts: list[str] = []
    problems: list[str] = []  # of keeping those hosts current


class Past(Struct, frozen=True):
    revision: int
    hash: str
    at: str
    act: records.Act
    proposer: str
    current: bool


def served(space: Space) -> list[Served]:
    return [
        Served(name, parse(one.text).front.description, one.number, one.hash, FRAMING, one.text)
        for name, one in records.served(space).items()
    ]


def load(space: Space, actor: Actor, name: str, day: date) -> Served:
    """One error for a skill that is missing, waiting or deleted."""
    if not (skill := next((one for one in served(space) if one.name == name), None)):
        raise NotFoundError(f"There is no approved skill {name[:64]!a}. List the skills to see their names.")
    if actor.is_agent:
        usage.note(space, name, day)
    return skill


def overview(space: Space, day: date) -> Overview:
    current, waiting = records.current(space.db), [one for one, _ in proposals.waiting(space)]

    def listed(name: str) -> Listed:
        cards, loaded = [one.card for one in waiting if one.name == name], usage.last_loaded(space, name)
        if not (now := current.get(name)):
            return Listed(name, "proposed", None, "", cards, loaded)
        description = parse(now.text).front.description if now.text else ""
        return Listed(name, "approved" if now.text else "deleted", now.number, description, cards, loaded)

    names = sorted({*current, *(one.name for one in waiting)})
    return Overview([*map(listed, names)], [one for one in notices(space) if not one.acknowledged], stale(space, day))


def history(space: Space, name: str) -> list[Past]:
    records.find(space.db, name, None)
    now, every = records.current(space.db).get(name), records.revisions(space.db, name)
    return [Past(one.number, one.hash, at, one.act, one.proposer, one == now) for one, at in every]


def diff(space: Space, name: str, old: int | str | None, new: int | str | None) -> str:
    """From `old` to `new`, or to the approved text. With neither, from the approved text to the file."""
    before = records.find(space.db, name, old).text
    if old is not None:
        return records.diff(before, records.find(space.db, name, new).text)
    file = folder.read(space, name)
    if file.problem:
        raise InputError(f"{folder.path_of(name)}: {file.problem}")
    return records.diff(before, file.text)
