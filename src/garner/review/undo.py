"""Taking a change back. Nothing is erased: a new event ends what the old one began, and restores what it ended."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from garner.errors import InputError, JournalError, NotFoundError, StaleError
from garner.index import log
from garner.index.database import as_json
from garner.index.space import Space
from garner.rules.constitution import Action, Actor
from garner.store.change import Change, FileEdit, content_hash
from garner.store.protocol import Event

_SHORTEST_ID = 4
_FINAL = (Action.INIT, Action.WRITE_OFF)


class Undone(Struct, frozen=True):
    id: str  # of the undoing, which can be undone in turn
    action: Action
    files: list[str]


def undo(space: Space, actor: Actor, given: str) -> Undone:
    change = Change(actor, Action.UNDO)
    event = _find(space, given.strip().lower())
    begun = list(log.in_force(space.db, event.records))
    if len(begun) < len(event.records) or _is_restored(space, event):
        raise StaleError(f"{event.action} {event.id} was already undone, or a later decision replaced it.")
    change.supersede(event.records)
    for record in begun:
        if record.kind == FileEdit.kind:
            _reverse(space, change, msgspec.json.decode(record.body, type=FileEdit))
    for kind, body in _ended(space, event.supersedes):
        if kind != FileEdit.kind:
            change.add_encoded(kind, body)
    space.commit(change)
    return Undone(change.id, event.action, [write.path for write in change.files])


def _find(space: Space, prefix: str) -> Event:
    events = log.events_starting(space.db, prefix) if len(prefix) >= _SHORTEST_ID and prefix.isascii() else []
    if len(events) != 1:
        raise NotFoundError(f"No one change has the id {prefix}. Each command prints the id of its change.")
    if events[0].action in _FINAL:
        raise InputError(f"`{events[0].action}` can't be undone.")
    return events[0]


def _is_restored(space: Space, event: Event) -> bool:
    """An event that only ended records leaves none to tell by, so look for copies of what it ended."""
    if event.records:
        return False
    query = "SELECT id FROM records WHERE kind = ? AND body = ?"
    copies = [row[0] for ended in _ended(space, event.supersedes) for row in space.db.execute(query, ended)]
    return any(log.in_force(space.db, copies))


def _ended(space: Space, ids: Sequence[str]) -> list[tuple[str, bytes]]:
    query = "SELECT kind, body FROM records WHERE id IN (SELECT value FROM json_each(?))"
    rows: list[tuple[str, bytes]] = space.db.execute(query, (as_json(ids),)).fetchall()
    if len(rows) < len(ids):
        raise JournalError("Some of what this change replaced hasn't been synced here yet. Try again later.")
    return rows


def _reverse(space: Space, change: Change, edit: FileEdit) -> None:
    try:
        data = space.store.read(edit.path)
    except NotFoundError:
        data = None
    if (None if data is None else content_hash(data)) != edit.hash:
        raise StaleError(f"{edit.path} has changed since, and undoing would lose that. Nothing was undone.")
    text = None if data is None else data.decode()
    change.write(edit.path, text, edit.reverse(text))
