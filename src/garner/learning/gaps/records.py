"""The records that gaps are derived from. Each holds one question, so forgetting takes no more than it must."""

import sqlite3
from collections.abc import Iterator
from typing import Literal, get_args

from garner.errors import InputError, RefusedError
from garner.index import log
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.recall import asked
from garner.rules.constitution import Actor
from garner.rules.secrets import redact
from garner.store.change import Body

Need = Literal["knowledge", "data", "permission", "tool", "other"]
Origin = Literal["ask", "report", "mined"]
Priority = Literal["high", "normal", "low"]
Field = Literal["owner", "priority", "dismissed", "same-as"]

NEEDS: tuple[Need, ...] = get_args(Need)
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
LONGEST_FIELD = 500


class Miss(Body, frozen=True, kw_only=True):
    """One time that something was wanted and missing."""

    kind = "gap"
    key: str  # names that time, so it counts once however many machines record it
    question: str
    at: str  # for what was mined, only the day
    origin: Origin
    need: Need = "knowledge"
    detail: str = ""
    asker: str = ""
    by_owner: bool = False  # so a private note may answer it
    source: str = ""  # the conversation that it was mined from
    in_spite_of: tuple[str, ...] = ()  # the start of the hash of each note that had just answered the reporter


class Triage(Body, frozen=True):
    """What a person said of a gap. It names the gap by a question, which outlasts any one miss."""

    kind = "gap-triage"
    question: str
    field: Field
    value: str = ""


class Closure(Body, frozen=True):
    """When a gap was first seen to be answered. Reopening supersedes it."""

    kind = "gap-closure"
    question: str
    mode: str


def in_force[Said: Body](db: sqlite3.Connection, kind: type[Said]) -> list[tuple[log.InForce, Said]]:
    """Oldest first."""
    return sorted(log.decoded(db, kind), key=lambda entry: (entry[0].at or "", entry[0].id))


def asks(space: Space) -> Iterator[asked.Asked]:
    """This machine's questions whose words were kept, newest first."""
    withheld = (asked.OFF_LIMITS, asked.FORGOTTEN)
    return (one for one in asked.questions(space) if one.kind == "ask" and one.question not in withheld)


def unfolded(space: Space) -> list[Miss]:
    """This machine's unanswered questions that the vault has yet to hear of."""
    known, forgotten = {miss.key for _, miss in in_force(space.db, Miss)}, Forgotten(space.db)
    new = [one for one in asks(space) if one.status != "answered" and one.id not in known]
    return [
        Miss(key=one.id, question=one.question, at=one.at, origin="ask", asker=asker(one), by_owner=is_owners(one))
        for one in reversed(new)
        if not (forgotten.shows_in(one.question) or space.policy.off_limits_in(one.question))
    ]


def asker(who: asked.Asked | Actor) -> str:
    return who.name or (who.id if isinstance(who, Actor) else who.actor)


def is_owners(question: asked.Asked) -> bool:
    return question.by_owner or question.actor == Actor().id


def keepable(space: Space, what: str, text: str, required: bool = True) -> str:
    """A field as it may be stored: on one line, and without secrets."""
    if len(text) > LONGEST_FIELD:
        raise InputError(f"The {what} may have {LONGEST_FIELD} characters, and this has {len(text):,}. Shorten it.")
    text = " ".join(redact(text.encode(errors="replace").decode().replace("\0", " ")).split())
    if required and not text:
        raise InputError(f"The {what} is empty. Give a few words.")
    space.policy.require_within_limits(text)
    if Forgotten(space.db).shows_in(text):
        raise RefusedError("That names something that was forgotten, so it isn't kept.")
    return text[:LONGEST_FIELD]
