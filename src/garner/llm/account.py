"""Who pays for a space's calls: its owner on this machine, or a tenant of a server."""

import sqlite3
from collections.abc import Callable
from datetime import datetime
from typing import Protocol

from garner.index.space import Space
from garner.llm.errors import SeamError
from garner.llm.ledger import Call
from garner.llm.settings import Budgets
from garner.llm.tab import Tab
from garner.rules.constitution import Actor


class Account(Protocol):
    def budgets(self) -> Budgets:
        """Those that `rows` count against."""

    def time_zone(self, policys: str) -> str:
        """Of the budgets' days and months, given the policy's."""

    def rows(self, index: sqlite3.Connection, since: datetime | None = None) -> list[Call]: ...

    def reserve(self, call: Call, seconds: float, time_zone: str) -> None:
        """Raises BudgetError unless the most that the call could cost fits. It is given up for lost after `seconds`."""

    def settle(self, call: Call) -> None: ...

    def told(self, error: SeamError) -> SeamError:
        """The failure of a call, as the caller may hear of it."""


class HostedSpace(Space):
    """A space on a server."""

    account: Callable[[Actor], Account]


def account_of(space: Space, actor: Actor) -> Account:
    return space.account(actor) if isinstance(space, HostedSpace) else Tab.of(space, actor)
