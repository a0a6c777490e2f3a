"""`garner mcp` for a server: its tools, on standard input and output, so that no token goes into a host's settings."""

from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from msgspec import Struct

from garner.cli.remote.calls import Calls
from garner.errors import GarnerError, InputError

_PROTOCOL = "2025-06-18"  # with the server; the host and this process settle on their own

Json = dict[str, Any]


class _Reply(Struct):
    result: Json = {}
    error: Json | None = None


def relay(calls: Calls) -> None:
    """Each call is a request of its own, so a session outlasts a restart of the server."""

    def ask(method: str, params: Json) -> Json:
        headers = {"Garner-Space": calls.address.space, "MCP-Protocol-Version": _PROTOCOL}
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply: _Reply = calls.wire.decoded(calls.wire.post("/mcp", request, headers), _Reply)
        if reply.error:
            raise InputError(str(reply.error.get("message")))
        return reply.result

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        try:
            return types.ListToolsResult.model_validate(await anyio.to_thread.run_sync(ask, "tools/list", {}))
        except GarnerError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        wanted = {"name": params.name, "arguments": params.arguments or {}}
        try:
            return types.CallToolResult.model_validate(await anyio.to_thread.run_sync(ask, "tools/call", wanted))
        except GarnerError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)

    us = {"name": "garner", "version": version("garner-brain")}
    greeting = ask("initialize", {"protocolVersion": _PROTOCOL, "capabilities": {}, "clientInfo": us})
    server = Server(
        us["name"],
        version=us["version"],
        instructions=greeting.get("instructions"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    anyio.run(_serve, server)


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
