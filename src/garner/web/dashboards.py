"""What the dashboards share: paging, dates, the columns of a chart, and the page that does a command's job."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import Response

from garner.web import context
from garner.web.rendering import number, render

LISTED = 50

_MOST_SLOTS = 14  # a few columns are drawn no wider than this many would be
_STUB = 0.8  # so that a zero can be seen and pointed at
_PAGES = {
    "garner eval": ("Open evals", "/health/evals"),
    "garner feedback": ("See feedback", "/gaps/feedback"),
    "garner gaps": ("Open gaps", "/gaps"),
    "garner harvest": ("Harvest", "/harvest"),
    "garner health": ("Open health", "/health"),
    "garner lint": ("See findings", "/upkeep"),
    "garner log --asked": ("See questions", "/log/asked"),
    "garner log": ("Open the log", "/log"),
    "garner remember": ("Open pages", "/pages"),
    "garner review": ("Review", "/review"),
    "garner skills": ("Open skills", "/skills"),
}


class Paged[Item](Struct, frozen=True):
    items: Sequence[Item]
    start: int
    size: int
    total: int


class Column(Struct, frozen=True):
    """In percent of the chart."""

    told: str
    x: float
    width: float
    height: float


def show(request: Request, template: str, /, **values: object) -> Response:
    is_local = context.brain(request).root is not None
    return render(request, template, page_for=_page_for, is_local=is_local, **values)


def paged[Item](request: Request, items: Sequence[Item], size: int = LISTED) -> Paged[Item]:
    """Acting on the last row of the last page leads to the page before."""
    start = min(number(request, "start"), max(len(items) - 1, 0) // size * size)
    return Paged(items[start : start + size], start, size, len(items))


def period(request: Request) -> tuple[str | None, str | None]:
    return request.query_params.get("since") or None, request.query_params.get("until") or None


def columns(values: Mapping[str, float], most: float | None = None) -> list[Column]:
    """Each value under the words that tell of it."""
    top, slot = most or max(values.values(), default=0) or 1, 100 / max(len(values), 1)
    width = 0.7 * min(slot, 100 / _MOST_SLOTS)
    return [
        Column(told, round(slot * (at + 0.5) - width / 2, 2), round(width, 2), max(round(100 * value / top, 1), _STUB))
        for at, (told, value) in enumerate(values.items())
    ]


def _page_for(command: str | None) -> tuple[str, str] | None:
    return next((page for start, page in _PAGES.items() if (command or "").startswith(start)), None)
