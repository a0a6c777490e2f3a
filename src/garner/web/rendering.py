"""What all pages share: templates, forms, the message after an action, and how errors are shown."""

import base64
import functools
import hmac
import sys
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from typing import Literal
from urllib.parse import parse_qs, urlsplit

import jinja2
import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from garner.errors import GarnerError, InputError, NotFoundError, RefusedError, StaleError, UnavailableError
from garner.web import addresses, context, filters
from garner.web.seat import Seat

Tone = Literal["good", "warn", "bad"]

_MESSAGE_COOKIE = "garner-message"
_LONGEST_MESSAGE = 400  # a cookie holds 4 KB
_MOST_UNDONE = 50
_STATUSES = {InputError: 400, RefusedError: 403, NotFoundError: 404, StaleError: 409, UnavailableError: 503}
_HEADINGS = {
    400: "That can't be used as it is",
    401: "You aren't signed in",
    403: "That isn't allowed",
    404: "Nothing is here",
    409: "This changed in the meantime",
    413: "That is too large",
    500: "Garner can't go on",
}

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("garner.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(filters.FILTERS)
templates.tests["import"] = addresses.is_import
templates.globals.update(seat=Seat(), url=addresses.url)


class Message(msgspec.Struct, frozen=True):
    text: str
    tone: Tone = "good"
    undo: Sequence[str] = ()  # the ids that `Brain.undo` takes
    after_undo: str = ""  # where to go then, if not to the page that shows this


class Form:
    """A posted form's text. A field that is missing reads as empty."""

    def __init__(self, data: FormData) -> None:
        self._data = data

    def __getitem__(self, name: str) -> str:
        return next(reversed(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return [value.replace("\r\n", "\n") for value in self._data.getlist(name) if isinstance(value, str)]


def render(request: Request, template: str, status_code: int = 200, /, **values: object) -> HTMLResponse:
    seat = Seat.of(request)
    shared = {
        "seat": seat,
        "url": seat.url,
        "request": request,
        "csrf": context.csrf_token(request),
        "message": _message(request) or _warning(request),
    }
    here = request.url.path + (f"?{request.url.query}" if request.url.query else "")
    page = templates.get_template(template).render({**shared, "here": here, **values})
    response = HTMLResponse(page, status_code)
    if _MESSAGE_COOKIE in request.cookies:
        response.delete_cookie(_MESSAGE_COOKIE)
    return response


def interim(request: Request, template: str, /, **values: object) -> HTMLResponse:
    """A page that loads itself again at once. It passes any message on, since nobody could read it here."""
    response = render(request, template, **values)
    del response.headers["Set-Cookie"]
    if sealed := request.cookies.get(_MESSAGE_COOKIE):
        _set_message(response, sealed)
    response.headers["Refresh"] = "0"
    return response


def action(act: Callable[[Request, Form], Response]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint for a POST, run off the event loop. A refusal is shown with whatever had been typed."""

    @functools.wraps(act)
    async def endpoint(request: Request) -> Response:
        async with request.form(max_part_size=sys.maxsize) as data:  # the guards have bounded the body
            form = Form(data)
            context.work_in(request, form["within"])
            try:
                return await run_in_threadpool(act, request, form)
            except GarnerError as error:
                return error_page(request, error, typed=form["text"] or form["answer"], back=local(form["back"], ""))

    return endpoint


def done(
    request: Request,
    to: str,
    text: str,
    *,
    undo: str | Sequence[str] | None = None,
    tone: Tone = "good",
    after_undo: str = "",
) -> Response:
    """Go to a page of this app, which shows the text once, and a button if there is something to `undo`."""
    ids = [undo] if isinstance(undo, str) else list(undo or ())
    if len(ids) > _MOST_UNDONE:
        ids, text = [], f"{text} The Log can undo each."
    short = text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "…"
    message = Message(short, tone, ids, after_undo if len(after_undo) <= _LONGEST_MESSAGE else "")
    body = base64.urlsafe_b64encode(msgspec.json.encode(message)).decode().rstrip("=")
    response = RedirectResponse(_in_same_space(request, local(to)), HTTPStatus.SEE_OTHER)
    _set_message(response, f"{body}.{_seal(request, body)}")
    return response


def _set_message(response: Response, sealed: str) -> None:
    response.set_cookie(_MESSAGE_COOKIE, sealed, 60, httponly=True, samesite="strict")


def _in_same_space(request: Request, address: str) -> str:
    seat, parts = Seat.of(request), urlsplit(address)
    if seat.space == seat.chosen or "within" in parse_qs(parts.query):
        return address
    return parts._replace(query=f"{parts.query}&within={seat.space}".removeprefix("&")).geturl()


def local(address: str, default: str = "/") -> str:
    """The address if it is within this app."""
    is_plain = address.startswith("/") and address.isprintable() and not address.startswith(("//", "/\\"))
    return address if is_plain and not urlsplit(address).netloc else default


def error_page(request: Request, error: Exception, *, typed: str = "", back: str = "") -> Response:
    """For a GarnerError or an HTTPException, whose words are meant for people."""
    status = status_of(error)
    phrase, text = HTTPStatus(status).phrase, getattr(error, "detail", str(error))
    shown = {"heading": _HEADINGS.get(status, phrase), "text": "" if text == phrase else text}
    return render(request, "error.html", status, typed=typed, back=back, **shown)


def status_of(error: Exception) -> int:
    known = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return getattr(error, "status_code", known)


def number(request: Request, name: str, default: int = 0) -> int:
    given = request.query_params.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 10 else default


def _warning(request: Request) -> Message | None:
    warnings = context.warnings(request) if request.url.path == "/" else ()
    return Message(" ".join(warnings), "warn") if warnings else None


def _seal(request: Request, body: str) -> str:
    """Any program on this host can set a cookie, since cookies ignore ports."""
    return hmac.new(context.csrf_token(request).encode(), body.encode(), "sha256").hexdigest()


def _message(request: Request) -> Message | None:
    body, _, seal = request.cookies.get(_MESSAGE_COOKIE, "").partition(".")
    if not context.csrf_token(request) or not hmac.compare_digest(seal.encode(), _seal(request, body).encode()):
        return None
    return msgspec.json.decode(base64.urlsafe_b64decode(body + "=="), type=Message)
