"""On a server: the switch between one's own space and the team's, and what crosses from one to the other."""

from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from garner.errors import InputError
from garner.web import context
from garner.web.dashboards import paged, show
from garner.web.rendering import Form, Tone, action, done

_COOKIE_SECONDS = 365 * 24 * 60 * 60
_TOLD = {
    "waiting": "Shared. It waits for a reviewer",
    "approved": "The team has this already",
    "known": "The team has this already",
    "rejected": "A reviewer has turned this down before",
}


@action
def switch(request: Request, form: Form) -> Response:
    if form["to"] not in context.visit(request).spaces:
        raise InputError("There is no such space to switch to.")
    response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
    response.set_cookie(context.SPACE_COOKIE, form["to"], _COOKIE_SECONDS, httponly=True, samesite="lax")
    return response


def listed(request: Request) -> Response:
    return show(request, "shares.html", listed=paged(request, context.brain(request).shares()))


@action
def share(request: Request, form: Form) -> Response:
    shared = context.brain(request).share(form["what"])
    is_waiting = shared.status == "waiting"
    tone: Tone = "warn" if shared.status == "rejected" else "good"
    text = f"{_TOLD[shared.status]}: {shared.title}"
    return done(request, form["back"], text, undo=shared.id if is_waiting else None, tone=tone)


routes = [
    Route("/space", switch, methods=["POST"]),
    Route("/shares", listed),
    Route("/shares", share, methods=["POST"]),
]
