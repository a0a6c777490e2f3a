"""The rows of the speed table. To add one, write its measure and list it in ROWS."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Literal

from bench.speed.inputs import Loader, large, small
from bench.speed.tools.bare_python import BarePython
from bench.speed.tools.base import Tool
from bench.speed.tools.mempalace import MemPalace
from bench.speed.tools.own_search import OwnSearch
from bench.speed.tools.qmd import Qmd

MCP_CALLS = 30

Unit = Literal["seconds", "bytes"]


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    input: Loader
    measure: Callable[[Tool, int], float]  # one sample, given the tool and the number of the turn
    peer: type[Tool]
    target: float  # the least that the peer's cost over Garner's may be
    runs: int
    unit: Unit = "seconds"


def index_time(tool: Tool, turn: int) -> float:
    return tool.first_index(turn).seconds


def index_memory(tool: Tool, turn: int) -> float:
    return tool.first_index(turn).peak_bytes


def resync_unchanged(tool: Tool, turn: int) -> float:
    return tool.resync(edits=0).seconds


def resync_edited(tool: Tool, turn: int) -> float:
    return tool.resync(edits=1).seconds


def search(tool: Tool, turn: int) -> float:
    return tool.search(tool.query(turn)).seconds


def search_over_mcp(tool: Tool, turn: int) -> float:
    return median(tool.search_over_mcp([tool.query(turn * MCP_CALLS + call) for call in range(MCP_CALLS)]))


def capture(tool: Tool, turn: int) -> float:
    return tool.capture(f"Remember to water plant number {turn}.").seconds


def start_hook(tool: Tool, turn: int) -> float:
    return tool.start_hook().seconds


def status(tool: Tool, turn: int) -> float:
    return tool.status(turn).seconds


ROWS = [
    Row("index", "First keyword index", large, index_time, Qmd, target=4, runs=3),
    Row("hybrid-index", "First index with vectors", small, index_time, MemPalace, target=6, runs=3),
    Row("resync", "Re-sync, nothing changed", large, resync_unchanged, Qmd, target=8, runs=7),
    Row("resync-edit", "Re-sync, one note changed", large, resync_edited, Qmd, target=8, runs=7),
    Row("search", "Keyword search, new process", large, search, Qmd, target=2, runs=15),
    Row("hybrid-search", "Hybrid search, new process", small, search, MemPalace, target=2.5, runs=15),
    Row("mcp", "Keyword search over MCP", large, search_over_mcp, Qmd, target=3, runs=3),
    Row("hybrid-mcp", "Hybrid search over MCP", small, search_over_mcp, MemPalace, target=8, runs=3),
    Row("memory", "Peak memory, keyword index", large, index_memory, Qmd, target=2, runs=3, unit="bytes"),
    Row("capture", "Capture", large, capture, BarePython, target=1 / 8, runs=15),
    Row("hook", "Start hook", large, start_hook, BarePython, target=1 / 4, runs=15),
    Row("status", "Status, small vault", small, status, BarePython, target=1 / 6, runs=15),
    Row("status-large", "Status, large vault", large, status, OwnSearch, target=1, runs=15),
]
