"""How often and how much a request may ask, and the fields that it may not hold."""

import math
import re
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from time import monotonic

import msgspec
from starlette.datastructures import Headers, QueryParams
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from garner.web.guards import field_starts

_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])  # which builds none of their values
_MOST_COUNTED = 100_000
_IDENTITY = re.compile(r"(x[-_])?(garner[-_])?((tenant|user|principal)([-_]?id)?|(person|space)[-_]?id)s?", re.I)


class Allowance:
    """A bucket for each key, which holds a minute's worth. Only the event loop may use it."""

    def __init__(self, per_minute: int, whose: str) -> None:
        self._per_minute, self._whose = per_minute, whose
        self._left: OrderedDict[object, tuple[float, float]] = OrderedDict()

    def spend(self, key: object) -> None:
        if not (most := self._per_minute):
            return
        now = monotonic()
        left, then = self._left.pop(key, (most, now))
        left = min(most, left + (now - then) * most / 60)
        self._left[key] = (left - 1 if left >= 1 else left, now)
        if len(self._left) > _MOST_COUNTED:
            self._left.popitem(last=False)
        if left < 1:
            wait = math.ceil((1 - left) * 60 / most)
            told = f"The limit for {self._whose} is {most:,} requests a minute. Try again in {wait} s."
            raise HTTPException(429, told, {"Retry-After": str(wait)})


class Screened:
    """Refuses a request that is too large, or that says whose data it wants.

    Nothing would read such a field, but a client that sends one believes that it is heeded.
    """

    def __init__(self, app: ASGIApp, request_kb: int) -> None:
        self._app, self._largest = app, request_kb * 1000

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, body = Headers(scope=scope), bytearray()

        async def screening() -> Message:
            """The guards read each body, even an empty one, before a route runs. They report what this raises."""
            declared = headers.get("content-length", "")
            self._check_size(int(declared) if declared.isdecimal() else 0)
            message = await receive()
            body.extend(message.get("body", b""))
            self._check_size(len(body))
            if message["type"] == "http.request" and not message.get("more_body"):
                _refuse_identities([*QueryParams(scope["query_string"]), *headers, *_fields(body)])
            return message

        await self._app(scope, screening, send)

    def _check_size(self, size: int) -> None:
        if size > self._largest:
            raise HTTPException(
                413, f"A request can hold at most {self._largest // 1000:,} KB here. Send less at a time."
            )


def _fields(body: bytearray) -> list[str]:
    """Of a form, of a call, or of an MCP tool's arguments."""
    if not body.lstrip().startswith(b"{"):
        return list(field_starts(body))
    names: list[str] = []
    with suppress(KeyError, ValueError, msgspec.DecodeError, RecursionError):  # the route says what is wrong with it
        names += (level := _MEMBERS.decode(body))
        for inner in ("params", "arguments"):
            names += (level := _MEMBERS.decode(level[inner]))
    return names


def _refuse_identities(names: Iterable[str]) -> None:
    if named := next(filter(_IDENTITY.fullmatch, names), None):
        raise HTTPException(400, f"Leave out `{named}`. Your token alone says whose data a request reaches.")
