"""The main calls on an open brain, through Python, MCP and the JSON API."""

import os
import time
from collections.abc import Callable
from statistics import median

import msgspec

from bench.scale_inputs import World
from bench.speed import progress
from bench.speed.measure import BenchError, Call, run_calls
from bench.speed.report import figure
from bench.speed.tools.garner import GARNER
from bench.web import serving
from garner import Brain

CALLS = 20
WARM_UP = 3
# Each call's arguments on its nth turn, and what a reply that did the work holds.
ARGUMENTS: dict[str, tuple[Callable[[World, int], dict[str, object]], str]] = {
    "search": (lambda world, turn: {"query": world.queries[turn % len(world.queries)]}, ".md"),
    "ask": (lambda world, turn: {"question": world.queries[-turn % len(world.queries)]}, ".md"),
    "read": (lambda world, turn: {"path": world.paths[turn % len(world.paths)]}, ".md"),
    "page": (lambda world, turn: {"name": world.people[turn % len(world.people)]}, "Mill"),
    "capture": (lambda world, turn: {"text": f"Water plant {time.time_ns()} in row {turn}."}, ".md"),
}
BY_WORDS = ("search", "ask")

Timed = list[tuple[float, str]]  # each call's seconds and reply


def table(small: World, large: World) -> str:
    interfaces = {"Python": in_python, "MCP": over_mcp, "JSON API": over_http}
    rows = []
    for interface, make_calls in interfaces.items():
        progress(f"Timing calls through {interface}")
        before, after = (medians(make_calls, world) for world in (small, large))
        for name in ARGUMENTS:
            times = " | ".join(figure(seconds[name], "seconds") for seconds in (before, after))
            rows.append(f"| `{name}` | {interface} | {times} | {after[name] / before[name]:.1f}x |")
    head = ["| Warm call | Through | Time | At 10x | Ratio |", "| --- | --- | --- | --- | --- |"]
    return "\n".join(
        [*head, *rows, f"\nMedians of {CALLS} different calls, by words alone, after {WARM_UP} to warm up."]
    )


def medians(make_calls: Callable[[World, list[Call]], Timed], world: World) -> dict[str, float]:
    os.environ["GARNER_HOME"] = str(world.home)
    calls = [(name, given(world, turn)) for name, (given, _) in ARGUMENTS.items() for turn in range(WARM_UP + CALLS)]
    seconds: dict[str, list[float]] = {name: [] for name in ARGUMENTS}
    for (name, arguments), (taken, reply) in zip(calls, make_calls(world, calls), strict=True):
        if ARGUMENTS[name][1] not in reply:
            raise BenchError(f"{name} of {arguments} didn't do its work in {world.vault}. It gave:\n{reply[:2000]}")
        seconds[name].append(taken)
    return {name: median(samples[WARM_UP:]) for name, samples in seconds.items()}


def in_python(world: World, calls: list[Call]) -> Timed:
    with Brain.open(world.vault) as brain:
        results = [timed(getattr(brain, name), **by_words(name, arguments)) for name, arguments in calls]
    return [(seconds, msgspec.json.encode(result).decode()) for seconds, result in results]


def over_mcp(world: World, calls: list[Call]) -> Timed:
    return run_calls([GARNER, "mcp", "--keyword", "--vault", world.vault], calls, world.vault, dict(os.environ))


def over_http(world: World, calls: list[Call]) -> Timed:
    with serving(world.vault, as_program=True) as client:
        results = [timed(client.post, url=f"/api/v1/{name}", json=by_words(name, given)) for name, given in calls]
    return [(seconds, response.raise_for_status().text) for seconds, response in results]


def by_words(name: str, arguments: dict[str, object]) -> dict[str, object]:
    return arguments | {"keyword": True} if name in BY_WORDS else arguments


def timed[Result](call: Callable[..., Result], **arguments: object) -> tuple[float, Result]:
    started = time.perf_counter()
    result = call(**arguments)
    return time.perf_counter() - started, result
