"""What the server's own pages share: the node, the settings, who is calling, and the session's cookie."""

from functools import cached_property
from typing import TYPE_CHECKING

import jinja2
from starlette.requests import Request
from starlette.responses import Response

from garner.server.identity.callers import Caller
from garner.server.limits import Allowance
from garner.server.node import Node
from garner.server.settings import Settings
from garner.web import rendering

if TYPE_CHECKING:
    from garner.server.identity.oidc import Provider

SITE, CALLER = "garner.site", "garner.caller"  # their keys in the ASGI scope
CALLBACK = "/signin/callback"

_PACKAGES = ("garner.web", "garner.server")
rendering.templates.loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in _PACKAGES])


class Site:
    def __init__(self, settings: Settings, node: Node) -> None:
        self.settings, self.node, self.broker = settings, node, node.broker
        self._is_secure = settings.url.startswith("https:")
        self.sign_ins = Allowance(settings.limits.sign_ins, "signing in from one address")

    @cached_property
    def provider(self) -> Provider | None:
        if not self.settings.oidc:
            return None
        from garner.server.identity.oidc import Provider

        return Provider(self.settings.oidc, self.settings.url + CALLBACK)

    def cookie(self, request: Request, name: str) -> str:
        return request.cookies.get(self._cookie_name(name), "")

    def set_cookie(self, response: Response, name: str, value: str, seconds: float) -> None:
        """Lax, so that a link in a chat and the way back from a provider both arrive signed in."""
        name = self._cookie_name(name)
        response.set_cookie(name, value, int(seconds), secure=self._is_secure, httponly=True, samesite="lax")

    def _cookie_name(self, name: str) -> str:
        """With the prefix, a browser lets no neighbouring host set it."""
        return f"{'__Host-' * self._is_secure}garner-{name}"


def site(request: Request) -> Site:
    found: Site = request.scope[SITE]
    return found


def caller(request: Request) -> Caller:
    found: Caller = request.scope[CALLER]
    return found


def show(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    shared = {
        "me": request.scope.get(CALLER),
        "oidc": site(request).settings.oidc,
        "origin": site(request).settings.url,
    }
    return rendering.render(request, f"team/{template}.html", status, **shared, **values)
