"""Every page of a space, and whether it is private. It is most of an export's work, so the cores share it."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from functools import partial
from itertools import batched, chain

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner import forks
from garner.errors import InputError, NotFoundError
from garner.index.database import column
from garner.index.space import Space
from garner.knowledge import views
from garner.knowledge.entities import Entity
from garner.knowledge.library import Library
from garner.knowledge.mentions import Mentions
from garner.knowledge.page import Page
from garner.progress import counted
from garner.rules.constitution import Actor, Role
from garner.store.protocol import Store

_AGENT = Actor(role=Role.READ_ONLY)
_CACHE_KB = 32_000
_NEIGHBOURS = 50  # pages that go to one process, since they tend to quote the same passages
_FEWEST_TO_SHARE = 500
_MOST_HELPERS = 5  # each has caches of its own

Made = tuple[Page, bool] | None  # with whether it is private; None if the subject has no page


class _Share(Struct):
    state: str
    handles: list[str]


@contextmanager
def helpers(name: str, store: Store, actor: Actor, is_open: bool) -> Iterator[list[forks.Child]]:
    """None once this process has opened the index, as SQLite and tantivy don't survive a fork."""
    wanted = min(forks.cores() - 1, _MOST_HELPERS) if forks.available() and not is_open else 0
    with ExitStack() as children:
        help_out = partial(_help, Space(name, store), actor)
        yield [children.enter_context(closing(forks.Child(help_out))) for _ in range(wanted)]


def pages(space: Space, actor: Actor, helping: Sequence[forks.Child]) -> list[tuple[Page, bool]]:
    """Stubs too, so that no claim is left behind."""
    with _maker(space, actor) as maker:
        handles = [handle for handle, _ in views.compiled_subjects(maker.library, stubs=True)]
        helping = helping if len(handles) >= _FEWEST_TO_SHARE else ()
        batches, hands = list(batched(handles, _NEIGHBOURS, strict=False)), len(helping) + 1
        own, *others = (list(chain.from_iterable(batches[hand::hands])) for hand in range(hands))
        for child, share in zip(helping, others, strict=True):
            child.ask(msgspec.msgpack.encode(_Share(maker.state, share)))
        made = dict(zip(own, maker.each(own), strict=True))
        for child, share in zip(helping, others, strict=True):
            reply = child.wait()
            theirs = msgspec.msgpack.decode(reply, type=list[Made]) if reply else maker.each(share)
            made.update(zip(share, theirs, strict=True))
    return [page for handle in handles if (page := made[handle])]


def _help(space: Space, actor: Actor, requests: Iterable[bytes]) -> Iterator[bytes]:
    for request in requests:
        share = msgspec.msgpack.decode(request, type=_Share)
        space.refresh()
        with _maker(space, actor) as maker:
            reply = msgspec.msgpack.encode(maker.each(share.handles)) if maker.state == share.state else b""
        yield reply


@contextmanager
def _maker(space: Space, actor: Actor) -> Iterator[_Maker]:
    library, agents = Library(space, actor, date.today()), Library(space, _AGENT, date.today())
    agents.leads, agents.forgotten = library.leads, library.forgotten
    _ = library.word_readers, agents.word_readers  # opening them may write
    with _only_reading(space.db):
        yield _Maker(library, agents)


@contextmanager
def _only_reading(db: sqlite3.Connection) -> Iterator[None]:
    """One snapshot, which spares each of a great many queries its file locks, and room to keep what they read."""
    usual = column(db, "PRAGMA cache_size")[0]
    db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
    db.execute("BEGIN")
    try:
        yield
    finally:
        db.rollback()
        db.execute(f"PRAGMA cache_size = {usual}")


class _Maker:
    def __init__(self, library: Library, agents: Library) -> None:
        self.library, self._agents = library, agents
        logged = library.space.db.execute("SELECT (SELECT count(*) FROM events), count(*) FROM records").fetchone()
        self.state = f"{library.day} {library.space.generation} {logged} {library.space.policy.version}"

    def each(self, handles: Sequence[str]) -> list[Made]:
        return list(map(self._make, counted("Making pages", handles)))

    def _make(self, handle: str) -> Made:
        """A page is private unless an agent would be shown just the same."""
        name = self.library.entities.get(handle).name
        if not name or not (entity := _named(self.library, name)):
            return None
        mentioned = Mentions(self.library, entity)
        if not (page := _page(self.library, entity, mentioned)):
            return None
        seen = self._as_agents_see(name, mentioned)
        return page, not seen or replace(seen, cards=page.cards, revision=page.revision) != page

    def _as_agents_see(self, name: str, mentioned: Mentions) -> Page | None:
        """Finding the mentions is most of the work, so the owner's are used if nothing private bore on them."""
        if not (entity := _named(self._agents, name)):
            return None
        theirs = Mentions(self._agents, entity)
        return _page(self._agents, entity, mentioned if mentioned.holds_for(theirs) else theirs)


def _named(library: Library, name: str) -> Entity | None:
    try:
        return library.entities.find(name)
    except InputError:
        return None


def _page(library: Library, entity: Entity, mentioned: Mentions) -> Page | None:
    try:
        return views.page(library, entity, mentioned)
    except NotFoundError:
        return None
