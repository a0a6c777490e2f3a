"""The report on spend."""

from collections.abc import Iterator
from datetime import date

from garner.index.space import Space
from garner.learning.reports.writing import chart, table
from garner.learning.spend import ESTIMATED, UNPRICED, Spending, Total, Usage, bars, dollars, spending
from garner.rules.constitution import Actor
from garner.rules.wording import count

_ROWS = 10


def markdown(space: Space, actor: Actor, since: date | None, until: date | None) -> str:
    return "\n\n".join(_parts(spending(space, actor, since, until)))


def _parts(spent: Spending) -> Iterator[str]:
    yield f"# Spend, {spent.since} to {spent.until}"
    labels = [f"{budget.name}: {dollars(budget.cost)} of {dollars(budget.limit)}" for budget in spent.budgets]
    used = [round(100 * budget.used, 1) for budget in spent.budgets]
    yield chart("hbar", "Budgets used", labels, {"Used": used}, unit="%", out_of=100)
    yield "To change a budget: `garner spend --daily DOLLARS --monthly DOLLARS`."
    yield "## Garner's own calls"
    yield from _usage(spent.own)
    if spent.observed.total.calls:
        yield "## Your agents"
        yield "As their transcripts tell it, at list prices. This counts against no budget."
        yield from _usage(spent.observed)


def _usage(usage: Usage) -> Iterator[str]:
    total = usage.total
    if not total.calls:
        yield "No model was called in this period."
        return
    yield f"**{dollars(total.cost)}** for {count(total.calls, 'call')} and {total.tokens:,} tokens."
    step, costs = bars(usage.days)
    yield chart("bar", f"Cost by {step}", list(costs), {"Cost": list(map(float, costs.values()))}, unit="$")
    for field, totals in usage.by.items():
        header = [field.capitalize(), "Calls", "Tokens", "Cost"]
        yield table(header, map(_row, totals[:_ROWS]), numbers=header[1:])
        if rest := totals[_ROWS:]:
            yield f"And {len(rest):,} more, for {dollars(sum(other.cost for other in rest))}."
    notes = (total.unpriced, UNPRICED), (total.estimated, ESTIMATED)
    yield from (f"> {note.capitalize()}." for number, note in notes if number)


def _row(total: Total) -> list[str]:
    name = (total.name or "(none)") + f" ({total.flags})" * bool(total.flags)
    return [name, f"{total.calls:,}", f"{total.tokens:,}", dollars(total.cost)]
