"""Cards: the one way that a change of meaning is put to a person.

A card is derived from its cause, and named by its kind, target and values. So no day or machine can
ask the same question twice, and a card whose cause has gone is simply no longer there.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct

from garner.index import log
from garner.index.database import column
from garner.rules.receipt import Hit
from garner.store.change import Body

SCHEMA = """
CREATE TABLE cards (cause TEXT, id TEXT, body BLOB NOT NULL, PRIMARY KEY (cause, id)) WITHOUT ROWID;
"""


class Outcome(StrEnum):
    """Narrowest first, which is the order in which rival decisions win."""

    MUTED = "muted"
    REJECTED = "rejected"
    EDITED = "edited"
    APPROVED = "approved"


class Card(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    producer: str
    title: str
    text: str  # what would change, as lines that begin with `-` or `+`
    why: str
    certainty: float  # from 0 to 1
    evidence: list[Hit]
    target: str  # a hash of what it would change, as that now is
    topic: str  # what muting it silences
    raised: str  # when its cause was recorded
    editable: str | None  # the value that an edit starts from
    change: dict[str, Any]  # what its kind needs to apply it


class Decision(Body, frozen=True, kw_only=True):
    """Also the feedback on the card's producer. Its event says who decided, and through which surface."""

    kind = "decision"
    card: str
    card_kind: str
    producer: str
    topic: str
    title: str
    outcome: Outcome
    bulk: bool = False
    change: dict[str, Any]


class Held(Struct, frozen=True):
    producer: str
    kind: str
    cards: int


class Queue(Struct, frozen=True):
    cards: list[Card]
    held: list[Held]  # by a producer's cap; they are offered as its other cards are decided
    muted: int


def replace(db: sqlite3.Connection, cause: str, cards: Iterable[Card]) -> None:
    db.execute("DELETE FROM cards WHERE cause = ?", (cause,))
    rows = [(cause, card.id, msgspec.json.encode(card)) for card in cards]
    db.executemany("INSERT OR IGNORE INTO cards VALUES (?, ?, ?)", rows)


def prevailing(decisions: Iterable[tuple[str, Decision]]) -> dict[str, tuple[str, Decision]]:
    """For each card, the record and the decision that counts. Between rivals the narrower wins, then the lower id."""
    order = list(Outcome)
    ranked = sorted(decisions, key=lambda entry: (order.index(entry[1].outcome), entry[0]), reverse=True)
    return {decision.card: (record, decision) for record, decision in ranked}


def decisions(db: sqlite3.Connection) -> list[tuple[str, Decision]]:
    return [(record.id, decision) for record, decision in log.decoded(db, Decision)]


def undecided(db: sqlite3.Connection) -> tuple[list[Card], int]:
    """Every open card, oldest first, and how many more are muted."""
    decided = prevailing(decisions(db))
    silenced = {decision.topic for _, decision in decided.values() if decision.outcome is Outcome.MUTED}
    raised = (msgspec.json.decode(body, type=Card) for body in column(db, "SELECT body FROM cards GROUP BY id"))
    cards = sorted((card for card in raised if card.id not in decided), key=_order)
    audible = [card for card in cards if card.topic not in silenced]
    return audible, len(cards) - len(audible)


def _order(card: Card) -> tuple[str, str, str]:
    """A title begins with its subject, so the cards of one import come a subject at a time."""
    return card.raised, card.title, card.id


def queue(db: sqlite3.Connection, cap: int) -> Queue:
    cards, muted = undecided(db)
    offered: list[Card] = []
    counts = Counter[str]()
    held = Counter[tuple[str, str]]()
    for card in cards:
        counts[card.producer] += 1
        if counts[card.producer] <= cap:
            offered.append(card)
        else:
            held[card.producer, card.kind] += 1
    return Queue(offered, [Held(producer, kind, n) for (producer, kind), n in held.most_common()], muted)
