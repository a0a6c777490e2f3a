"""This machine's running tab: calls are reserved and settled here, and published to the vault in batches.

A reservation never touches the synced folder. A row stays after it is published, so that a budget
check can't miss one that is on its way from here to the index.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime

import msgspec
from msgspec.structs import replace

from garner.errors import GarnerError
from garner.index.database import column
from garner.index.space import Space
from garner.llm import ledger, settings
from garner.llm.errors import BudgetError, NoModelError, SeamError
from garner.llm.ledger import Call, Outcome
from garner.llm.prices import Pricing
from garner.llm.settings import Budgets
from garner.rules import days
from garner.rules.constitution import Action, Actor
from garner.store.change import Change, commit

_SCHEMA = "CREATE TABLE IF NOT EXISTS calls (id TEXT PRIMARY KEY, body BLOB, due REAL, published INTEGER)"
_BATCH_SECONDS = 300
_KEPT_SECONDS = 40 * 86400  # longer than any month
_WAIT_SECONDS = 60


def starts(now: datetime, time_zone: str) -> tuple[datetime, datetime]:
    """When the brain's day and month began."""
    today = days.day_at(now, time_zone)
    return days.midnight(today, time_zone), days.midnight(today.replace(day=1), time_zone)


class Tab:
    """Threads and processes may use it at once."""

    def __init__(self, space: Space, actor: Actor) -> None:
        self._file = space.local / "spend.sqlite"
        self._space = space
        self._actor = actor
        self._next_batch = 0.0

    @classmethod
    def of(cls, space: Space, actor: Actor) -> Tab:
        """The space closes it, which publishes what is left."""
        tab: Tab = space.cache.setdefault("tab", cls(space, actor))
        return tab

    def budgets(self) -> Budgets:
        return settings.of(self._space).budgets

    def time_zone(self, policys: str) -> str:
        return policys

    def told(self, error: SeamError) -> SeamError:
        return error

    def rows(self, index: sqlite3.Connection, since: datetime | None = None) -> list[Call]:
        published = ledger.rows(index, since)
        with self._turn() as db:
            return _with_own(db, published, since)

    def reserve(self, call: Call, seconds: float, time_zone: str) -> None:
        day, month = starts(call.at, time_zone)
        budgets, published = self.budgets(), self._published(month) if call.cost else []
        with self._turn() as db:
            calls = _with_own(db, published, month)
            _require_room(call, "monthly", budgets.monthly, calls)
            _require_room(call, "daily", budgets.daily, [other for other in calls if other.at >= day])
            _put(db, call, time.time() + seconds)

    def _published(self, since: datetime) -> list[Call]:
        """Through a connection of its own, as another thread may be using the space's."""
        with closing(Space(self._space.name, self._space.store)) as space:
            space.catch_up()
            return ledger.rows(space.db, since)

    def settle(self, call: Call) -> None:
        with self._turn() as db:
            _put(db, call, time.time())
        if time.monotonic() >= self._next_batch:
            self._next_batch = time.monotonic() + _BATCH_SECONDS
            self.close()

    def close(self) -> None:
        """Publish. If the vault can't be written, the rows still count here, and go with the next batch."""
        with suppress(GarnerError), self._turn() as db:
            change = Change(self._actor, Action.SPEND)
            for body in column(db, "SELECT body FROM calls WHERE NOT published"):
                if (call := msgspec.json.decode(body, type=Call)).outcome is not Outcome.PENDING:
                    change.add(call)
                    db.execute("UPDATE calls SET published = 1 WHERE id = ?", (call.id,))
            db.execute("DELETE FROM calls WHERE published AND due < ?", (time.time() - _KEPT_SECONDS,))
            if change:
                commit(self._space.store, None, change)

    @contextmanager
    def _turn(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=_WAIT_SECONDS, isolation_level=None)) as db, db:
                db.execute("BEGIN IMMEDIATE")
                db.execute(_SCHEMA)
                _give_up_overdue(db)
                yield db
        except (sqlite3.Error, msgspec.DecodeError) as error:
            advice = "Check its disk. If it is damaged, delete it: only the last few minutes' calls are lost."
            raise NoModelError(f"{self._file} can't be used ({error}), so no budget can be kept. {advice}") from error


def _put(db: sqlite3.Connection, call: Call, due: float) -> None:
    db.execute("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, 0)", (call.id, msgspec.json.encode(call), due))


def _give_up_overdue(db: sqlite3.Connection) -> None:
    for body in column(db, "SELECT body FROM calls WHERE NOT published AND due < ?", time.time()):
        if (call := msgspec.json.decode(body, type=Call)).outcome is Outcome.PENDING:
            _put(db, replace(call, outcome=Outcome.LOST), time.time())


def _with_own(db: sqlite3.Connection, published: list[Call], since: datetime | None) -> list[Call]:
    own = [msgspec.json.decode(body, type=Call) for body in column(db, "SELECT body FROM calls")]
    return ledger.merged(call for call in [*published, *own] if not since or call.at >= since)


def _require_room(call: Call, period: str, budget: float, calls: list[Call]) -> None:
    spent = ledger.total(calls)
    if call.cost and float(spent + call.cost) > budget:
        unknown = f" {call.model} has no known price, so the dearest is assumed: name it again with --price."
        raise BudgetError(
            f"The call could cost ${call.cost}, and ${spent} of the {period} budget of ${budget:.2f} is used. "
            f"Wait, or raise it with `garner model --{period} DOLLARS`.{unknown * (call.pricing is Pricing.UNKNOWN)}"
        )
