"""The team server's door: a credential becomes a principal, and the principal a brain over two spaces."""

import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from garner.errors import InputError, RefusedError
from garner.rules.constitution import MINE, TEAM, Surface
from garner.server import flags
from garner.server.flags import Flag
from garner.server.identity import callers, tokens
from garner.server.identity.callers import Caller
from garner.server.identity.tokens import Kind
from garner.server.limits import Allowance
from garner.server.pages import entrance
from garner.server.principal import TeamRole
from garner.server.site import CALLER, Site
from garner.web.addresses import url
from garner.web.door import Visit, bearer_token

_SPACES = (MINE, TEAM)
_SWITCHED = {Surface.API: Flag.API, Surface.MCP: Flag.MCP}


class TeamDoor:
    def __init__(self, site: Site) -> None:
        self._site, limits = site, site.settings.limits
        self._people = Allowance(limits.requests, "one person")
        self._tenants = Allowance(limits.tenant_requests, "a team")
        self.origins, self.routes = [site.settings.url], entrance.routes

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[Visit | None]:
        if not (caller := await run_in_threadpool(self._identify, request)):
            yield None
            return
        # A person's own comes first, so that what they are refused costs their team nothing.
        self._people.spend((caller.person.id, caller.is_agent))
        self._tenants.spend(caller.tenant.id)
        surface, features = _surface(request, caller), flags.in_force(self._site.settings.flags, caller.tenant.flags)
        if surface in _SWITCHED and _SWITCHED[surface] not in features:
            raise RefusedError(f"The server's operator has turned `{_SWITCHED[surface]}` off for your team.")
        request.scope[CALLER] = caller
        links = [("Account", "/account"), *[("Admin", "/admin")] * (caller.role is TeamRole.OWNER)]
        csrf = csrf_token(self._site.cookie(request, entrance.SESSION)) if surface is Surface.WEB else ""
        async with self._site.node.visiting(caller.principal(surface), _working_in(request)) as brain:
            yield Visit(brain, csrf, links=links, spaces=_SPACES, keyword=Flag.MEANING not in features)

    def turn_away(self, request: Request) -> Response:
        wanted = f"{request.url.path}?{request.url.query}".removesuffix("?")
        return RedirectResponse(url("/signin", next=wanted if request.method == "GET" and wanted != "/" else ""), 303)

    def _identify(self, request: Request) -> Caller | None:
        site, by_cookie = self._site, "authorization" not in request.headers
        secret = site.cookie(request, entrance.SESSION) if by_cookie else bearer_token(request)
        if secret.startswith(tokens.PREFIX):
            caller = callers.by_token(site.broker, secret)
            return caller if caller and by_cookie == (caller.kind is Kind.SESSION) else None
        if secret and not by_cookie and site.provider and (vouched := site.provider.bearer(secret)):
            return callers.by_identity(site.broker, *vouched)
        return None


def _surface(request: Request, caller: Caller) -> Surface:
    if request.scope["path"].rstrip("/") != "/mcp":
        return Surface.WEB if caller.kind is Kind.SESSION else Surface.API
    if not caller.is_agent:
        raise RefusedError("MCP takes an agent's token. A person's would show the agent their private notes.")
    return Surface.MCP


def _working_in(request: Request) -> str:
    named = request.headers.get("garner-space")
    if named is None:
        return MINE if request.cookies.get("garner-space") == MINE else TEAM
    if named not in _SPACES:
        raise InputError(f"`Garner-Space` is `{MINE}` or `{TEAM}`. Your token says whose they are.")
    return named


def csrf_token(session: str) -> str:
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()
