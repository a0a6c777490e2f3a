"""Erasing staged conversations that are past the policy's `retention_days`, and that nothing rests on."""

import re
import sqlite3
from collections.abc import Collection
from datetime import date, timedelta

import msgspec
from msgspec import Raw, Struct

from garner.index import evidence, redaction
from garner.index.evidence import Evidence, Form
from garner.index.forgotten import Forgotten, Tombstone, keys_of, strings_in
from garner.index.space import Space
from garner.intake.dream.records import dreamt_keys, whole_key
from garner.review import cards
from garner.review.cards import Outcome
from garner.rules.constitution import Action, Actor
from garner.store.change import Change
from garner.store.protocol import Record

_REF = re.compile(rb"(?<![0-9a-f])[0-9a-f]{16}(?![0-9a-f])")
_QUOTING = ("quote", "quotes", "text", "why", "title")


class Retention(Struct, frozen=True):
    erased: int  # staged parts of conversations
    kept: int  # as old, but trusted, with a card that rests on them, or spared as unread
    before: str  # the first day that is retained
    id: str | None = None  # of the change


def enforce(space: Space, actor: Actor, today: date, keep_unread: bool) -> Retention:
    """Call once the cards are up to date. Only commits: the next catching up purges."""
    db, first_day = space.db, (today - timedelta(days=space.policy.retention_days)).isoformat()
    staged = _conversations(db)
    old = [item for item in staged.values() if item.date < first_day]
    needed = _under_cards(db) if old else set()
    if old and keep_unread:
        dreamt = dreamt_keys(db)
        needed |= {item.ref for item in old if whole_key(item.ref) not in dreamt}
    refs = {item.ref for item in old if item.ref not in needed and not _is_trusted(db, item)}
    kept = len({item.ref for item in old} - refs)
    if not refs:
        return Retention(0, kept, first_day)
    change = Change(actor, Action.FORGET)
    going = {record for record, item in staged.items() if item.ref in refs}
    # Two machines may have cut one log into different parts, and a shared turn would condemn the part that stays.
    staying = {key for record in staged.keys() - going for key in keys_of(staged[record])}
    _erase(db, change, {key for record in going for key in keys_of(staged[record])} - staying, going)
    space.commit(change)
    return Retention(len(refs), kept, first_day, change.id)


def _conversations(db: sqlite3.Connection) -> dict[str, Evidence]:
    """By record. Those whose staging was undone count too, as the packs still hold them."""
    query = "SELECT id, body FROM records WHERE kind = ? AND json_extract(CAST(body AS TEXT), '$.form') = ?"
    rows = db.execute(query, (Evidence.kind, Form.CONVERSATION))
    return {record: msgspec.json.decode(body, type=Evidence) for record, body in rows}


def _is_trusted(db: sqlite3.Connection, item: Evidence) -> bool:
    word = evidence.word_on(db, item)
    return word.trusted_item and not word.distrusted


def _under_cards(db: sqlite3.Connection) -> set[str]:
    """The refs that a waiting or approved card names, whatever its kind."""
    decided = [said for _, said in cards.prevailing(cards.decisions(db)).values()]
    approved = [said for said in decided if said.outcome in (Outcome.APPROVED, Outcome.EDITED)]
    return {ref.decode() for ref in _REF.findall(msgspec.json.encode([cards.undecided(db)[0], approved]))}


def _erase(db: sqlite3.Connection, change: Change, keys: Collection[str], items: Collection[str]) -> None:
    """Only what names them goes along. `forget` also follows their words, which here would cost vetted history."""
    stone = Tombstone.of(items=keys)
    forgotten = Forgotten([stone])
    doomed = [
        Record(record, kind, Raw(body))
        for record, kind, body in db.execute("SELECT id, kind, body FROM records").fetchall()
        if record in items or (kind != Evidence.kind and forgotten.condemns(kind, body))
    ]
    bodies = (msgspec.json.decode(record.body) for record in doomed if record.id not in items)
    quoted = {text for body in bodies for name in _QUOTING for text in strings_in(body.get("change", body).get(name))}
    redaction.erase(change, doomed, db, lambda text: text in quoted or forgotten.shows_in(text))
    change.add(msgspec.structs.replace(stone, erases=tuple(change.erased)))
