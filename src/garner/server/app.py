"""One node of the team server: the web app behind the team's door."""

import socket

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from garner.errors import InputError
from garner.server.door import TeamDoor
from garner.server.limits import Screened
from garner.server.metrics import Observed
from garner.server.node import Node
from garner.server.pages import account, admin, admin_budgets
from garner.server.settings import Settings
from garner.server.site import SITE, Site
from garner.web.app import build_app


def make_app(settings: Settings, node: Node) -> ASGIApp:
    site = Site(settings, node)
    pages = build_app(
        TeamDoor(site), keyword=settings.keyword, more=[*account.routes, *admin.routes, *admin_budgets.routes]
    )
    screened = Screened(pages, settings.limits.request_kb)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        scope[SITE] = site
        await screened(scope, receive, send)

    return Observed(app, node, settings)


def http_server(settings: Settings, node: Node) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(settings, node),
        access_log=False,  # it would hold every question, and the secret of each invitation
        log_config=None,
        forwarded_allow_ips=settings.proxies,
        server_header=False,
        ws="none",
        lifespan="off",
        timeout_keep_alive=75,  # longer than a load balancer's, which would otherwise reuse a closed connection
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Can't listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}. Choose another --host or --port."
        ) from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms
    return listening
