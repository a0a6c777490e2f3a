"""Erasing records without losing what they held back. Later packages own these kinds, so they are read as JSON."""

import sqlite3
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from garner.index import log
from garner.index.database import column
from garner.index.forgotten import strings_in
from garner.store.change import Change
from garner.store.protocol import Record

Offends = Callable[[str], bool]

_PROPOSED = ("subject", "predicate", "value", "source", "quote")


def erase(change: Change, records: Sequence[Record], db: sqlite3.Connection, offends: Offends) -> None:
    """Have the change erase these, and write again, without what offends, those that must go on counting."""
    change.erase(record.id for record in records)
    counting = set(column(db, "SELECT record FROM mentions WHERE NOT ends")) - log.superseded(db, change.erased)
    pins = [pin for pin in log.of_kind(db, "pin") if pin.id not in change.erased]
    pinned = {msgspec.json.decode(pin.body)["revision"] for pin in pins}
    for record in records:
        rest = _rest(record.kind, msgspec.json.decode(record.body), offends, pinned) if record.id in counting else None
        if rest:
            change.add_encoded(record.kind, msgspec.json.encode(rest))


def _rest(kind: str, body: dict[str, Any], offends: Offends, pinned: set[str]) -> dict[str, Any] | None:
    if kind == "trust":  # the other sources on the list stay trusted
        others = _cleared(body["values"], offends)
        return body | {"values": others} if others else None
    if kind == "revision" and body["revision"] in pinned and not offends(body["subject"]):
        return body | {"claims": _cleared(body["claims"], offends)}  # or what was rolled back would return
    if kind == "decision":  # or what was rejected or overruled would return, and be asked about again
        ruling = {name: body[name] for name in ("card", "card_kind", "outcome")}
        return _without(body, offends) | ruling | {"title": "", "change": _change(body["change"], offends)}
    return None


def _change(change: dict[str, Any], offends: Offends) -> dict[str, Any]:
    """An approved proposal makes a fact only while it is whole."""
    rest = _without(change, offends)
    if "quote" in change and any(rest.get(name) != change.get(name) for name in _PROPOSED):
        return rest | {"source": "", "quote": "", "why": ""}
    return rest


def _without(body: dict[str, Any], offends: Offends) -> dict[str, Any]:
    """Lists lose the entries that offend, and other fields that do are left blank."""
    return {name: _cleared(value, offends) for name, value in body.items()}


def _cleared(value: object, offends: Offends) -> object:
    if isinstance(value, list):
        return [entry for entry in value if not any(map(offends, strings_in(entry)))]
    if isinstance(value, dict):
        return _without(value, offends)
    return "" if isinstance(value, str) and offends(value) else value
