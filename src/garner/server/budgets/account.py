"""Holding each call to its tenant's and its person's budget, whichever node makes it."""

import logging
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from garner.errors import GarnerError, UnavailableError
from garner.llm.errors import BudgetError, CallError, SeamError
from garner.llm.ledger import Call
from garner.llm.settings import Budgets
from garner.rules.constitution import Action, Actor
from garner.server.budgets import JOBS, TIME_ZONE, Standing, spend_at
from garner.store.change import Change, commit
from garner.store.postgres.access import Connection, Database
from garner.store.postgres.store import PostgresStore

_log = logging.getLogger(__name__)


class TenantAccount:
    """In the shared space it shows the tenant's calls, and in a private one that person's."""

    def __init__(self, broker: Database, store: PostgresStore, shared: bool, actor: Actor) -> None:
        self._broker = broker
        self._store = store
        self._shared = shared
        self._actor = actor

    def _payer(self, db: Connection) -> tuple[str, str]:
        """The tenant, and the person: whoever owns this space, else whoever is calling."""
        query = """SELECT one.tenant, coalesce(one.person, caller.person, %s) FROM spaces one
            LEFT JOIN spaces caller ON caller.tenant = one.tenant AND caller.person = %s WHERE one.id = %s"""
        if found := db.execute(query, (JOBS, self._actor.id, self._store.space)).fetchone():
            return found[0], found[1]
        raise BudgetError("This space is gone, and has no budget.")

    def time_zone(self, policys: str) -> str:
        return TIME_ZONE

    def budgets(self) -> Budgets:
        with self._broker.transaction() as db:
            tenant, person = self._payer(db)
            spend = spend_at(db, tenant, datetime.now(UTC))
        return (spend.tenant if self._shared else spend.people[person]).budgets

    def rows(self, index: sqlite3.Connection, since: datetime | None = None) -> list[Call]:
        with self._broker.transaction() as db:
            tenant, person = self._payer(db)
            query = """SELECT call FROM spend WHERE tenant = %s AND (%s OR person = %s)
                AND at >= coalesce(%s, '-infinity'::timestamptz) ORDER BY at, id"""
            found = db.execute(query, (tenant, self._shared, person, since), binary=True).fetchall()
        return [msgspec.json.decode(call, type=Call) for (call,) in found]

    def reserve(self, call: Call, seconds: float, time_zone: str) -> None:
        """If its node dies, a call stays at the most that it could have cost."""
        with self._broker.transaction() as db:
            tenant, person = self._payer(db)
            db.execute("SELECT 1 FROM tenants WHERE id = %s FOR NO KEY UPDATE", (tenant,))  # one reservation at a time
            spend = spend_at(db, tenant, call.at)
            _require_room(call, "the team's", spend.tenant, "an owner or the server's operator")
            if person != JOBS:
                _require_room(call, "your", spend.people[person], "an owner")
            row = tenant, call.id, person, call.at, call.cost, _listed(call, person)
            db.execute("INSERT INTO spend VALUES (%s, %s, %s, %s, %s, %b)", row)

    def settle(self, call: Call) -> None:
        """The reply is paid for, so it is not lost for a fault here: the reservation then stands."""
        with suppress(UnavailableError, BudgetError), self._broker.transaction() as db:
            tenant, person = self._payer(db)
            query = "UPDATE spend SET cost = %s, call = %b WHERE tenant = %s AND id = %s"
            db.execute(query, (call.cost, _listed(call, person), tenant, call.id))
        with suppress(GarnerError):  # for the space's own history, which an export takes along
            change = Change(self._actor, Action.SPEND)
            change.add(call)
            commit(self._store, None, change)

    def told(self, error: SeamError) -> SeamError:
        """Addresses and keys are the operator's business. What a model said may quote a tenant, so isn't logged."""
        _log.warning("A call to a model failed (%s). `garner server model` shows what is named.", type(error).__name__)
        said = "The server's model is not available. Try again later, or tell the server's operator."
        return CallError(said, maybe_billed=error.maybe_billed) if isinstance(error, CallError) else type(error)(said)


def _listed(call: Call, person: str) -> bytes:
    """Owners see this, so it doesn't say which conversation in a private space it was for."""
    return msgspec.json.encode(replace(call, person=person or call.person, job="", conversation=""))


def _require_room(call: Call, whose: str, standing: Standing, who: str) -> None:
    periods = ("monthly", standing.month, standing.budgets.monthly), ("daily", standing.today, standing.budgets.daily)
    for period, spent, budget in periods:
        if not budget:  # free models too, so that a tenant can keep its text from them
            raise BudgetError(f"Models are off, as {whose} {period} budget is $0. Ask {who} to raise it.")
        if call.cost and float(spent + call.cost) > budget:
            raise BudgetError(
                f"The call could cost ${call.cost}, and ${spent} of {whose} {period} budget of ${budget:.2f} is used. "
                f"Wait, or ask {who} to raise it."
            )
