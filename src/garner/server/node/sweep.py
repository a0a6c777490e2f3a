"""Taking what was forgotten or deleted on any node off this one's disk, and keeping that within its limit."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from garner.brain import Brain, Reach
from garner.errors import GarnerError, UnavailableError
from garner.index import erasure, log
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.rules.constitution import Actor, Role
from garner.server.background import meanwhile
from garner.server.node import questions
from garner.server.node.disk import Disk
from garner.server.node.grants import drop_expired, granted
from garner.server.node.spaces import OpenSpaces
from garner.store.postgres.access import Database
from garner.store.postgres.store import PostgresStore

TRIM_SECONDS = 60

_log = logging.getLogger(__name__)


class Sweeper:
    def __init__(
        self,
        broker: Database,
        serving: Database,
        disk: Disk,
        spaces: OpenSpaces,
        holding: Callable[[str], AbstractContextManager[Space]],
        cache_mb: int,
    ) -> None:
        self._broker = broker
        self._serving = serving
        self._disk = disk
        self._spaces = spaces
        self._holding = holding
        self._cache_mb = cache_mb
        self._next_trim = 0.0
        self._swept: dict[str, int] = {}  # by space, the last forgetting that this process has carried out
        self._lock = threading.Lock()

    def sweep(self) -> None:
        with self._lock:
            opened = set(self._spaces.ids())
            self._disk.touch(opened)
            held = [*opened.union(self._disk.spaces())]  # first: a space has its row before it has a folder
            rows = self._broker.rows("SELECT space, forgot FROM heads WHERE space = ANY(%s)", (held,))
            forgot: dict[str, int] = dict(rows)
            for space in held:
                try:
                    self._sweep_one(space, forgot.get(space), space in opened)
                except UnavailableError:
                    raise
                except Exception as error:  # one space must not hold up the rest, and its words stay out of the log
                    _log.error("The cache of space %s wasn't swept (%s).", space, type(error).__name__)
            drop_expired(self._broker)
            if time.monotonic() >= self._next_trim:
                self._next_trim = time.monotonic() + TRIM_SECONDS
                for space in self._disk.surplus(self._cache_mb << 20):
                    if self._disk.is_idle(space):  # still
                        self._drop(space)

    def _sweep_one(self, space: str, forgot: int | None, is_open: bool) -> None:
        if forgot is None:
            self._drop(space)
        elif forgot != self._swept.get(space, 0):
            try:
                # Another process may have seen to the disk, but not to what this one has open.
                if is_open or self._disk.swept(space) != forgot:
                    self._erase(space)
                    self._disk.note_swept(space, forgot)
                self._swept[space] = forgot
            except UnavailableError:
                raise
            except GarnerError:  # a space that can't be indexed must not keep its old index
                self._drop(space)

    def _erase(self, space: str) -> None:
        """This also finishes a forgetting that a crash cut short."""
        with self._holding(space) as one, one.turn:
            Brain.over(Actor(), [Reach(one, Role.OWNER)]).sync(keyword=True)
            for job in (log.PACKS, log.LOCAL):  # a visitor who may only read could not do them in the database
                erasure.ask_for(one, job)
            if not one.shared:
                return
            stays, forgotten = erasure.question_test(one.db, own=False), Forgotten(one.db)
        # Each person's record of questions lists what the team's space served them.
        query = "SELECT id FROM spaces WHERE person IS NOT NULL AND tenant = (SELECT tenant FROM spaces WHERE id = %s)"
        for (private,) in self._broker.rows(query, (space,)):
            with granted(self._broker, writes=[private]):
                questions.clear(PostgresStore(self._serving, private), stays, forgotten)

    def _drop(self, space: str) -> None:
        """One that is in use waits for the next sweep."""
        self._swept.pop(space, None)
        self._spaces.discard(space, partial(self._disk.remove, space))

    @contextmanager
    def running(self, seconds: float) -> Iterator[None]:

        def keep(ended: threading.Event) -> None:
            while not ended.is_set():
                try:
                    self.sweep()
                except Exception as error:
                    _log.warning("The cache wasn't swept, and will be next time (%s).", type(error).__name__)
                ended.wait(seconds)

        with meanwhile("garner_sweep", keep):
            yield
