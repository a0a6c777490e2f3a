"""The models that are named, and what has been spent against the budgets."""

from datetime import UTC, datetime
from decimal import Decimal

from msgspec import Struct

from garner.index.space import Space
from garner.llm import ledger, prices, settings
from garner.llm.ledger import Call
from garner.llm.prices import Pricing
from garner.llm.replies import Tokens
from garner.llm.settings import Model, Purpose
from garner.llm.tab import Tab, starts
from garner.rules.constitution import Actor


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
    chosen, now = settings.read(space.local), datetime.now(UTC)
    day, month = starts(now, space.policy.time_zone)
    calls = Tab.of(space, actor).rows(space.db, month)
    return Overview(
        [Named(purpose, model, prices.cost_of(model, Tokens(), now)[1]) for purpose, model in chosen.models.items()],
        summed([call for call in calls if call.at >= day], chosen.budgets.daily),
        summed(calls, chosen.budgets.monthly),
        summed(ledger.observed_rows(space.db, month), None),
    )


def summed(calls: list[Call], budget: float | None) -> Spend:
    paid = [call for call in calls if call.cost]
    unpriced = sum(call.pricing is Pricing.UNKNOWN for call in paid)
    return Spend(ledger.total(calls), budget, len(calls), unpriced, sum(call.estimated for call in paid))
