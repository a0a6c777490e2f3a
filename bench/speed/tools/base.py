"""One tool at work on its own copy of the notes. Every result is checked before its time counts."""

import os
import shutil
from pathlib import Path
from typing import ClassVar

from bench.speed.inputs import Corpus
from bench.speed.measure import BenchError, Call, Command, Cost, run_calls, run_command, total

HITS = 5
WARM_UP_QUERY_COUNT = 3
# Every tool passes over a few notes, such as empty ones and templates.
LEAST_SHARE_INDEXED = 0.9
# Variables that would lead a tool out of its own HOME, or change what it does.
NOT_INHERITED = ("XDG_", "GARNER_", "QMD_", "MEMPAL", "INDEX_PATH", "PYTHONPATH")
NO_ANALYTICS_OR_UPDATES = {
    "ANONYMIZED_TELEMETRY": "False",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


class Tool:
    """A subclass says how its program is installed and called, for the rows that it takes part in."""

    name: ClassVar[str]

    def __init__(self, work: Path, corpus: Corpus) -> None:
        self.work = work
        self.corpus = corpus
        # Its own, or a tool could find and run weights that another had chosen to download.
        self.models = work / "models" / type(self).__name__.lower()
        self._sandbox = work / "speed" / f"{type(self).__name__.lower()}-{corpus.name}"
        self.vault = self._sandbox / "vault"
        self.home = self._sandbox / "home"
        self.notes_edited = 0
        self._first_indexes: dict[int, Cost] = {}

    def install(self) -> None:
        """Fetch and compile whatever the program needs, so that none of that is timed."""

    def furnish_home(self) -> None:
        """Put what the program expects into its new, empty HOME."""

    def index_commands(self) -> list[Command]:
        raise NotImplementedError

    def check_index(self, output: str) -> None:
        """Refuse an index that lacks part of the work. `output` is that of the last index command."""
        raise NotImplementedError

    def resync_command(self) -> Command:
        raise NotImplementedError

    def saw_edits(self, output: str, edits: int) -> bool:
        """Whether a re-sync's output accounts for the notes that were edited just before it."""
        raise NotImplementedError

    def search_command(self, query: str) -> Command:
        raise NotImplementedError

    def mcp_command(self) -> Command:
        raise NotImplementedError

    def mcp_call(self, query: str) -> Call:
        raise NotImplementedError

    def capture(self, text: str) -> Cost:
        raise NotImplementedError

    def start_hook(self) -> Cost:
        raise NotImplementedError

    def status(self, turn: int) -> Cost:
        raise NotImplementedError

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        return inherited | NO_ANALYTICS_OR_UPDATES | {"HOME": str(self.home)}

    def run(self, command: Command) -> Cost:
        return run_command(command, self.vault, self.environment())

    def query(self, number: int) -> str:
        return self.corpus.queries[number % len(self.corpus.queries)]

    def first_index(self, turn: int) -> Cost:
        """Index a fresh copy, once a turn: the rows of time and of memory read the same runs."""
        if turn not in self._first_indexes:
            self.start_afresh()
            cost = total([self.run(command) for command in self.index_commands()])
            self._first_indexes[turn] = cost
            self.check_index(cost.output)
            self.search(self.query(-1))
        return self._first_indexes[turn]

    def start_afresh(self) -> None:
        if self._sandbox.exists():
            shutil.rmtree(self._sandbox)
        self.home.mkdir(parents=True)
        self.furnish_home()
        self.corpus.write(self.vault)
        self.notes_edited = 0

    def ensure_indexed(self) -> None:
        if not self._first_indexes:
            self.first_index(turn=0)

    def resync(self, edits: int) -> Cost:
        self.ensure_indexed()
        for name in list(self.corpus.notes)[self.notes_edited :][:edits]:
            with (self.vault / name).open("a") as note:
                note.write("\n\nA later thought.\n")
            self.notes_edited += 1
        cost = self.run(self.resync_command())
        self.require(self.saw_edits(cost.output, edits), f"did not report {edits} edits", cost.output)
        return cost

    def search(self, query: str) -> Cost:
        self.ensure_indexed()
        cost = self.run(self.search_command(query))
        self.check_hits(query, cost.output)
        return cost

    def search_over_mcp(self, queries: list[str]) -> list[float]:
        """The seconds of each search in one session, after a few that let the server load."""
        self.ensure_indexed()
        warm_up = self.corpus.queries[-WARM_UP_QUERY_COUNT:]
        calls = [self.mcp_call(query) for query in warm_up + queries]
        replies = run_calls(self.mcp_command(), calls, self.vault, self.environment())[len(warm_up) :]
        for query, (_, reply) in zip(queries, replies, strict=True):
            self.check_reply(query, reply)
        return [seconds for seconds, _ in replies]

    def check_reply(self, query: str, reply: str) -> None:
        """Check a reply that was written for a program to read."""
        self.check_hits(query, reply)

    def check_hits(self, query: str, output: str) -> None:
        # Each tool names the file of a hit, and none names a file when it has no hit.
        self.require(".md" in output, f"found nothing for {query!r}", output)

    def require_most_notes(self, indexed: int, output: str) -> None:
        notes = len(self.corpus.notes)
        self.require(indexed >= notes * LEAST_SHARE_INDEXED, f"indexed {indexed} of {notes} notes", output)

    def require(self, holds: bool, otherwise: str, output: str) -> None:
        if not holds:
            raise BenchError(f"{self.name} {otherwise} in {self.vault}. It printed:\n{output[-2000:]}")


def install_once(folder: Path, commands: list[Command]) -> None:
    """Run the commands in the folder, unless an earlier run got to their end."""
    finished = folder / ".installed"
    if not finished.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for command in commands:
            run_command(command, folder)
        finished.touch()
