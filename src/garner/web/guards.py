"""What every request passes before a route sees it, and what every response carries."""

import hmac
from urllib.parse import parse_qsl, urlsplit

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
STATIC = "/static"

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
        _check_size(int(declared) if declared.isdecimal() else 0)
        if self._is_open(request.scope):
            return await self._app(request.scope, _replaying(await _body(request), request.receive), send)
        async with self._door.admit(request) as visit:
            if visit is None and context.is_for_programs(request):
                needed = "Send a valid token as `Authorization: Bearer TOKEN`."
                raise HTTPException(401, needed, {"WWW-Authenticate": "Bearer"})
            if visit is None:
                return await self._door.turn_away(request)(request.scope, request.receive, send)
            if not visit.by_cookie and not context.is_for_programs(request):
                raise HTTPException(403, "A token is for /api and /mcp. Pages are for a person who has signed in.")
            request.scope[context.VISIT] = visit
            body = await _body(request)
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


def _check_csrf(request: Request, body: bytes, visit: Visit) -> None:
    given = request.headers.get("x-csrf-token")
    if given is None and request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        given = dict(parse_qsl(body.decode("latin-1"))).get("csrf")
    if not is_same(given or "", visit.csrf_token):
        raise HTTPException(403, "This form is out of date or isn't Garner's. Go back, reload the page and try again.")


async def _body(request: Request) -> bytes:
    """A chunked body declares no length, so it is counted as it comes."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body))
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
