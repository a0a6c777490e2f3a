"""A person's own page: their tokens, their provider, and a copy of their private space."""

from datetime import timedelta

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from garner.errors import InputError, RefusedError
from garner.rules.constitution import MINE
from garner.server.identity import callers, invitations, tokens
from garner.server.identity.tokens import Kind
from garner.server.pages import entrance
from garner.server.site import caller, show, site
from garner.web import context
from garner.web.api.table import PREFIX
from garner.web.rendering import Form, action, done

_LONGEST_DAYS = 3650
_TO_CONNECT = timedelta(minutes=10)


class AgentWanted(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    read_only: bool = False


def account(request: Request, secret: str = "") -> Response:
    person = caller(request).person
    held = tokens.listed(site(request).broker, person.tenant, person.id)
    return show(request, "account", tokens=held, is_connected=_is_connected(request), secret=secret, here="/account")


@action
def new_token(request: Request, form: Form) -> Response:
    me, days = caller(request), form["days"].strip()
    if form["kind"] not in (Kind.PERSON, Kind.AGENT, Kind.READER):
        raise InputError("Choose whom the token is for: an agent, an agent that only reads, or yourself.")
    if days and not (days.isdecimal() and len(days) < 5 and 1 <= int(days) <= _LONGEST_DAYS):
        raise InputError(
            f"A token lasts from 1 to {_LONGEST_DAYS:,} days. Leave that empty for one that doesn't expire."
        )
    if form["kind"] == Kind.PERSON:  # or a stolen session could make itself a fresh sign-in
        me.require_fresh("make a personal token")
    lasts = timedelta(int(days)) if days else None
    return account(request, tokens.issue(site(request).broker, me.person, Kind(form["kind"]), form["name"], lasts))


@action
def revoke(request: Request, form: Form) -> Response:
    require_a_way_back(request, form["id"])
    person = caller(request).person
    tokens.revoke(site(request).broker, person.tenant, form["id"], person.id)
    return done(request, "/account", "It is revoked.")


def require_a_way_back(request: Request, revoked: str) -> None:
    person = caller(request).person
    held = tokens.listed(site(request).broker, person.tenant, person.id)
    if [token.id for token in held if token.kind is Kind.PERSON] == [revoked] and not _is_connected(request):
        raise RefusedError("That is your only personal token, so you couldn't sign in again. Make another first.")


@action
def connect(request: Request, form: Form) -> Response:
    caller(request).require_fresh("connect an account")
    invitation = invitations.invite_back(site(request).broker, caller(request).person, _TO_CONNECT)
    return entrance.to_provider(request, "/account", invitation=invitation, afresh=True)


@action
def export(request: Request, form: Form) -> Response:
    return download(request, MINE)


def download(request: Request, space: str) -> Response:
    from garner.server.transfer import export_archive

    caller(request).require_fresh("export a space")
    headers = {"Content-Disposition": f'attachment; filename="garner-{space}.zip"'}
    return Response(export_archive(context.brain(request).working_in(space)), 200, headers, "application/zip")


@action
def sign_out(request: Request, form: Form) -> Response:
    here, response = site(request), RedirectResponse("/signin", 303)
    tokens.close_session(here.broker, here.cookie(request, entrance.SESSION))
    here.set_cookie(response, entrance.SESSION, "", 0)
    return response


def me(request: Request) -> Response:
    who = caller(request)
    return JSONResponse({"name": who.person.name, "role": who.role, "tenant": who.tenant.name, "agent": who.is_agent})


async def agent_token(request: Request) -> Response:
    who = caller(request)
    if who.is_agent:
        raise RefusedError("An agent can't make tokens. Use your personal token.")
    try:
        wanted = msgspec.json.decode(await request.body(), type=AgentWanted)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{str(error)[:300]}. `agent_token` takes a JSON object with name, read_only in it.") from None
    kind = Kind.READER if wanted.read_only else Kind.AGENT
    return JSONResponse(
        {"token": await run_in_threadpool(tokens.issue, site(request).broker, who.person, kind, wanted.name)}
    )


def _is_connected(request: Request) -> bool:
    oidc = site(request).settings.oidc
    return oidc is not None and callers.is_connected(site(request).broker, caller(request).person, oidc.issuer)


routes = [
    Route("/account", account),
    Route("/account/tokens", new_token, methods=["POST"]),
    Route("/account/revoke", revoke, methods=["POST"]),
    Route("/account/connect", connect, methods=["POST"]),
    Route("/account/export", export, methods=["POST"]),
    Route("/signout", sign_out, methods=["POST"]),
    Route(f"{PREFIX}/me", me),
    Route(f"{PREFIX}/agent_token", agent_token, methods=["POST"]),
]
