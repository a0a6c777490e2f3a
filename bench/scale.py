"""Every everyday command on a vault and on one ten times its size, and the main calls through each interface."""

import compileall
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import garner
from bench import scale_warm
from bench.scale_inputs import Material, World
from bench.speed import progress
from bench.speed.measure import BenchError, Cost, run_command
from bench.speed.report import figure
from bench.speed.tools.base import NOT_INHERITED
from bench.speed.tools.garner import GARNER

NOTES = 5000
GROWTH = 10
TARGET = 12
COLUMNS = ["Command", "Time", "At 10x", "Ratio", "CPU ratio", "Peak memory", "At 10x", "Ratio", "Met"]

Reply = dict[str, Any]


@dataclass(frozen=True)
class Step:
    title: str
    cost: Cost


def run(data: Path, work: Path, notes: int | None) -> str:
    compileall.compile_dir(Path(garner.__file__).parent, quiet=1)
    sizes = max(1, (notes or NOTES) // GROWTH), notes or NOTES
    material = Material.read(data)
    small, large = (World(material, size, work / "scale" / str(size)) for size in sizes)
    days = Day(small), Day(large)
    rows = list(in_turns(*(day.steps() for day in days)))
    warm = scale_warm.table(small, large)
    rows += in_turns(*(day.last_steps() for day in days))
    return "\n".join(
        [
            "## Ten times the input\n",
            *(f"| {' | '.join(cells)} |" for cells in (COLUMNS, ["---"] * len(COLUMNS))),
            *rows,
            f"\nOne run each, in this order. The target is at most {TARGET} times the time and memory.",
            f"Inputs: {describe(small)}; and {describe(large)}.\n",
            warm,
        ]
    )


def in_turns(small: Iterator[Step], large: Iterator[Step]) -> Iterator[str]:
    """So that a busy spell on the machine falls on both."""
    for first, second in zip(small, large, strict=True):
        progress(f"{first.title}: {figure(second.cost.cpu_seconds, 'seconds')} of CPU at 10x")
        yield row(first.title, first.cost, second.cost)


def row(title: str, small: Cost, large: Cost) -> str:
    time, memory = large.seconds / small.seconds, large.peak_bytes / small.peak_bytes
    cells = [
        title,
        *(figure(cost.seconds, "seconds") for cost in (small, large)),
        f"{time:.1f}x",
        f"{large.cpu_seconds / small.cpu_seconds:.1f}x",
        *(figure(cost.peak_bytes, "bytes") for cost in (small, large)),
        f"{memory:.1f}x",
        "yes" if max(time, memory) <= TARGET else "**no**",
    ]
    return f"| {' | '.join(cells)} |"


def describe(world: World) -> str:
    logs = [log.stat().st_size for log in world.logs.iterdir()]
    return (
        f"{len(world.paths):,} German pages ({world.megabytes:.0f} MB), {len(world.people):,} made-up people with a "
        f"note, a contact, a mail and a meeting each, {len(logs)} agent sessions ({sum(logs) / 1e6:.0f} MB) and "
        f"{sum(1 for _ in world.repository.rglob('*.md')):,} pages to mirror"
    )


class Day:
    """The commands in a likely order. One that fails, or lacks what it `shows`, stops the run."""

    def __init__(self, world: World) -> None:
        self.world = world
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        self.environment = inherited | {"GARNER_HOME": str(world.home)}
        self.reply: Reply = {}

    def step(self, title: str, *words: str | Path, shows: Callable[[Reply], object] = bool) -> Step:
        """The title's code is the command, and `words` are its further arguments."""
        command = [GARNER, *title.split("`")[1].split(), *words, "--vault", self.world.vault, "--json"]
        cost = run_command(command, self.world.vault, self.environment)
        self.reply = json.loads(cost.output)
        if not shows(self.reply):
            raise BenchError(f"{title} didn't do its work in {self.world.vault}. It printed:\n{cost.output[:2000]}")
        return Step(title, cost)

    def steps(self) -> Iterator[Step]:
        world, step = self.world, self.step
        note, (person, other, *_), people = world.paths[0], world.people, len(world.people)
        yield step("`init`")
        yield step("`adopt .`")
        yield step("`sync --keyword`, the first", shows=lambda reply: reply["vetted"] >= len(world.paths))
        yield step("`search --keyword`", world.queries[0], shows=lambda reply: reply["hits"])
        yield step("`ask --keyword`, the first", world.queries[1], shows=lambda reply: reply["citations"])
        yield step("`status`, the first", shows=lambda reply: reply["line"])
        yield step("`ingest --trust`", world.imports, shows=lambda reply: reply["added"] == 3 * people)
        yield step("`pages`", shows=lambda reply: len(reply["pages"]) >= people)
        yield step("`page`", person, shows=lambda reply: reply["claims"])
        yield step("`review`", shows=lambda reply: reply["cards"])
        card = self.reply["cards"][0]["id"]
        yield step("`approve`", card)
        yield step("`undo`", card)
        yield step("`remember`", other, "lives in", "Lima", shows=lambda reply: reply["id"])
        yield step("`ask --keyword`", f"Where does {other} live?", shows=lambda reply: "Lima" in reply["answer"])
        yield step("`why`", note, shows=lambda reply: reply["vetted"])
        yield step("`capture`", "Ask about the boiler.", shows=lambda reply: (world.vault / reply["path"]).exists())
        yield step("`status`, after that capture", shows=lambda reply: reply["counts"]["inbox"] == 1)
        yield step("`dream`, the first", world.logs, shows=lambda reply: reply["staged"] and reply["read"])
        yield step("`lint`", shows=lambda reply: reply["findings"])
        yield step("`check`")
        yield step("`tend`", f"People/{person}.md", shows=lambda reply: reply["card"])
        yield step("`harvest`", shows=lambda reply: reply["items"])
        step("`ask --keyword`", "Who tuned the harpsichord?")
        yield step("`gaps`", shows=lambda reply: reply["gaps"])
        step("`eval add`", f"Where does {other} live?", "--holds", "Lima")
        yield step("`eval --keyword`", shows=lambda reply: reply["cases"])
        yield step("`health`")
        yield step("`report weekly`", shows=lambda reply: reply["size"])
        yield step("`log`", shows=lambda reply: reply["events"])
        yield step("`mirror add`", world.repository)
        yield step("`nightly --keyword`, the first", shows=lambda reply: reply["mirrors"][0]["files"])
        yield step("`nightly --keyword`, with nothing new")
        yield step("`export`", world.folder / "export", shows=lambda _: any((world.folder / "export").rglob("*.md")))

    def last_steps(self) -> Iterator[Step]:
        """Each of these builds the index anew."""
        yield self.step("`forget --yes`", self.world.people[1])
        yield self.step("`doctor`")
