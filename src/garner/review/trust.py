"""The owner's word on imports: which items, senders and calendars may be cited."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import batched

from msgspec import Struct

from garner.errors import InputError, NotFoundError, RefusedError
from garner.index import evidence
from garner.index.database import as_json, column
from garner.index.evidence import Distrust, Evidence, Form, Scope, Trust
from garner.index.space import Space
from garner.rules.constitution import Action, Actor, Way
from garner.rules.policy import Policy
from garner.store.change import Change

_SHORTEST_REF = 4
_VALUES_A_RECORD = 10_000


class Cover(Struct, frozen=True):
    """A sender or a calendar, or one of each, as items name them."""

    sender: str | None = None
    calendar: str | None = None

    @classmethod
    def of(cls, sender: str | None, calendar: str | None) -> Cover:
        from email.utils import parseaddr
        from unicodedata import normalize

        address = parseaddr(sender or "")[1].casefold()
        if sender is not None and "@" not in address[1:-1]:
            raise InputError(f"{sender!r} is no mail address. Give the sender as name@example.org.")
        name = " ".join(normalize("NFC", calendar or "").casefold().split())
        if calendar is not None and not name:
            raise InputError("The calendar's name is empty. Give the name that `garner ingest` shows.")
        return cls(address or None, name or None)

    @property
    def scopes(self) -> list[tuple[Scope, str]]:
        named: list[tuple[Scope, str | None]] = [("sender", self.sender), ("calendar", self.calendar)]
        return [(scope, value) for scope, value in named if value]

    def includes(self, item: Evidence) -> bool:
        return any(getattr(item, scope) == value for scope, value in self.scopes)

    def check(self, policy: Policy) -> None:
        if self.scopes and Way.STANDING not in policy.ways:
            raise RefusedError("The policy's `ways` rules out standing trust in a sender or calendar. Trust the items.")


class Trusted(Struct, frozen=True):
    id: str | None  # None if all was so already
    removed: bool
    paths: list[str]  # of the items that it covers now
    sender: str | None
    calendar: str | None


def trust(space: Space, actor: Actor, given: Sequence[str], cover: Cover, remove: bool) -> Trusted:
    if not given and not cover.scopes:
        raise InputError("Name what to trust: an item by the path that search shows, --sender or --calendar.")
    db, change = space.db, Change(actor, Action.DEMOTE if remove else Action.TRUST)
    items = [_find(db, name) for name in given]
    if cover.calendar and not column(db, "SELECT 1 FROM evidence WHERE calendar = ? LIMIT 1", cover.calendar):
        known = ", ".join(column(db, "SELECT DISTINCT calendar FROM evidence WHERE calendar NOT NULL")) or "none"
        raise NotFoundError(f"No imported calendar is named {cover.calendar}. These are: {known}.")
    if not remove:
        cover.check(space.policy)
        _check_sources(db, items, cover)
    refs = _with_versions(db, items) if remove else [item.ref for item in items]
    say = _withdraw if remove else grant
    say(db, change, "item", refs)
    for scope, value in cover.scopes:
        say(db, change, scope, [value])
    if change:
        space.commit(change)
    refs += column(db, "SELECT ref FROM evidence WHERE sender = ? OR calendar = ?", cover.sender, cover.calendar)
    paths = [evidence.path_of(ref) for ref in dict.fromkeys(refs)]
    return Trusted(change.id if change else None, remove, paths, cover.sender, cover.calendar)


def grant(db: sqlite3.Connection, change: Change, scope: Scope, values: Sequence[str]) -> None:
    """Adds to the change whatever it takes for these to be trusted."""
    change.supersede(record for _, record in _said(db, scope, values, granted=False))
    missing = sorted(set(values).difference(value for value, _ in _said(db, scope, values, granted=True)))
    for batch in batched(missing, _VALUES_A_RECORD, strict=False):
        change.add(Trust(scope, batch))


def distrusted(db: sqlite3.Connection, scope: Scope, values: Iterable[str]) -> set[str]:
    return {value for value, _ in _said(db, scope, values, granted=False)}


def distrusted_source(db: sqlite3.Connection, item: Evidence, but_for: Cover) -> tuple[Scope, str] | None:
    """The item's sender or calendar, if distrust of it would beat any trust in the item."""
    for scope, value in Cover(item.sender, item.calendar).scopes:
        if (scope, value) not in but_for.scopes and distrusted(db, scope, [value]):
            return scope, value
    return None


def _withdraw(db: sqlite3.Connection, change: Change, scope: Scope, values: Sequence[str]) -> None:
    # One record each, so that each can be lifted by itself.
    for value in sorted(set(values) - distrusted(db, scope, values)):
        change.add(Distrust(scope, (value,)))


def _said(db: sqlite3.Connection, scope: Scope, values: Iterable[str], granted: bool) -> list[tuple[str, str]]:
    query = "SELECT value, id FROM trust WHERE scope = ? AND value IN (SELECT value FROM json_each(?)) AND granted = ?"
    return db.execute(query, (scope, as_json(values), granted)).fetchall()


def _check_sources(db: sqlite3.Connection, items: list[Evidence], cover: Cover) -> None:
    for item in items:
        if source := distrusted_source(db, item, cover):
            scope, value = source
            raise RefusedError(f'You distrust the {scope} of {item.path}. First: garner trust --{scope} "{value}"')


def _with_versions(db: sqlite3.Connection, items: list[Evidence]) -> list[str]:
    """Were only the present version of an event distrusted, the one before would count again."""
    query = "SELECT ref FROM evidence WHERE series IN (SELECT value FROM json_each(?))"
    return [item.ref for item in items] + column(db, query, as_json(item.series for item in items))


def _find(db: sqlite3.Connection, given: str) -> Evidence:
    prefix = (evidence.ref_in(given) or given).strip().lower()
    query = "SELECT DISTINCT ref FROM evidence WHERE ref BETWEEN ? AND ? AND form != ?"
    usable = len(prefix) >= _SHORTEST_REF and prefix.isascii()
    refs = column(db, query, prefix, prefix + "g", Form.ASSERTION) if usable else []
    if len(refs) != 1 or not (kept := evidence.load(db, refs[0])):
        raise NotFoundError(
            f"{given} is no one imported item. `garner search --unvetted` shows each item's path. "
            "For a file, use `garner ingest --trust`, and for a note `garner adopt`."
        )
    return kept.item
