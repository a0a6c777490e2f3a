"""An owner's pages: the team's people, its policy, and leaving with its data."""

import functools
from collections.abc import Awaitable, Callable

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import InputError, PolicyError
from garner.rules.constitution import TEAM
from garner.rules.policy_file import parse_policy
from garner.server import flags
from garner.server.identity import invitations, people, tenants, tokens
from garner.server.identity.people import Person
from garner.server.pages import account
from garner.server.principal import TeamRole
from garner.server.site import caller, show, site
from garner.web import context
from garner.web.rendering import Form, action, done


def owners_action(act: Callable[[Request, Form], Response]) -> Callable[[Request], Awaitable[Response]]:
    @functools.wraps(act)
    def checked(request: Request, form: Form) -> Response:
        caller(request).require_owner()
        return act(request, form)

    return action(checked)


def team(request: Request, link: str = "") -> Response:
    caller(request).require_owner()
    broker, tenant = site(request).broker, caller(request).tenant.id
    listed = {"people": people.listed(broker, tenant), "invitations": invitations.listed(broker, tenant)}
    return show(request, "people", roles=people.ROLES, link=link, here="/admin", **listed)


def one_person(request: Request) -> Response:
    caller(request).require_owner()
    person = member(request, request.query_params.get("member", ""))
    held = tokens.listed(site(request).broker, person.tenant, person.id)
    return show(request, "person", person=person, roles=people.ROLES, tokens=held)


@owners_action
def invite(request: Request, form: Form) -> Response:
    me, here, role = caller(request), site(request), _role(request, form)
    seats = here.settings.limits.people
    secret = invitations.invite(here.broker, me.tenant.id, form["name"], role, seats=seats, inviter=me.person.id)
    return team(request, invitations.link(here.settings.url, secret))


@owners_action
def withdraw(request: Request, form: Form) -> Response:
    invitations.withdraw(site(request).broker, caller(request).tenant.id, form["id"])
    return done(request, "/admin", "The invitation is withdrawn.")


@owners_action
def set_role(request: Request, form: Form) -> Response:
    person, role = member(request, form["member"]), _role(request, form)
    people.set_role(site(request).broker, person, role)
    back = "/account" if person.id == caller(request).person.id else "/admin"
    return done(request, back, f"{person.name}'s role is now {role}.")


@owners_action
def suspend(request: Request, form: Form) -> Response:
    person, suspended = member(request, form["member"]), not form["restore"]
    people.suspend(site(request).broker, person, suspended)
    return done(request, "/admin", f"{person.name} {'is suspended' if suspended else 'can come in again'}.")


@owners_action
def remove(request: Request, form: Form) -> Response:
    person = member(request, form["member"])
    caller(request).require_fresh("remove a person")
    _require_typed(form, person.name)
    people.remove(site(request).node, person)
    return done(request, "/admin", f"{person.name} is removed, and their private space is erased.")


@owners_action
def revoke(request: Request, form: Form) -> Response:
    account.require_a_way_back(request, form["id"])
    tokens.revoke(site(request).broker, caller(request).tenant.id, form["id"])
    return done(request, form["back"], "It is revoked.")


def policy(request: Request) -> Response:
    caller(request).require_owner()
    brain, problem, narrowed = context.brain(request).working_in(TEAM), "", {}
    written = brain.policy_file()
    try:
        asked = msgspec.structs.asdict(parse_policy(written.text.encode()))
        narrowed = {
            name: value for name, value in msgspec.structs.asdict(brain.policy()).items() if value != asked[name]
        }
    except PolicyError as error:  # this is the one place where it can be mended
        problem = str(error)
    on = flags.in_force(site(request).settings.flags, caller(request).tenant.flags)
    features = {flag: flag in on for flag in flags.Flag}
    return show(request, "policy", written=written, problem=problem, narrowed=narrowed, features=features)


@owners_action
def set_policy(request: Request, form: Form) -> Response:
    context.brain(request).working_in(TEAM).set_policy(form["text"], form["hash"])
    return done(request, "/admin/policy", "The policy is in force.")


def data(request: Request) -> Response:
    caller(request).require_owner()
    return show(request, "data")


@owners_action
def export(request: Request, form: Form) -> Response:
    return account.download(request, TEAM)


@owners_action
def delete(request: Request, form: Form) -> Response:
    me = caller(request)
    me.require_fresh("delete the team")
    _require_typed(form, me.tenant.name)
    tenants.delete(site(request).node, me.tenant.id)
    return show(request, "deleted")


def member(request: Request, given: str) -> Person:
    """Only ever one of the caller's own team."""
    return people.find(site(request).broker, caller(request).tenant.id, given)


def _role(request: Request, form: Form) -> TeamRole:
    if (role := people.role_of(form["role"])) is TeamRole.OWNER:  # or a stolen session could invite a fresh owner
        caller(request).require_fresh("make someone an owner")
    return role


def _require_typed(form: Form, name: str) -> None:
    if " ".join(form["confirm"].split()) != name:
        raise InputError(f"Nothing was erased. To go ahead, type the name exactly: {name}")


routes = [
    Route("/admin", team),
    Route("/admin/person", one_person),
    Route("/admin/policy", policy),
    Route("/admin/policy", set_policy, methods=["POST"]),
    Route("/admin/data", data),
    Route("/admin/invite", invite, methods=["POST"]),
    Route("/admin/withdraw", withdraw, methods=["POST"]),
    Route("/admin/role", set_role, methods=["POST"]),
    Route("/admin/suspend", suspend, methods=["POST"]),
    Route("/admin/remove", remove, methods=["POST"]),
    Route("/admin/revoke", revoke, methods=["POST"]),
    Route("/admin/export", export, methods=["POST"]),
    Route("/admin/delete", delete, methods=["POST"]),
]
