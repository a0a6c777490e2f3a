"""What models have cost, against the budgets."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import InputError
from garner.learning.spend import ESTIMATED, UNPRICED, Usage, bars, dollars
from garner.web import context
from garner.web.dashboards import columns, period, show
from garner.web.filters import day
from garner.web.rendering import Form, action, done


def spend(request: Request) -> Response:
    spent = context.brain(request).spend(*period(request))
    return show(request, "spend.html", spent=spent, chart=_chart, dollars=dollars, flags=(UNPRICED, ESTIMATED))


def _chart(usage: Usage) -> dict[str, object]:
    step, costs = bars(usage.days)
    drawn = columns({f"{day(name)}: {dollars(cost)}": float(cost) for name, cost in costs.items()})
    ends = {"first": day(min(costs)), "last": day(max(costs)), "top": dollars(max(costs.values()))}
    return {"title": f"Cost by {step}", "columns": drawn, **ends}


@action
def budgets(request: Request, form: Form) -> Response:
    try:
        limits = {name: float(form[name]) for name in ("daily", "monthly") if form[name].strip()}
    except ValueError:
        raise InputError("Write each budget as a number of dollars, such as 2.50.") from None
    context.brain(request).set_budgets(**limits)
    return done(request, form["back"], "The budgets are set.")


routes = [Route("/spend", spend), Route("/spend/budgets", budgets, methods=["POST"])]
