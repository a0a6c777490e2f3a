"""MCP over streamable HTTP. It keeps no session, so each request may be another agent's."""

import functools
from contextvars import ContextVar

from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp, Receive, Scope, Send

from garner.brain import Brain
from garner.mcp.server import server_for
from garner.rules.constitution import Role

_brain: ContextVar[Brain] = ContextVar("brain")
_CHECKED_ALREADY = TransportSecuritySettings(enable_dns_rebinding_protection=False)


def responder(brain: Brain, *, keyword: bool) -> ASGIApp:
    """Answers one request, whose Host, Origin and token the caller has checked."""
    server = _server(brain.actor.role, keyword, len(brain.spaces) > 1)

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        # A manager for each request, so that no task outlives it or sees another's brain.
        server.streamable_http_app(stateless_http=True, json_response=True, transport_security=_CHECKED_ALREADY)
        manager, earlier = server.session_manager, _brain.set(brain)
        try:
            async with manager.run():
                await manager.handle_request(scope, receive, send)
        finally:
            _brain.reset(earlier)

    return respond


@functools.cache
def _server(role: Role, keyword: bool, in_team: bool) -> MCPServer:
    return server_for(role, _brain.get, keyword=keyword, in_team=in_team)
