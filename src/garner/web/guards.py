"""What every request passes before a route sees it, and what every response carries."""

import hmac
from collections.abc import Callable
from urllib.parse import unquote_plus, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from garner.errors import GarnerError
from garner.web import context
from garner.web.door import Door, Visit
from garner.web.failures import failure

LARGEST_BODY = 4_000_000
LARGEST_FROM_A_STRANGER = 64_000
MOST_FIELDS = 1000  # of a form, as Starlette has it
STATIC = "/static"

_LONGEST_GUARDED = 300  # bytes of a field's name, or of a CSRF token
_READING = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",  # with no-referrer, a browser gives the Origin of our own forms as null
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guarded:
    def __init__(self, app: ASGIApp, door: Door) -> None:
        self._app = app
        self._door = door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            request, send = Request(scope, receive), _with_headers(scope, send)
            try:
                await self._serve(request, send)
            except (HTTPException, GarnerError) as error:
                await failure(request, error)(scope, receive, send)
            except ClientDisconnect:
                pass

    async def _serve(self, request: Request, send: Send) -> None:
        self._check_sender(request)
        declared = request.headers.get("content-length", "")
        is_open = self._is_open(request.scope)
        check_size = _check_strangers_size if is_open else _check_size
        check_size(int(declared) if declared.isdecimal() else 0)
        if is_open:
            return await self._app(request.scope, _replaying(await _body(request, check_size), request.receive), send)
        async with self._door.admit(request) as visit:
            if visit is None and context.is_for_programs(request):
                needed = "Send a valid token as `Authorization: Bearer TOKEN`."
                raise HTTPException(401, needed, {"WWW-Authenticate": "Bearer"})
            if visit is None:
                return await self._door.turn_away(request)(request.scope, request.receive, send)
            if not visit.by_cookie and not context.is_for_programs(request):
                raise HTTPException(403, "A token is for /api and /mcp. Pages are for a person who has signed in.")
            request.scope[context.VISIT] = visit
            body = await _body(request, check_size)
            if visit.by_cookie and request.method not in _READING:
                _check_csrf(request, body, visit)
            return await self._app(request.scope, _replaying(body, request.receive), send)

    def _check_sender(self, request: Request) -> None:
        origins, headers = self._door.origins, request.headers
        if headers.get("host", "").lower() not in {urlsplit(origin).netloc for origin in origins}:
            raise HTTPException(403, f"Garner answers only at {' and '.join(origins)}.")
        # A page on another port of this host is sent our cookie. It may link here, but not embed or fetch.
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        is_link = request.method in _READING and headers.get("sec-fetch-dest") == "document"
        if ("origin" in headers and headers["origin"] not in origins) or (is_foreign and not is_link):
            raise HTTPException(403, "This request came from another site, so nothing was done.")

    def _is_open(self, scope: Scope) -> bool:
        is_the_doors = any(route.matches(scope)[0] is Match.FULL for route in self._door.routes)
        return is_the_doors or scope["path"].startswith(f"{STATIC}/")


def is_same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _check_size(size: int) -> None:
    if size > LARGEST_BODY:
        advice = "Send less at a time, or import a large file with `garner ingest`."
        raise HTTPException(413, f"A request can hold at most {LARGEST_BODY // 1_000_000} MB. {advice}")


def _check_strangers_size(size: int) -> None:
    if size > LARGEST_FROM_A_STRANGER:
        raise HTTPException(
            413, f"Before you sign in, a request can hold at most {LARGEST_FROM_A_STRANGER // 1000} KB."
        )


def field_starts(form: bytes | bytearray) -> dict[str, str]:
    """Enough of each field for a guard. Decoding a large form whole would hold up every other request for a second."""

    def start(part: bytes | bytearray) -> str:
        return unquote_plus(part[:_LONGEST_GUARDED].decode("latin-1"))

    fields = (field.partition(b"=") for field in form.split(b"&", MOST_FIELDS)[:MOST_FIELDS])
    return {start(name): start(value) for name, _, value in fields}


def _check_csrf(request: Request, body: bytes, visit: Visit) -> None:
    given = request.headers.get("x-csrf-token")
    if given is None and request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        given = field_starts(body).get("csrf")
    if not is_same(given or "", visit.csrf_token):
        raise HTTPException(403, "This form is out of date or isn't Garner's. Go back, reload the page and try again.")


async def _body(request: Request, check_size: Callable[[int], None]) -> bytes:
    """A chunked body declares no length, so it is counted as it comes."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check_size(len(body))
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_headers(scope: Scope, send: Send) -> Send:
    caching = "no-cache" if scope["path"].startswith(f"{STATIC}/") else "no-store"

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in (*_HEADERS.items(), ("Cache-Control", caching)):
                headers.setdefault(name, value)
        await send(message)

    return sending
