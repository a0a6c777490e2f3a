"""What people have put to the team, and what became of it."""

import sqlite3
from typing import Literal

from msgspec import Struct

from garner.errors import RefusedError
from garner.index.space import Space
from garner.knowledge.assertion import Assertion
from garner.learning.gaps.listing import cases
from garner.learning.gaps.records import Miss, in_force
from garner.review import cards
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change

MOST_WAITING = 200  # of one person's

Kind = Literal["note", "memory", "gap"]
Status = Literal["waiting", "approved", "rejected", "known"]  # a gap is `approved` once it is answered


class Offer(Body, frozen=True, kw_only=True):
    """A copy of a note or a fact. Its event says who offered it. It is never cited: approving writes it anew."""

    kind = "offer"
    card: str
    title: str
    text: str = ""  # of a note
    subject: str = ""
    predicate: str = ""
    value: str = ""
    since: str | None = None
    until: str | None = None
    one: bool = False
    corrects: str = ""  # the id of the claim that it is to replace

    @property
    def said(self) -> Assertion:
        return Assertion(self.subject, self.predicate, self.value, self.since, self.until, self.one)


class Shared(Struct, frozen=True):
    id: str | None  # which `undo` takes, to withdraw it while it waits
    kind: Kind
    title: str
    status: Status
    card: str | None = None
    at: str = ""


def put(space: Space, actor: Actor, offer: Offer) -> Shared:
    """The same offer is made only once, and one that was decided is not made again."""
    change = Change(actor, Action.PROPOSE)
    space.policy.require_within_limits(f"{offer.title}\n{offer.text}")
    own = shared_by(space, actor)
    if earlier := next((one for one in own if one.card == offer.card), None):
        return earlier
    if (status := _statuses(space.db).get(offer.card, "waiting")) != "waiting":
        return Shared(None, _kind(offer), offer.title, status, offer.card)
    require_room(own)
    change.add(offer)
    space.commit(change)
    return Shared(change.id, _kind(offer), offer.title, status, offer.card, change.event().at)


def require_room(own: list[Shared]) -> None:
    if sum(one.status == "waiting" for one in own) >= MOST_WAITING:
        raise RefusedError(f"{MOST_WAITING} things that you shared are waiting. Withdraw some, or ask a reviewer.")


def shared_by(space: Space, actor: Actor) -> list[Shared]:
    """Newest first."""
    db, statuses = space.db, _statuses(space.db)
    found = [
        Shared(
            _event(db, record.id),
            _kind(offer),
            offer.title,
            statuses.get(offer.card, "waiting"),
            offer.card,
            record.at or "",
        )
        for record, offer in in_force(db, Offer)
        if record.actor == actor.id
    ]
    own = [(record, miss) for record, miss in in_force(db, Miss) if record.actor == actor.id]
    states = {miss.key: case for case in cases(space) for miss in case.misses} if own else {}
    for record, miss in own:
        if case := states.get(miss.key):
            status: Status = "rejected" if case.said("dismissed") else "approved" if case.closures else "waiting"
            found.append(Shared(_event(db, record.id), "gap", miss.question, status, None, record.at or ""))
    return sorted(found, key=lambda one: one.at, reverse=True)


def _kind(offer: Offer) -> Kind:
    return "memory" if offer.subject else "note"


def _statuses(db: sqlite3.Connection) -> dict[str, Status]:
    approving = (cards.Outcome.APPROVED, cards.Outcome.EDITED)
    decided = cards.prevailing(cards.decisions(db))
    return {card: "approved" if said.outcome in approving else "rejected" for card, (_, said) in decided.items()}


def _event(db: sqlite3.Connection, record: str) -> str:
    return str(db.execute("SELECT event FROM mentions WHERE record = ? AND NOT ends", (record,)).fetchone()[0])
