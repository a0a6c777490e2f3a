"""Who gets in, and as whom. A vault on this machine has one kind of door, and a team's server another."""

from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.brain import Brain


class Visit(Struct, frozen=True):
    """What one request may reach."""

    brain: Brain
    csrf_token: str = ""  # only a visit by cookie has one, since a browser sends its cookies unasked
    warnings: Sequence[str] = ()  # about the service itself, for Today to show
    links: Sequence[tuple[str, str]] = ()  # more of the navigation: a label and an address each
    spaces: Sequence[str] = ()  # those to switch between
    keyword: bool = False  # whether its searches match words only

    @property
    def by_cookie(self) -> bool:
        return bool(self.csrf_token)


class Door(Protocol):
    @property
    def origins(self) -> Collection[str]:
        """Each `scheme://host[:port]` that the app is reached at. Any other Host or Origin is refused."""

    @property
    def routes(self) -> Sequence[Route]:
        """For signing in, so they are open to strangers."""

    def admit(self, request: Request) -> AbstractAsyncContextManager[Visit | None]:
        """The visit, held until the response is sent, or None for a stranger. It must not read the body."""

    def turn_away(self, request: Request) -> Response:
        """What a stranger gets in place of a page."""


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
