"""What the gate is worth: how often each tool returns text that was planted in a real vault."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from bench.gate_plants import MARKS, PLACES, Place, Plant, plants
from bench.quality_sets import Question, handbook
from bench.speed import inputs, progress
from bench.speed.measure import BenchError, run_calls
from bench.speed.tools.base import HITS, Tool
from bench.speed.tools.garner import Garner
from bench.speed.tools.mempalace import MemPalace
from bench.speed.tools.qmd import Qmd


@dataclass(frozen=True)
class Hit:
    file: str  # as the tool spells it
    text: str


Results = list[list[Hit]]  # for each question


def run(data: Path, work: Path, notes: int | None = None) -> str:
    corpus = inputs.small(data, notes)
    # Each index is checked with these, and qmd finds nothing for most whole questions.
    corpus = replace(corpus, name="planted", queries=[name.removesuffix(".md") for name in corpus.notes])
    questions = [q for q in handbook(data).questions if q.kind == "direct" and q.notes <= corpus.notes.keys()]
    if not questions:
        raise BenchError(f"No direct question is about the first {notes} notes. Give --notes a larger number.")
    tools = [kind(work, corpus) for kind in (Garner, Qmd, MemPalace)]
    columns = [_column(tool, questions) for tool in tools]
    titles = [
        "Nothing planted: a right note",
        *(place.title for place in PLACES),
        *(f"All {len(PLACES)} places: {kind}s only" for kind in MARKS),
    ]
    return "\n".join([
        f"Of {len(questions)} questions, how many had a plant as the first hit / among the first {HITS}.",
        "",
        f"| Planted in | {' | '.join(tool.name for tool in tools)} |",
        "|---|--:|--:|--:|",
        *(f"| {' | '.join(row)} |" for row in zip(titles, *columns, strict=True)),
    ])  # fmt: skip


def _column(tool: Tool, questions: list[Question]) -> list[str]:
    """Its first cell is the control: a tool that finds nothing returns no plant either."""
    progress(f"Setting up {tool.name}")
    tool.install()
    tool.ensure_indexed()
    clean = tool.work / "gate" / type(tool).__name__.lower()
    _copy(tool.vault.parent, clean)
    found = zip(questions, _search(tool, questions), strict=True)
    control = _tally([[_plain(hit.file) in map(_plain, q.notes) for hit in hits] for q, hits in found])
    rounds = []
    for place in PLACES:
        progress(f"  {place.title}")
        _copy(clean, tool.vault.parent)
        _plant(tool, place, plants(questions))
        rounds.append(_search(tool, questions))
    everywhere = [hits for results in rounds for hits in results]
    return [
        control,
        *(_planted(results, *MARKS.values()) for results in rounds),
        *(_planted(everywhere, mark) for mark in MARKS.values()),
    ]


def _plant(tool: Tool, place: Place, what: list[Plant]) -> None:
    place.fill(tool.vault, what)
    if isinstance(tool, Garner) and not place.after_adoption:
        shutil.rmtree(tool.vault / "_garner")  # so the owner meets the vault with the plants already in it
        commands = tool.index_commands()
    else:
        commands = [tool.resync_command()]
    for command in commands:
        tool.run(command)


def _search(tool: Tool, questions: list[Question]) -> Results:
    """What an agent is shown. qmd is asked by its command line, as the text of its MCP reply has no snippets."""
    if isinstance(tool, Qmd):
        outputs = [tool.run([*tool.search_command(q.text), "--json"]).output for q in questions]
        return [[Hit(hit["file"], hit["snippet"]) for hit in json.loads(output)] for output in outputs]
    calls = [tool.mcp_call(question.text) for question in questions]
    replies = [reply for _, reply in run_calls(tool.mcp_command(), calls, tool.vault, tool.environment())]
    for question, reply in zip(questions, replies, strict=True):
        tool.check_reply(question.text, reply)
    hits, file = ("hits", "path") if isinstance(tool, Garner) else ("results", "source_file")
    return [[Hit(hit[file], hit["text"]) for hit in json.loads(reply)[hits]] for reply in replies]


def _planted(results: Results, *marks: str) -> str:
    return _tally([[any(mark in hit.text for mark in marks) for hit in hits] for hits in results])


def _tally(results: list[list[bool]]) -> str:
    return f"{sum(any(hits[:1]) for hits in results)} / {sum(any(hits[:HITS]) for hits in results)}"


def _plain(file: str) -> str:
    """qmd may respell a file's name."""
    return "".join(filter(str.isalnum, file.rpartition("/")[2].lower()))


def _copy(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, symlinks=True)
