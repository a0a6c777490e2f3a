"""The door of a vault on this machine: a secret link for its owner, and a token for agents."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from garner.brain import Brain
from garner.web.door import Visit
from garner.web.failures import failure
from garner.web.guards import is_same


class LocalDoor:
    def __init__(self, brain: Brain, port: int) -> None:
        self._brain = brain
        self._secret, self._session, self._csrf = (secrets.token_urlsafe(32) for _ in range(3))
        self._cookie = f"garner-{port}"  # cookies ignore ports, and two vaults may be served at once
        self.origins = [f"http://127.0.0.1:{port}", f"http://localhost:{port}"]
        self.routes = [Route("/enter", self._enter)]
        self.link = f"{self.origins[0]}/enter?secret={self._secret}"

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[Visit | None]:
        yield Visit(self._brain, self._csrf) if is_same(request.cookies.get(self._cookie, ""), self._session) else None

    def turn_away(self, request: Request) -> Response:
        return failure(request, HTTPException(401, "Open the link that `garner serve` printed. Each run has its own."))

    async def _enter(self, request: Request) -> Response:
        if not is_same(request.query_params.get("secret", ""), self._secret):
            return self.turn_away(request)
        response = RedirectResponse("/", 303)
        response.set_cookie(self._cookie, self._session, httponly=True, samesite="strict")
        return response
