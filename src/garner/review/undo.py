"""Taking a change back. Nothing is erased: a new event ends what the old one began, and restores what it ended."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from garner.errors import InputError, JournalError, NotFoundError, StaleError
from garner.index import log
from garner.index.database import as_json, column
from garner.index.space import Space
from garner.review import cards
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change, FileEdit, content_hash
from garner.store.protocol import Event

SHORTEST_ID = 4
FINAL = (
    Action.INIT,
    Action.WRITE_OFF,
    Action.COMPILE,
    Action.MIRROR,
    Action.FORGET,
    Action.SPEND,
    Action.TALLY,
    Action.EVAL,
    Action.EVAL_BAR,
    Action.INTRODUCE,
    Action.POLICY,  # or a reviewer could take back an owner's rule
)
_WITHDRAWABLE = (Action.PROPOSE, Action.GAP, Action.FEEDBACK)


class SetAside(Body, frozen=True):
    """A text that a change replaced whole. If undoing can't put it back in its place, it returns at `path`."""

    kind = "set-aside"
    path: str
    text: str


class Undone(Struct, frozen=True):
    id: str  # of the undoing, which can be undone in turn
    action: Action
    files: list[str]


def undo(space: Space, actor: Actor, given: str) -> Undone:
    change = Change(actor, Action.UNDO)
    event = _find(space, given.strip().lower())
    if log.erased(space.db).intersection((*event.records, *event.supersedes)):
        raise InputError("Part of this change was forgotten, so it can't be undone.")
    begun = list(log.in_force(space.db, event.records))
    if len(begun) < len(event.records) or _is_restored(space, event):
        raise StaleError(f"{event.action} {event.id} was already undone, or a later decision replaced it.")
    change.supersede(event.records)
    _restore_files(space, change, begun)
    for kind, body in _ended(space, event.supersedes):
        if kind != FileEdit.kind:
            change.add_encoded(kind, body)
    space.commit(change)
    return Undone(change.id, event.action, [write.path for write in change.files])


def withdraw(space: Space, actor: Actor, given: str) -> Undone:
    """Take back one's own offer to a team, for which one needn't be a reviewer. Its text is erased."""
    prefix = given.strip().lower()
    events = log.events_starting(space.db, prefix) if len(prefix) >= SHORTEST_ID and prefix.isascii() else []
    own = [event for event in events if event.actor == actor.id and event.action in _WITHDRAWABLE]
    if len(own) != 1:
        raise NotFoundError(f"You have put nothing with the id {prefix[:40]!a} to the team.")
    change, records = Change(actor, own[0].action), list(log.in_force(space.db, own[0].records))
    if not records:
        raise StaleError(f"{own[0].id} was already withdrawn.")
    decided = {decision.card for _, decision in cards.decisions(space.db)}
    if any(msgspec.json.decode(record.body).get("card") in decided for record in records):
        raise StaleError("A reviewer has decided on that already, so it can't be withdrawn.")
    change.supersede(own[0].records)
    if own[0].action is not Action.FEEDBACK:  # which tells the team no words of theirs
        change.erase(own[0].records)
    space.commit(change)
    space.catch_up(check=False)
    return Undone(change.id, own[0].action, [])


def is_own_offer(space: Space, actor: Actor, given: str) -> bool:
    prefix = given.strip().lower()
    events = log.events_starting(space.db, prefix) if len(prefix) >= SHORTEST_ID and prefix.isascii() else []
    own = [record for event in events if event.actor == actor.id for record in log.in_force(space.db, event.records)]
    return len(events) == 1 and events[0].action in _WITHDRAWABLE and any(one.kind in ("offer", "gap") for one in own)


def _find(space: Space, prefix: str) -> Event:
    is_id = len(prefix) >= SHORTEST_ID and prefix.isascii()
    events = (log.events_starting(space.db, prefix) or _behind(space, prefix)) if is_id else []
    if len(events) != 1:
        raise NotFoundError(f"No one change has the id {prefix}. Each command prints the id of its change.")
    if events[0].action in FINAL:
        raise InputError(f"`{events[0].action}` can't be undone.")
    return events[0]


def _behind(space: Space, prefix: str) -> list[Event]:
    """The event that decided the card, or made the assertion, with this id."""
    decided = [
        record for record, said in cards.prevailing(cards.decisions(space.db)).values() if said.card.startswith(prefix)
    ]
    query = "SELECT min(id) FROM evidence WHERE form = 'assertion' AND ref BETWEEN ?1 AND ?1 || 'g' GROUP BY ref"
    records = as_json([*decided, *column(space.db, query, prefix)])
    query = "SELECT event FROM mentions WHERE record IN (SELECT value FROM json_each(?)) AND ends = 0"
    return [event for found in column(space.db, query, records) for event in log.events_starting(space.db, found)]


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


def _restore_files(space: Space, change: Change, begun: Sequence[log.InForce]) -> None:
    edits = [msgspec.json.decode(record.body, type=FileEdit) for record in begun if record.kind == FileEdit.kind]
    writes: list[tuple[str, str | None, str | None]]
    try:
        writes = [_reversal(space, edit) for edit in edits]
    except StaleError:
        aside = [msgspec.json.decode(record.body, type=SetAside) for record in begun if record.kind == SetAside.kind]
        if not (writes := [(kept.path, None, kept.text) for kept in aside]):
            raise
    for write in writes:
        change.write(*write)


def _reversal(space: Space, edit: FileEdit) -> tuple[str, str | None, str | None]:
    try:
        data = space.store.read(edit.path)
    except NotFoundError:
        data = None
    if (None if data is None else content_hash(data)) != edit.hash:
        raise StaleError(f"{edit.path} has changed since, and undoing would lose that. Nothing was undone.")
    text = None if data is None else data.decode()
    return edit.path, text, edit.reverse(text)
