"""The door of a vault on this machine: a secret link for its owner, and a token for agents."""

import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from garner.brain import Brain
from garner.rules.constitution import Actor, Role, Surface
from garner.web.door import Visit, bearer_token
from garner.web.failures import failure
from garner.web.guards import is_same
from garner.web.local.token import AgentToken


class LocalDoor:
    def __init__(self, brain: Brain, port: int, agent: str, warnings: Callable[[], Sequence[str]]) -> None:
        self._brain, self._agent, self._warnings = brain, agent, warnings
        self._programs: dict[Actor, Brain] = {}
        # The cookie isn't the link's secret, since a browser sends it to every port of this host.
        self.owner_token, self._session, self._csrf = (secrets.token_urlsafe(32) for _ in range(3))
        self._cookie = f"garner-{port}"  # two vaults may be served at once
        self.agent_token = AgentToken(brain)
        self.origins = [f"http://{host}:{port}".removesuffix(":80") for host in ("127.0.0.1", "localhost")]
        self.routes = [Route("/enter", self._enter)]
        self.link = f"{self.origins[0]}/enter?secret={self.owner_token}"

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[Visit | None]:
        yield self._by_token(request) if "authorization" in request.headers else self._by_cookie(request)

    def turn_away(self, request: Request) -> Response:
        return failure(request, HTTPException(401, "Open the link that `garner serve` printed. Each run has its own."))

    def close(self) -> None:
        while self._programs:
            self._programs.popitem()[1].close()

    def _by_cookie(self, request: Request) -> Visit | None:
        if not is_same(request.cookies.get(self._cookie, ""), self._session):
            return None
        return Visit(self._brain, self._csrf, self._warnings())

    def _by_token(self, request: Request) -> Visit | None:
        token, surface = bearer_token(request), Surface.MCP if request.scope["path"] == "/mcp" else Surface.API
        if is_same(token, self.owner_token):
            actor = Actor(surface=Surface.API)
        elif is_same(token, self.agent_token.read()):
            actor = Actor("agent", Role.AGENT, surface, self._agent)
        else:
            return None
        if actor not in self._programs:
            self._programs[actor] = type(self._brain).open(self._brain.root, actor=actor)
            self._programs[actor].watch(keyword=True)  # the pages' brain makes the vectors
        return Visit(self._programs[actor])

    async def _enter(self, request: Request) -> Response:
        if not is_same(request.query_params.get("secret", ""), self.owner_token):
            return self.turn_away(request)
        response: Response = RedirectResponse("/", 303)
        if request.headers.get("sec-fetch-site") == "cross-site":  # a redirect would then go without the cookie
            response = HTMLResponse('<a href="/">Open Garner</a>', headers={"Refresh": "0; url=/"})
        response.set_cookie(self._cookie, self._session, httponly=True, samesite="strict")
        return response
