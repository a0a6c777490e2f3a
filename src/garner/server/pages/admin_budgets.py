"""An owner's view of what the team spends on models, and its budgets."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import InputError
from garner.learning.spend import dollars
from garner.llm.settings import Budgets
from garner.server import budgets
from garner.server.identity import people
from garner.server.pages.admin import member, owners_action
from garner.server.site import caller, show, site
from garner.web.rendering import Form, done


def spend(request: Request) -> Response:
    caller(request).require_owner()
    broker, tenant = site(request).broker, caller(request).tenant.id
    names = {person.id: person.name for person in people.listed(broker, tenant)}
    return show(request, "budgets", spent=budgets.spend(broker, tenant), names=names, dollars=dollars)


@owners_action
def set_budgets(request: Request, form: Form) -> Response:
    scope = form["scope"]
    if scope not in (budgets.TENANT, budgets.EVERYONE):  # so never the operator's allowance
        scope = member(request, scope).id
    try:
        wanted = None if form["default"] else Budgets(float(form["daily"]), float(form["monthly"]))
    except ValueError:
        raise InputError("Write each budget as a number of dollars, such as 2.50.") from None
    budgets.set_budgets(site(request).broker, caller(request).tenant.id, scope, wanted)
    return done(request, "/admin/budgets", "The budgets are set.")


routes = [Route("/admin/budgets", spend), Route("/admin/budgets", set_budgets, methods=["POST"])]
