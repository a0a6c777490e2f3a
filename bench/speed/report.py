"""The speed table, in Markdown."""

import os
import platform
from dataclasses import dataclass
from statistics import median

from bench.speed.inputs import Corpus
from bench.speed.rows import Row, Unit

COLUMNS = ["Work", "Input", "Runs", "Garner", "Peer", "Peer's cost", "Ratio", "Target", "Met"]


@dataclass(frozen=True)
class Result:
    row: Row
    corpus: Corpus
    ours: list[float]
    theirs: list[float] | None = None


def markdown(results: list[Result]) -> str:
    table = [COLUMNS, ["---"] * len(COLUMNS), *map(_cells, results)]
    corpora = {result.corpus.name: result.corpus for result in results}
    return "\n".join(
        [
            "## Speed\n",
            *(f"| {' | '.join(cells)} |" for cells in table),
            "\nMedians, with the range in brackets. A ratio is the peer's cost over Garner's, except",
            "where it says `takes`: that one is Garner's cost over the baseline's.",
            f"Inputs: {'; '.join(map(_describe, corpora.values()))}.",
            f"Machine: {os.cpu_count()} cores, {platform.machine()} {platform.system()},"
            f" Python {platform.python_version()}.",
        ]
    )


def _cells(result: Result) -> list[str]:
    row = result.row
    ours = [row.title, result.corpus.name, str(len(result.ours)), spread(result.ours, row.unit)]
    target = f"{row.target:g}x" if row.target >= 1 else f"at most {1 / row.target:g}x"
    if result.theirs is None:
        return [*ours, row.peer.name, "not run", "", target, ""]
    ratio = median(result.theirs) / median(result.ours)
    shown = f"{ratio:.1f}x" if row.target >= 1 else f"takes {1 / ratio:.1f}x"
    met = "yes" if ratio >= row.target else "**no**"
    return [*ours, row.peer.name, spread(result.theirs, row.unit), shown, target, met]


def spread(samples: list[float], unit: Unit) -> str:
    """The median and the range, such as `1.20 s (1.15–1.31)`."""
    size, digits, symbol = _scale(median(samples), unit)
    middle, low, high = (f"{pick(samples) / size:.{digits}f}" for pick in (median, min, max))
    return f"{middle} {symbol} ({low}–{high})"


def figure(value: float, unit: Unit) -> str:
    size, digits, symbol = _scale(value, unit)
    return f"{value / size:.{digits}f} {symbol}"


def _scale(value: float, unit: Unit) -> tuple[float, int, str]:
    if unit == "bytes":
        return 1e6, 0, "MB"
    return (1, 2, "s") if value >= 1 else (1e-3, 0 if value >= 0.1 else 1, "ms")


def _describe(corpus: Corpus) -> str:
    megabytes = sum(map(len, corpus.notes.values())) / 1e6
    return f"{corpus.name}, {len(corpus.notes):,} notes and {megabytes:.1f} MB"
