"""What models have cost, against the budgets."""

import click

from garner.cli.output import Session, command, say, say_list
from garner.learning.spend import ESTIMATED, UNPRICED, Budget, Spending, Total, Usage, bars, dollars
from garner.rules.wording import count

_BAR = 24


@command()
@click.option("--since", metavar="DATE", help="The first day. Default: the first of the last day's month.")
@click.option("--until", metavar="DATE", help="The last day. Default: today.")
@click.option("--daily", type=float, metavar="DOLLARS", help="Set the daily budget.")
@click.option("--monthly", type=float, metavar="DOLLARS", help="Set the monthly budget.")
def spend(session: Session, since: str | None, until: str | None, daily: float | None, monthly: float | None) -> None:
    """Show what models cost, by day, model, purpose, person and conversation."""
    if daily is not None or monthly is not None:
        session.brain.set_budgets(daily=daily, monthly=monthly)
    session.show(session.brain.spend(since, until), _show)


def _show(spent: Spending) -> None:
    for budget in spent.budgets:
        _show_budget(budget)
    say("To change a budget: garner spend --daily DOLLARS --monthly DOLLARS", dim=True)
    _show_usage(f"Garner's own calls, {spent.since} to {spent.until}", spent.own)
    if spent.observed.total.calls:
        _show_usage("Your agents, at list prices and outside the budgets", spent.observed)


def _show_budget(budget: Budget) -> None:
    figures = f"{dollars(budget.cost)} of {dollars(budget.limit)} ({budget.used:.0%})"
    say(f"{budget.name:<12}{_bar(budget.used):░<{_BAR}}  {figures}", fg="red" if budget.used >= 1 else None)


def _show_usage(heading: str, usage: Usage) -> None:
    say(f"\n{heading}: {dollars(usage.total.cost)}, {count(usage.total.calls, 'call')}", bold=True)
    if not usage.total.calls:
        return
    _, costs = bars(usage.days)
    most = max(costs.values()) or 1
    for name, cost in costs.items():
        say(f"  {name:<10} {dollars(cost):>10}  {_bar(float(cost / most))}".rstrip())
    for field, totals in usage.by.items():
        say(f"By {field}")
        say_list([_line(total) for total in totals])
    for number, note in ((usage.total.unpriced, UNPRICED), (usage.total.estimated, ESTIMATED)):
        if number:
            say(f"{number:,} {note}.", dim=True)


def _line(total: Total) -> str:
    name = " ".join(total.name.split()) or "(none)"
    return f"{dollars(total.cost):>10} {count(total.calls, 'call'):>12}  {name}" + f" ({total.flags})" * bool(
        total.flags
    )


def _bar(share: float) -> str:
    return "█" * int(min(share, 1) * _BAR) or "▏" * (share > 0)
