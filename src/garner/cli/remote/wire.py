"""Requests to one origin with one token. A redirect is never followed, so the token goes nowhere else."""

from typing import Any

import httpx2
import msgspec
from msgspec import Struct

from garner import errors
from garner.errors import GarnerError, InputError, RefusedError, UnavailableError
from garner.web.api.table import PREFIX
from garner.web.failures import Failure, kind_of

_TIMEOUT = httpx2.Timeout(120, connect=10)
_KINDS = {kind_of(kind): kind for kind in vars(errors).values() if isinstance(kind, type)}


class SignedOutError(RefusedError):
    """The server doesn't know the token."""


class TooLargeError(InputError):
    """The server takes less in one request."""


class Caller(Struct, frozen=True):
    name: str
    role: str
    tenant: str
    agent: bool


class Wire:
    def __init__(self, origin: str, token: str) -> None:
        self.origin = origin
        try:
            self._client = _client(origin, token)
        except (OSError, ValueError, ImportError) as error:
            raise InputError(f"No connection can be set up: {error}. Check SSL_CERT_FILE and HTTPS_PROXY.") from None

    def close(self) -> None:
        self._client.close()

    def caller(self) -> Caller:
        found: Caller = self.decoded(self._send("GET", f"{PREFIX}/me", None, {}), Caller)
        return found

    def post(self, path: str, body: object, headers: dict[str, str] | None = None) -> bytes:
        try:
            data = msgspec.json.encode(body)
        except UnicodeError:
            raise InputError("The input isn't UTF-8 text. Convert it and send it again.") from None
        return self._send("POST", path, data, {"Content-Type": "application/json", **(headers or {})})

    def decoded(self, reply: bytes, *kinds: Any) -> Any:
        """As the first of these types that fits."""
        for kind in kinds:
            try:
                return msgspec.json.decode(reply, type=kind)
            except ValueError, RecursionError:
                continue
        raise UnavailableError(
            f"The answer from {self.origin} isn't one that this Garner can read. Check the address, and that both "
            "run the same release."
        )

    def _send(self, method: str, path: str, data: bytes | None, headers: dict[str, str]) -> bytes:
        try:
            reply = self._client.request(method, path, content=data, headers=headers)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise UnavailableError(f"{self.origin} can't be reached ({error}). Nothing was sent.") from None
        except httpx2.HTTPError as error:
            raise UnavailableError(
                f"{self.origin} gave no whole answer ({error}). A change may or may not have been made, so look first."
            ) from None
        if reply.status_code != httpx2.codes.OK:
            raise self._failure(reply)
        return reply.content

    def _failure(self, reply: httpx2.Response) -> GarnerError:
        status = reply.status_code
        if status == httpx2.codes.UNAUTHORIZED:
            return SignedOutError(
                f"{self.origin} doesn't know this token. It may have been revoked. Run `garner login {self.origin}`."
            )
        if status == httpx2.codes.CONTENT_TOO_LARGE:
            return TooLargeError(f"That is more than {self.origin} takes at once. Send it in parts.")
        if reply.is_redirect:
            return UnavailableError(
                f"{self.origin} points elsewhere, and your token doesn't follow. Check the address."
            )
        try:
            told = msgspec.json.decode(reply.content, type=Failure)
        except ValueError, RecursionError:
            return UnavailableError(f"{self.origin} answered {status}, and not as Garner would. Check the address.")
        failure: GarnerError = _KINDS.get(told.error, GarnerError)(told.message)
        return failure


def _client(origin: str, token: str) -> httpx2.Client:
    is_secure = origin.startswith("https:")
    return httpx2.Client(
        base_url=origin,
        headers={"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"},
        timeout=_TIMEOUT,
        follow_redirects=False,
        trust_env=is_secure,  # a proxy would read plain http, which is only ever for this machine
        verify=is_secure,  # plain http has no certificate, and loading the authorities takes longer than a call
    )
