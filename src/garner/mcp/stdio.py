"""Serving on standard input and output, straight from the event loop where they are pipes.

The SDK's own streams hand each read, write and flush to a thread, which takes a tenth of a search.
"""

import gc
import os
import stat
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.stdio import stdio_server

_READ_BYTES = 1 << 16
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def serve(server: MCPServer) -> None:
    # Tracing is the SDK's default, and costs even with nowhere to send it.
    server.middleware[:] = [step for step in server.middleware if type(step).__name__ != "OpenTelemetryMiddleware"]
    gc.freeze()  # what is loaded stays loaded
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if os.name == "posix" and _is_pipe(0) and _is_pipe(1) and hasattr(server, "_lowlevel_server"):
        anyio.run(_serve_on_pipes, server)
    else:
        server.run()


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)  # Node gives its children sockets


async def _serve_on_pipes(server: MCPServer) -> None:
    protocol = server._lowlevel_server  # the SDK has no public way to give its server other streams
    with open(os.devnull, "rb") as nothing, _claimed(0, nothing.fileno()) as requests, _claimed(1, 2) as replies:
        wire: Any = _Wire(requests, replies)
        async with stdio_server(wire, wire) as (incoming, outgoing):
            await protocol.run(incoming, outgoing, protocol.create_initialization_options())


@contextmanager
def _claimed(standard: int, stand_in: int) -> Iterator[int]:
    """The pipe under a new number, so that no library or child process can print into it or read from it."""
    pipe = os.dup(standard)
    os.dup2(stand_in, standard)
    os.set_blocking(pipe, False)
    try:
        yield pipe
    finally:
        os.set_blocking(pipe, True)
        os.dup2(pipe, standard)
        os.close(pipe)


class _Wire:
    """As much of a text file as the SDK uses."""

    def __init__(self, requests: int, replies: int) -> None:
        self._requests = requests
        self._replies = replies

    async def __aiter__(self) -> AsyncIterator[str]:
        line = bytearray()
        while data := await self._read():
            *ends, start = data.split(b"\n")
            for end in ends:
                yield (line + end).decode(errors="replace")
                line.clear()
            line += start
        if line:
            yield line.decode(errors="replace")

    async def _read(self) -> bytes:
        await anyio.wait_readable(self._requests)
        return os.read(self._requests, _READ_BYTES)

    async def write(self, text: str) -> None:
        unsent = memoryview(text.encode())
        while unsent:
            try:
                unsent = unsent[os.write(self._replies, unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._replies)

    async def flush(self) -> None:
        """Nothing is ever held back."""
