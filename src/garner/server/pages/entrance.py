"""The routes that strangers may use: signing in, and accepting an invitation."""

import functools
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from garner.errors import GarnerError, NotFoundError, RefusedError
from garner.server.identity import callers, invitations, tokens
from garner.server.identity.people import Person
from garner.server.identity.tokens import Kind
from garner.server.site import CALLBACK, show, site
from garner.web.rendering import Form, local, status_of

SESSION = "session"

_ATTEMPT = "sign-in"
_ATTEMPT_SECONDS = 600
_NO_PROVIDER = "This server has no sign-in provider. Sign in with your token."


def _step(take: Callable[[Request, Form], Response]) -> Callable[[Request], Awaitable[Response]]:
    """Counted against the sender's address. A failure leads back to the sign-in page."""

    @functools.wraps(take)
    async def endpoint(request: Request) -> Response:
        site(request).sign_ins.spend(request.client and request.client.host)
        async with request.form() as data:
            form = Form(data)
            try:
                return await run_in_threadpool(take, request, form)
            except GarnerError as error:
                return show(
                    request, "sign_in", status_of(error), problem=str(error), next=local(form["next"]), again=""
                )

    return endpoint


def sign_in_page(request: Request) -> Response:
    given = request.query_params
    return show(request, "sign_in", problem="", next=local(given.get("next", "")), again=given.get("again", ""))


@_step
def sign_in(request: Request, form: Form) -> Response:
    secret = form["token"].strip()
    caller = callers.by_token(site(request).broker, secret)
    if caller is None:
        raise RefusedError("That token doesn't work. It may be mistyped, expired or revoked, or its account suspended.")
    if caller.kind is not Kind.PERSON:
        raise RefusedError("That isn't a personal token. An agent's token doesn't sign in.")
    return _signed_in(request, RedirectResponse(local(form["next"]), 303), caller.person, datetime.now(UTC), secret)


@_step
def invitation_page(request: Request, form: Form) -> Response:
    """Only a look, since chat and mail programs open links by themselves."""
    secret = request.query_params.get("invitation", "")
    return show(request, "join", invitation=invitations.read(site(request).broker, secret), secret=secret)


@_step
def join(request: Request, form: Form) -> Response:
    person = invitations.accept(site(request).node, form["invitation"])
    secret = tokens.issue(site(request).broker, person, Kind.PERSON, "Sign-in")
    return _signed_in(
        request, show(request, "welcome", person=person, secret=secret), person, datetime.now(UTC), secret
    )


@_step
def start_with_provider(request: Request, form: Form) -> Response:
    """A POST, or a link from elsewhere could tie a visitor's account to someone else's invitation."""
    return to_provider(request, form["next"], invitation=form["invitation"], afresh=bool(form["again"]))


def to_provider(request: Request, then: str, *, invitation: str, afresh: bool) -> Response:
    if not (provider := site(request).provider):
        raise NotFoundError(_NO_PROVIDER)
    attempt = tokens.new_secret()
    address = provider.sign_in_url(attempt, afresh=afresh)
    response = show(request, "leaving", address=address)
    response.headers["Refresh"] = f"0; url={address}"  # the pages' policy lets no form be redirected to another site
    kept = urlencode({"attempt": attempt, "invitation": invitation[:100], "next": then if len(then) < 1000 else ""})
    site(request).set_cookie(response, _ATTEMPT, kept, _ATTEMPT_SECONDS)
    return response


@_step
def back_from_provider(request: Request, form: Form) -> Response:
    here, given = site(request), request.query_params
    kept = dict(parse_qsl(here.cookie(request, _ATTEMPT)))
    if not here.provider:
        raise NotFoundError(_NO_PROVIDER)
    if "attempt" not in kept or "code" not in given:
        raise RefusedError("The sign-in was cancelled, or it took too long. Start again.")
    identity, proven = here.provider.signed_in(kept["attempt"], given.get("state", ""), given["code"])
    if "invitation" in kept:
        if callers.is_taken(here.broker, identity):
            raise RefusedError("That account belongs to someone on this server already. Use another, or a token.")
        callers.connect(here.broker, identity, invitations.accept(here.node, kept["invitation"]))
        proven = datetime.now(UTC)  # by the invitation, which could have been taken as a token too
    if not (caller := callers.by_identity(here.broker, identity, Kind.SESSION)):
        raise RefusedError("That account is in no team here, or is suspended. Ask an owner for an invitation.")
    response = RedirectResponse(local(kept.get("next", "")), 303)
    here.set_cookie(response, _ATTEMPT, "", 0)
    return _signed_in(request, response, caller.person, proven)


def protected_resource(request: Request) -> Response:
    """Tells an MCP client where to get a token (RFC 9728)."""
    settings = site(request).settings
    if not (settings.oidc and settings.oidc.audience):
        raise NotFoundError("This server takes only its own tokens. Make one on your Account page.")
    return JSONResponse({"resource": settings.url, "authorization_servers": [settings.oidc.issuer]})


def _signed_in(
    request: Request, response: Response, person: Person, proven: datetime | None, token: str = ""
) -> Response:
    here = site(request)
    tokens.close_session(here.broker, here.cookie(request, SESSION))
    session = tokens.open_session(here.broker, person, proven, token)
    here.set_cookie(response, SESSION, session, tokens.SESSION.total_seconds())
    return response


routes = [
    Route("/signin", sign_in_page),
    Route("/signin", sign_in, methods=["POST"]),
    Route("/signin/provider", start_with_provider, methods=["POST"]),
    Route(CALLBACK, back_from_provider),
    Route("/join", invitation_page),
    Route("/join", join, methods=["POST"]),
    Route("/.well-known/oauth-protected-resource", protected_resource),
]
