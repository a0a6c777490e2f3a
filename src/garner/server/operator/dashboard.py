"""The operator's pages, on a loopback port of their own: no node that serves people offers them."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import jinja2
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from garner.errors import GarnerError
from garner.server.operator.journal import standings
from garner.store.postgres.access import Database
from garner.web import rendering
from garner.web.guards import STATIC, Guarded, is_same

_LOADERS = [jinja2.PackageLoader("garner.server.operator"), jinja2.PackageLoader("garner.web")]
_templates = rendering.templates.overlay(loader=jinja2.ChoiceLoader(_LOADERS))
_WORST_FIRST = ("roll-back", "not measured", "hold", "promote")


class Dashboard:
    """A door that admits nobody to a brain. Its pages are its own routes, which check its cookie."""

    def __init__(self, operator: Database, port: int) -> None:
        self._operator, self._cookie = operator, f"garner-operator-{port}"
        self._secret, self._session = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        self.origins = [f"http://{host}:{port}".removesuffix(":80") for host in ("127.0.0.1", "localhost")]
        self.link = f"{self.origins[0]}/enter?secret={self._secret}"
        self.routes = [Route("/enter", self._enter), Route("/", self._page), Route("/tenants/{tenant}", self._page)]
        static = Mount(STATIC, StaticFiles(packages=[("garner.web", "static")]))
        self.app = Guarded(Starlette(routes=[*self.routes, static]), self)

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[None]:
        yield None

    def turn_away(self, request: Request) -> Response:
        return PlainTextResponse("Open the link that `garner server dashboard` printed. Each run has its own.", 401)

    def _enter(self, request: Request) -> Response:
        if not is_same(request.query_params.get("secret", ""), self._secret):
            return self.turn_away(request)
        response = RedirectResponse("/", 303)
        response.set_cookie(self._cookie, self._session, httponly=True, samesite="lax")  # no page changes anything
        return response

    def _page(self, request: Request) -> Response:
        if not is_same(request.cookies.get(self._cookie, ""), self._session):
            return self.turn_away(request)
        tenant = request.path_params.get("tenant")
        try:
            found = sorted(standings(self._operator, tenant), key=lambda one: _WORST_FIRST.index(one.verdict))
        except GarnerError as error:
            return PlainTextResponse(str(error), rendering.status_of(error))
        return HTMLResponse(_templates.get_template("tenant.html" if tenant else "tenants.html").render(tenants=found))
