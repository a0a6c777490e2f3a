"""Who did what and when, and what was asked."""

from datetime import datetime

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.review.undo import FINAL
from garner.rules.constitution import Action
from garner.web import context
from garner.web.dashboards import LISTED, paged, show
from garner.web.filters import day, deed
from garner.web.rendering import number


def changes(request: Request) -> Response:
    chosen = request.query_params.get("action") or None
    entries = paged(request, context.brain(request).log(limit=_through_this_page(request), action=chosen))
    return show(
        request,
        "log.html",
        listed=entries,
        chosen=chosen,
        actions=sorted(Action, key=deed),
        final=FINAL,
        moment=_moment,
    )


def asked(request: Request) -> Response:
    questions = context.brain(request).asked(limit=_through_this_page(request))
    return show(request, "log_asked.html", listed=paged(request, questions), moment=_moment)


def _through_this_page(request: Request) -> int:
    """And one more, which tells whether a page follows."""
    return number(request, "start") + LISTED + 1


def _moment(at: str) -> str:
    return f"{day(at)}, {datetime.fromisoformat(at).astimezone():%H:%M}"


routes = [Route("/log", changes), Route("/log/asked", asked)]
