"""What a command or an MCP call costs."""

import asyncio
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mcp import Client, StdioServerParameters, stdio_client

STOPWATCH = Path(__file__).with_name("stopwatch.py")
MCP_TIMEOUT_SECONDS = 120

Command = Sequence[str | Path]
Call = tuple[str, dict[str, object]]  # an MCP tool's name and arguments


class BenchError(Exception):
    """A tool failed or did no work, so its time would mean nothing."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: float  # of the largest process
    output: str


def run_command(command: Command, folder: Path, env: Mapping[str, str] | None = None) -> Cost:
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as report:
        done = subprocess.run(
            [sys.executable, "-I", "-S", STOPWATCH, report.name, *words],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise BenchError(f"{shlex.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        seconds, cpu_seconds, peak_bytes = map(float, report.read().split())
    return Cost(seconds, cpu_seconds, peak_bytes, done.stdout)


def total(costs: list[Cost]) -> Cost:
    """The cost of commands that ran one after another, with the last one's output."""
    seconds, cpu_seconds = sum(cost.seconds for cost in costs), sum(cost.cpu_seconds for cost in costs)
    return Cost(seconds, cpu_seconds, max(cost.peak_bytes for cost in costs), costs[-1].output)


def run_calls(server: Command, calls: list[Call], folder: Path, env: dict[str, str]) -> list[tuple[float, str]]:
    """Start an MCP server, and give each call's seconds and reply as the official client sees them."""
    program, *args = map(str, server)
    parameters = StdioServerParameters(command=program, args=args, env=env, cwd=folder)

    async def session() -> list[tuple[float, str]]:
        with tempfile.TemporaryFile("w") as log:
            transport = stdio_client(parameters, errlog=log)
            async with Client(transport, read_timeout_seconds=MCP_TIMEOUT_SECONDS) as client:
                return [await _timed_call(client, call) for call in calls]

    return asyncio.run(session())


async def _timed_call(client: Client, call: Call) -> tuple[float, str]:
    started = time.perf_counter()
    result = await client.call_tool(*call)
    seconds = time.perf_counter() - started
    reply = "\n".join(part.text for part in result.content if part.type == "text")
    if result.is_error:
        raise BenchError(f"The MCP call {call} failed: {reply}")
    return seconds, reply
