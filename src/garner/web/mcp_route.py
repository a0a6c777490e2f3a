"""`/mcp`."""

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp

from garner.errors import RefusedError
from garner.web import context


def mcp(request: Request) -> ASGIApp:
    from garner.mcp.http import responder  # the SDK takes a second to import

    brain = context.brain(request)
    if any(brain.actor.within(space).sees_private for space in brain.spaces):
        raise RefusedError("MCP takes an agent's token. A person's would show the agent their private notes.")
    return responder(brain, keyword=context.keyword(request))


routes = [Route("/mcp", mcp, methods=["POST"])]
