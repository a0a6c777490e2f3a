"""The models that are named, and what has been spent against the budgets."""

from datetime import UTC, datetime
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from garner.index.space import Space
from garner.llm import ledger, prices, settings
from garner.llm.account import account_of
from garner.llm.ledger import Call
from garner.llm.prices import Pricing
from garner.llm.replies import Tokens
from garner.llm.settings import Model, Purpose, Settings
from garner.llm.tab import starts
from garner.rules.constitution import Actor

_UNPLACED = {"url": "the server's", "key_env": "", "command": ("the server's",)}


class Named(Struct, frozen=True):
    purpose: Purpose
    model: Model
    pricing: Pricing


class Spend(Struct, frozen=True):
    cost: Decimal
    budget: float | None
    calls: int
    unpriced: int  # of those, charged at the dearest known rate
    estimated: int  # of those, charged the most that they could have cost


class Overview(Struct, frozen=True):
    models: list[Named]
    today: Spend
    month: Spend
    observed: Spend  # this month, by agents, as their transcripts tell it


def overview(space: Space, actor: Actor) -> Overview:
    account, models = account_of(space, actor), named(settings.of(space))
    if space.store.common:  # where they are reached is the operator's business
        models = [replace(one, model=replace(one.model, **_UNPLACED)) for one in models]
    day, month = starts(datetime.now(UTC), account.time_zone(space.policy.time_zone))
    calls, budgets = account.rows(space.db, month), account.budgets()
    return Overview(
        models,
        summed([call for call in calls if call.at >= day], budgets.daily),
        summed(calls, budgets.monthly),
        summed(ledger.observed_rows(space.db, month), None),
    )


def named(chosen: Settings) -> list[Named]:
    now = datetime.now(UTC)
    return [Named(purpose, model, prices.cost_of(model, Tokens(), now)[1]) for purpose, model in chosen.models.items()]


def summed(calls: list[Call], budget: float | None) -> Spend:
    paid = [call for call in calls if call.cost]
    unpriced = sum(call.pricing is Pricing.UNKNOWN for call in paid)
    return Spend(ledger.total(calls), budget, len(calls), unpriced, sum(call.estimated for call in paid))
