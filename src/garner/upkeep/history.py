"""The journal for people to read. Descriptions come from the records as they are now, so nothing forgotten shows."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from garner.errors import InputError
from garner.index import log, people
from garner.index.database import as_json, column
from garner.index.forgotten import Forgotten, Tombstone
from garner.rules.constitution import Action, Role, Surface
from garner.rules.wording import clipped, count
from garner.store.protocol import Event

_NAMED = 2
_MOST_READ = 200  # of an event's records; adopting a large vault makes one for each note
_LONGEST_PART = 70
_FORGOTTEN = "(forgotten)"

# How each kind of record is told. One that isn't listed is only counted.
_TOLD = {
    "adoption": "{path}",
    "demotion": "{path}",
    "standing": "the folder {path}",
    "standing-end": "the folder {path}",
    "file-edit": "{path}",
    "section": "{path}",
    "check": "{path}",
    "reconciliation": "{path}",
    "tending": "{path}",
    "shelved": "put away {path}",
    "harvest": "finished a walk",
    "evidence": "{title}",
    "mirror": "the mirror {name}",
    "mirror-stamp": "synced as of {commit:.8}",
    "mirror-failure": "a sync failed",
    "report": "{title}",
    "proposal": "{subject}: {predicate} {value}",
    "decision": "{outcome} {title}",
    "merge": "{subject} into {into}",
    "pin": "{subject} to {revision}",
    "revision": "{subject}",
    "skill-revision": "{act} the skill {name}",
    "skill-proposal": "the skill {name}",
    "skill-confirmation": "kept the skill {name}",
    "skill-acknowledgement": "acknowledged changes to skills",
    "digest": "the day {day}",
    "suggestion-acknowledgement": "acknowledged a suggestion",
    "gap": "{question}",
    "gap-triage": "{question} ({field} {value})",
    "gap-closure": "closed {question}",
    "gap-reading": "a model read a conversation",
    "feedback": "{verdict}: {question}",
    "strike": "stopped citing part of {path}",
    "mute": "{about}",
    "eval-case": "{question}",
    "eval-bar": "bar {number}: {percent}% of {cases} or more cases",
    "eval-run": "run {number} of its series",
    "release": "{decision}, where the packet said {recommended}",
    "offer": "card {card}: {title}",
    "introduction": "{name}",
    "sighting": "when new lines were first seen",
}


class Entry(Struct, frozen=True):
    id: str  # which `undo` takes
    at: str
    actor: str
    surface: Surface
    action: Action
    description: str
    undone: bool


def history(db: sqlite3.Connection, limit: int, action: str | None) -> list[Entry]:
    """Newest first, by the clocks of the machines that wrote them."""
    if action is not None and action not in tuple(Action):
        raise InputError(f"There is no action {action!r}. Give one of: {', '.join(Action)}.")
    if limit < 1:
        raise InputError("The limit must be 1 or more.")
    query = "SELECT body FROM events WHERE ?1 IS NULL OR action = ?1 ORDER BY at DESC, rowid DESC LIMIT ?2"
    events = [msgspec.json.decode(body, type=Event) for body in column(db, query, action, min(limit, 1 << 62))]
    teller, known = _Teller(db), people.names(db)
    return [
        Entry(one.id, one.at, _who(one, known), one.surface, one.action, teller.tell(one), _is_undone(db, one))
        for one in events
    ]


def _who(event: Event, known: dict[str, str]) -> str:
    """On a server an agent acts under its person's id."""
    if not (name := known.get(event.actor)):
        return event.actor
    return f"{name}'s agent" if event.role is Role.AGENT else name


class _Teller:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._forgotten = Forgotten(db)
        self._erased = log.erased(db)

    def tell(self, event: Event) -> str:
        if event.action is Action.FORGET:
            return f"erased {count(len(event.erases), 'record')}" if event.records or event.erases else "allowed again"
        if event.action is Action.INIT:
            return "set the vault up"
        if event.vitals:
            return "gave the server's operator its health figures"
        ids = event.supersedes if event.action is Action.UNDO else event.records or event.supersedes
        ids = ids or event.records
        parts = list(dict.fromkeys(self._parts(ids[:_MOST_READ])))
        if len(ids) > _MOST_READ:
            return f"{'; '.join(parts[:_NAMED])} and more, in {count(len(ids), 'record')}"
        more = f" and {len(parts) - _NAMED:,} more" if len(parts) > _NAMED else ""
        return "; ".join(parts[:_NAMED]) + more

    def _parts(self, ids: Sequence[str]) -> list[str]:
        query = "SELECT kind, body FROM json_each(?) j CROSS JOIN records r ON r.id = j.value WHERE kind != ?"
        rows = self._db.execute(query, (as_json(ids), Tombstone.kind)).fetchall()
        told = [self._safe(text) for kind, body in rows if (text := _told(kind, msgspec.json.decode(body)))]
        counted = [] if told else [count(n, f"{kind} record") for kind, n in Counter(k for k, _ in rows).items()]
        erased = len(self._erased.intersection(ids))
        return [*told, *counted, *[_FORGOTTEN] * bool(erased), *["(missing)"] * (len(rows) + erased < len(ids))]

    def _safe(self, text: str) -> str:
        """Marks on notes are never erased, and their paths may name a forgotten subject."""
        if self._forgotten.named_in(text):
            return _FORGOTTEN
        return clipped(text, _LONGEST_PART)


def _told(kind: str, body: dict[str, Any]) -> str | None:
    if body.get("form") == "assertion":
        return str(body["text"])
    if kind in ("trust", "distrust"):
        return None if body["scope"] == "item" else f"{kind} {', '.join(body['values'])}"
    return _TOLD[kind].format_map(body) if kind in _TOLD else None


def _is_undone(db: sqlite3.Connection, event: Event) -> bool:
    """An undoing ends just what its event began, or else begins copies of what that ended."""
    if not event.records:
        return _is_restored(db, event)
    query = """SELECT e.body FROM mentions m JOIN events e ON e.id = m.event
        WHERE m.record = ? AND m.ends AND e.action = ?"""
    undoings = (msgspec.json.decode(body, type=Event) for body in column(db, query, event.records[0], Action.UNDO))
    return any(not _is_undone(db, undoing) for undoing in undoings)


def _is_restored(db: sqlite3.Connection, event: Event) -> bool:
    query = """SELECT copy.id FROM records ended JOIN records copy USING (kind, body)
        JOIN mentions m ON m.record = copy.id AND NOT m.ends JOIN events e ON e.id = m.event
        WHERE ended.id = ? AND e.action = ?"""
    return any(any(log.in_force(db, column(db, query, ended, Action.UNDO))) for ended in event.supersedes[:1])
