"""What models cost between two days, by the ledger. Days are the brain's."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from msgspec import Struct

from garner.errors import InputError
from garner.index.space import Space
from garner.llm import ledger
from garner.llm.account import account_of
from garner.llm.ledger import Call
from garner.llm.overview import Spend, summed
from garner.llm.tab import starts
from garner.rules.constitution import Actor
from garner.rules.days import day_at

_MOST_YEARS = 100
_MOST_BARS = 62

UNPRICED = "unpriced: the model has no known price, so the dearest known rate was charged"
ESTIMATED = "estimated: no usage was reported, so the most that the call could have cost was charged"


class Total(Struct, frozen=True):
    name: str  # empty for calls that had none, as those outside any conversation
    cost: Decimal
    calls: int
    tokens: int
    unpriced: int
    estimated: int

    @property
    def flags(self) -> str:
        counts = (self.unpriced, "unpriced"), (self.estimated, "estimated")
        return ", ".join(f"{number:,} {flag}" for number, flag in counts if number)


class Usage(Struct, frozen=True):
    total: Total
    days: list[Total]  # every day of the period
    by: dict[str, list[Total]]  # model, purpose (or an agent's host), person and conversation; dearest first


class Budget(Struct, frozen=True):
    name: str
    cost: Decimal
    limit: float
    used: float  # 1 is all of it


class Spending(Struct, frozen=True):
    since: date
    until: date
    budgets: list[Budget]  # today's and this month's, whatever the period
    own: Usage  # Garner's calls
    observed: Usage  # agents' calls, at list prices and outside the budgets


def spending(space: Space, actor: Actor, since: date | None = None, until: date | None = None) -> Spending:
    """By default up to today, from the first of that month."""
    account = account_of(space, actor)
    zone = account.time_zone(space.policy.time_zone)
    until = until or day_at(datetime.now(UTC), zone)
    days = _days(since or until.replace(day=1), until)
    calls, limits = account.rows(space.db), account.budgets()
    today, month = starts(datetime.now(UTC), zone)
    budgets = [
        _budget("Today", summed([call for call in calls if call.at >= today], limits.daily)),
        _budget("This month", summed([call for call in calls if call.at >= month], limits.monthly)),
    ]
    # A day early, which covers any time zone, and after the epoch, where undated calls are put.
    earliest = datetime.combine(max(days[0] - timedelta(1), date(1970, 1, 2)), datetime.min.time(), UTC)
    observed = ledger.observed_rows(space.db, earliest)
    own = _usage(calls, days, zone, ("model", "purpose", "person", "conversation"))
    agents = _usage(observed, days, zone, ("model", "host", "person", "conversation"))
    return Spending(days[0], until, budgets, own, agents)


def bars(days: list[Total]) -> tuple[str, dict[str, Decimal]]:
    """The series by day, or by month or year if that would be too long to draw, and which it is."""
    for step, letters in (("day", 10), ("month", 7), ("year", 4)):  # noqa: B007
        costs: dict[str, Decimal] = defaultdict(Decimal)
        for day in days:
            costs[day.name[:letters]] += day.cost
        if len(costs) <= _MOST_BARS:
            break
    return step, costs


def dollars(amount: Decimal | float) -> str:
    """Many calls cost less than a cent, and must not read as free."""
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def _days(since: date, until: date) -> list[date]:
    if since > until:
        raise InputError(f"The period would start on {since}, after it ends on {until}. Give an earlier --since.")
    if until.year - since.year > _MOST_YEARS:
        raise InputError(f"The period is over {_MOST_YEARS} years long. Give a later --since or an earlier --until.")
    return [since + timedelta(number) for number in range((until - since).days + 1)]


def _budget(name: str, spend: Spend) -> Budget:
    return Budget(name, spend.cost, spend.budget or 0.0, float(spend.cost) / spend.budget if spend.budget else 1.0)


def _usage(calls: list[Call], days: list[date], zone: str, fields: Iterable[str]) -> Usage:
    daily = _grouped(calls, lambda call: day_at(call.at, zone).isoformat())
    names = [day.isoformat() for day in days]
    within = [call for name in names for call in daily.get(name, ())]
    by = {field: _ranked(within, "provider" if field == "host" else field) for field in fields}
    return Usage(_total("", within), [_total(name, daily.get(name, [])) for name in names], by)


def _ranked(calls: list[Call], field: str) -> list[Total]:
    groups = _grouped(calls, lambda call: getattr(call, field))
    return sorted((_total(*group) for group in groups.items()), key=lambda total: (-total.cost, total.name))


def _grouped(calls: Iterable[Call], key: Callable[[Call], str]) -> dict[str, list[Call]]:
    groups = defaultdict(list)
    for call in calls:
        groups[key(call)].append(call)
    return groups


def _total(name: str, calls: list[Call]) -> Total:
    spend = summed(calls, None)
    tokens = sum(used.input + used.output + used.cache_write + used.cache_read for used in (c.tokens for c in calls))
    return Total(name, spend.cost, spend.calls, tokens, spend.unpriced, spend.estimated)
