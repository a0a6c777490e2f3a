"""A person's decision on a packet. It changes nothing but the record."""

import sqlite3
from enum import StrEnum

import msgspec
from msgspec import Struct

from garner.errors import InputError, RefusedError
from garner.index import log
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.rules.constitution import Action, Actor
from garner.rules.secrets import redact
from garner.store.change import Body, Change

_LONGEST = 500


class Course(StrEnum):
    PROMOTE = "promote"
    HOLD = "hold"
    ROLL_BACK = "roll-back"


class Release(Body, frozen=True, omit_defaults=False):
    kind = "release"
    number: int
    decision: Course
    recommended: Course
    reasons: list[str]  # the packet's
    why: str  # the person's


class Decided(Struct, frozen=True):
    at: str
    by: str
    release: Release

    @property
    def told(self) -> str:
        said = self.release
        why = f": {said.why}" * bool(said.why)
        return f"{self.at[:10]}: {self.by} chose {said.decision}, where the packet said {said.recommended}{why}"


def decided(db: sqlite3.Connection) -> list[Decided]:
    """Newest first."""
    records = log.of_kind(db, Release.kind)
    found = (Decided(r.at or "", r.actor or "", msgspec.json.decode(r.body, type=Release)) for r in records)
    return sorted(found, key=lambda one: (one.release.number, one.at), reverse=True)


def decide(space: Space, actor: Actor, decision: str, recommended: Course, reasons: list[str], why: str) -> str:
    if decision not in tuple(Course):
        raise InputError(f"There is no decision {decision[:40]!a}. Give one of: {', '.join(Course)}.")
    if len(why) > _LONGEST:
        raise InputError(f"A reason may have {_LONGEST} characters. Shorten it.")
    if Forgotten(space.db).shows_in(why):
        raise RefusedError("That reason names something which was forgotten, so it can't be kept.")
    number = max((one.release.number for one in decided(space.db)), default=0) + 1
    said = redact(" ".join(why.encode(errors="replace").decode().split()))
    change = Change(actor, Action.RELEASE)
    change.add(Release(number, Course(decision), recommended, reasons, said))
    space.commit(change)
    return change.id
