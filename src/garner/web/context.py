"""What the door gave this request."""

from collections.abc import Sequence

from starlette.requests import Request

from garner.brain import Brain
from garner.rules.constitution import MINE
from garner.web.door import Visit

VISIT = "garner.visit"  # its key in the ASGI scope
SPACE_COOKIE = "garner-space"

_WITHIN = "garner.within"
# Someone who doesn't decide for the team has these pages only of their own space.
_FOR_DECIDERS = ("review", "harvest", "upkeep", "gaps", "skills", "health", "spend", "reports", "log")


def visit(request: Request) -> Visit:
    admitted: Visit = request.scope[VISIT]
    return admitted


def brain(request: Request) -> Brain:
    """A form or a link names its space, since the switch may have been moved in another tab."""
    admitted = visit(request).brain
    named = request.scope.get(_WITHIN) or request.query_params.get("within")
    if not (named or admitted.actor.decides) and request.method == "GET" and _section(request) in _FOR_DECIDERS:
        named = MINE
    return admitted.working_in(named) if named in admitted.spaces else admitted


def work_in(request: Request, space: str) -> None:
    """For the rest of this request."""
    request.scope[_WITHIN] = space


def csrf_token(request: Request) -> str:
    """Empty on a page that a stranger is shown."""
    return getattr(request.scope.get(VISIT), "csrf_token", "")


def warnings(request: Request) -> Sequence[str]:
    return getattr(request.scope.get(VISIT), "warnings", ())


def keyword(request: Request) -> bool:
    """Whether searches are to match words only."""
    return bool(request.app.state.keyword or getattr(request.scope.get(VISIT), "keyword", False))


def is_for_programs(request: Request) -> bool:
    return _section(request) in ("api", "mcp")


def _section(request: Request) -> str:
    return "".join(request.scope["path"].split("/")[1:2])
