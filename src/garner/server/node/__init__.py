"""One of the machines that serve a database. It holds nothing that another couldn't work out again."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, closing, contextmanager
from functools import partial
from weakref import WeakValueDictionary

import anyio

from garner.brain import Brain, Reach
from garner.errors import InputError, ModelError, NotFoundError
from garner.home import home
from garner.index import embedding, model_files
from garner.index.space import Space
from garner.intake import setup
from garner.llm.account import HostedSpace
from garner.rules.constitution import MINE, TEAM, Actor, Role
from garner.rules.policy import Policy
from garner.server import schema
from garner.server.budgets.account import TenantAccount
from garner.server.node.disk import Disk
from garner.server.node.grants import REQUEST_SECONDS, Grant, granted
from garner.server.node.spaces import OpenSpaces
from garner.server.node.sweep import Sweeper
from garner.server.principal import Principal, TeamRole
from garner.store.postgres.access import Database, holding
from garner.store.postgres.store import PostgresStore

SERVER = Actor("server")  # of jobs and imports
SWEEP_SECONDS = 5.0
CACHE_MB = 10_000
# A tenant's requests at once, half of them one person's. The rest wait without a thread, so that others get one.
SEATS = 16

_IN_TEAM = {
    TeamRole.OWNER: Role.OWNER,
    TeamRole.REVIEWER: Role.OWNER,
    TeamRole.MEMBER: Role.MEMBER,
    TeamRole.AGENT: Role.AGENT,
    TeamRole.READ_ONLY: Role.READ_ONLY,
}


class Node:
    """Refuses to start unless row-level security binds its serving role. Threads may share one."""

    def __init__(
        self,
        logins: schema.Logins,
        *,
        open_spaces: int = 64,
        cache_mb: int = CACHE_MB,
        ceiling: Policy | None = None,
        keyword: bool = False,
        space_mb: int | None = None,
    ) -> None:
        self.keyword = keyword
        self._ceiling = ceiling
        self._space_mb = space_mb
        self._disk = Disk(home() / "node")
        self._spaces = OpenSpaces(open_spaces)
        self._seats = WeakValueDictionary[object, asyncio.Semaphore]()
        with ExitStack() as opened:
            self.serving = opened.enter_context(closing(Database(logins.serving)))
            schema.verify(self.serving)
            self.broker = opened.enter_context(closing(Database(logins.broker)))
            opened.callback(self._spaces.close)
            self._opened = opened.pop_all()
        self._sweeper = Sweeper(self.broker, self.serving, self._disk, self._spaces, self._holding, cache_mb)

    def close(self) -> None:
        self._opened.close()

    def open_spaces(self) -> int:
        return len(self._spaces)

    def set_up(self, space: str, shared: bool) -> None:
        """Give a new row of `spaces` its journal and first policy. Doing so again changes nothing."""
        if (self._team_of(space) == space) != shared:
            raise InputError(f"The space {space} is {'a person' if shared else 'a tenant'}'s.")
        store = PostgresStore(self.serving, space)
        with granted(self.broker, writes=[space]):
            store.create()
            setup.set_up(store, SERVER)

    @contextmanager
    def visit(self, principal: Principal, working_in: str = TEAM) -> Iterator[Brain]:
        """The brain works only inside this, and in threads that copy its context."""
        with ExitStack() as held:
            token, brain = self._admit(held, principal, working_in)
            with holding(token):
                yield brain

    @asynccontextmanager
    async def visiting(self, principal: Principal, working_in: str = TEAM) -> AsyncIterator[Brain]:
        """`visit`, with the waiting done off the event loop."""
        held = ExitStack()
        async with self._seat(principal.own, SEATS // 2), self._seat(principal.shared, SEATS):
            try:
                token, brain = await anyio.to_thread.run_sync(self._admit, held, principal, working_in)
                with holding(token):
                    yield brain
            finally:
                with anyio.CancelScope(shield=True):
                    await anyio.to_thread.run_sync(held.close)

    def _seat(self, space: str, seats: int) -> asyncio.Semaphore:
        return self._seats.setdefault((asyncio.get_running_loop(), space), asyncio.Semaphore(seats))

    def _admit(self, held: ExitStack, principal: Principal, working_in: str) -> tuple[str, Brain]:
        if working_in not in (MINE, TEAM):
            raise InputError(f"There is no space {working_in[:40]!r}. Give {MINE} or {TEAM}.")
        roles = _roles(principal)
        ids = {MINE: principal.own, TEAM: principal.shared}
        writes = [ids[name] for name, role in roles.items() if role is not Role.READ_ONLY]
        grant = Grant(self.broker, writes, list(ids.values()), REQUEST_SECONDS)
        grant.issue()
        held.callback(grant.revoke)
        reaches = [
            Reach(held.enter_context(self._using(ids[name], shared=name == TEAM)), roles[name])
            for name in sorted(ids, key=lambda name: name != working_in)
        ]
        actor = Actor(principal.person, roles[working_in], principal.surface, principal.name)
        with holding(grant.token):
            return grant.token, Brain.over(actor, reaches)

    @contextmanager
    def working_in(self, space: str) -> Iterator[Brain]:
        """One space, as its owner, for as long as a job takes."""
        with self._holding(space) as one:
            yield Brain.over(SERVER, [Reach(one, Role.OWNER)])

    @contextmanager
    def _holding(self, space: str) -> Iterator[Space]:
        team = self._team_of(space)
        with self._using(space, shared=team == space) as one:
            if team != space:
                with granted(self.broker, reads=[team]):
                    policy = self._made(team, shared=True).read_policy()
                with one.turn:
                    one.bind(policy)
            with granted(self.broker, writes=[space]) as grant, grant.renewed():
                yield one

    def _team_of(self, space: str) -> str:
        query = (
            "SELECT team.id FROM spaces one JOIN spaces team USING (tenant) WHERE one.id = %s AND team.person IS NULL"
        )
        for (team,) in self.broker.rows(query, (space,)):
            return str(team)
        raise NotFoundError(f"There is no space {space}. It may have been deleted.")

    @contextmanager
    def _using(self, space: str, *, shared: bool) -> Iterator[Space]:
        with self._spaces.using(space, partial(self._made, space, shared=shared)) as one:
            self._disk.prepare(space)
            yield one

    def _made(self, space: str, *, shared: bool) -> Space:
        store = PostgresStore(self.serving, space, self._space_mb)
        made = HostedSpace(TEAM if shared else MINE, store, shared, self._ceiling)
        made.local = self._disk.folder(space)
        made.account = partial(TenantAccount, self.broker, store, shared)
        return made

    def sweep(self) -> None:
        """Carry what was forgotten or deleted anywhere to this machine's disk, whether or not that space is open."""
        self._sweeper.sweep()

    def sweeping(self, seconds: float = SWEEP_SECONDS) -> AbstractContextManager[None]:
        """Sweep in a thread: at once, for what happened while the machine was off, and then so often.

        A node that keeps running also needs the embedding model, to embed questions, so this fetches it meanwhile.
        """
        if not self.keyword:
            threading.Thread(target=_fetch_model, name="garner_model", daemon=True).start()
        return self._sweeper.running(seconds)


def _fetch_model() -> None:
    try:
        model_files.fetch(embedding.current_model())
    except ModelError as error:
        logging.getLogger(__name__).warning("Search on this machine is keyword-only. %s", error)


def _roles(principal: Principal) -> dict[str, Role]:
    """A person owns their own space, whatever they may do in the team's. A program that acts for them never does."""
    if principal.role is TeamRole.AGENT or principal.by_agent:
        return dict.fromkeys((MINE, TEAM), Role.READ_ONLY if principal.role is TeamRole.READ_ONLY else Role.AGENT)
    return {MINE: Role.OWNER, TEAM: _IN_TEAM[principal.role]}
