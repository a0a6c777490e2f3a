"""Time Garner beside its peers: the same notes, the same queries, in turns."""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.speed import report
from bench.speed.inputs import Corpus, Loader
from bench.speed.rows import Row
from bench.speed.tools.base import Tool
from bench.speed.tools.garner import Garner


@dataclass(frozen=True)
class Plan:
    rows: list[Row]
    runs: int | None  # None leaves it to each row
    notes: int | None  # None takes the whole input
    peers: bool


def run(data: Path, work: Path, plan: Plan) -> str:
    @cache
    def corpus(load: Loader) -> Corpus:
        return load(data, plan.notes)

    # Rows on the same input share a tool, and with it the index that it built.
    @cache
    def tool(kind: type[Tool], load: Loader) -> Tool:
        progress(f"Setting up {kind.name} for the {corpus(load).name} input")
        made = kind(work, corpus(load))
        made.install()
        return made

    results = []
    for row in plan.rows:
        tools = [tool(kind, row.input) for kind in ([Garner, row.peer] if plan.peers else [Garner])]
        samples = take_turns(row, tools, plan.runs or row.runs)
        results.append(report.Result(row, corpus(row.input), *samples))
    return report.markdown(results)


def take_turns(row: Row, tools: list[Tool], runs: int) -> list[list[float]]:
    """Each tool's samples. They alternate, so that a busy spell on the machine falls on all of them."""
    samples: dict[Tool, list[float]] = {tool: [] for tool in tools}
    progress(row.title)
    for turn in range(runs):
        for tool in reversed(tools) if turn % 2 else tools:
            samples[tool].append(row.measure(tool, turn))
    for tool in tools:
        progress(f"  {tool.name}: {report.spread(samples[tool], row.unit)}")
    return list(samples.values())


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
