"""Garner itself, as installed beside the running interpreter."""

import compileall
import json
import sys
import sysconfig
from pathlib import Path

import garner
from bench.speed.measure import Call, Command, Cost
from bench.speed.tools.base import HITS, Tool

GARNER = Path(sysconfig.get_path("scripts")) / "garner"


class Garner(Tool):
    name = "Garner"

    @property
    def _mode(self) -> list[str]:
        return [] if self.corpus.hybrid else ["--keyword"]

    def install(self) -> None:
        compileall.compile_dir(Path(garner.__file__).parent, quiet=1)
        if self.corpus.hybrid:
            # An index that isn't counted downloads the model.
            self.first_index(turn=-1)

    def environment(self) -> dict[str, str]:
        return super().environment() | {"HF_HUB_CACHE": str(self.models)}

    def index_commands(self) -> list[Command]:
        return [[GARNER, "init", "--vault", self.vault], [GARNER, "adopt", "."], self.resync_command()]

    def check_index(self, output: str) -> None:
        self.require_most_notes(json.loads(output)["vetted"], output)
        self.check_reply(self.query(0), self.run([*self.search_command(self.query(0)), "--json"]).output)

    def check_reply(self, query: str, reply: str) -> None:
        super().check_reply(query, reply)
        # Without its model Garner carries on by words alone, which would look very fast.
        mode = "hybrid" if self.corpus.hybrid else "keyword"
        self.require(json.loads(reply)["mode"] == mode, f"made no {mode} search", reply)

    def resync_command(self) -> Command:
        return [GARNER, "sync", *self._mode, "--json"]

    def saw_edits(self, output: str, edits: int) -> bool:
        # An edit waits until it is adopted, so Garner's count takes in the earlier ones.
        return json.loads(output)["edits_waiting"] == self.notes_edited

    def search_command(self, query: str) -> Command:
        return [GARNER, "search", query, "--limit", str(HITS), *self._mode]

    def mcp_command(self) -> Command:
        return [GARNER, "mcp", *self._mode]

    def mcp_call(self, query: str) -> Call:
        return "search", {"query": query, "limit": HITS}

    def capture(self, text: str) -> Cost:
        self.ensure_indexed()
        cost = self.run([GARNER, "capture", text, "--json"])
        note = self.vault / json.loads(cost.output)["path"]
        self.require(text in note.read_text(encoding="utf-8"), "did not keep the capture", cost.output)
        return cost

    def start_hook(self) -> Cost:
        self.ensure_indexed()
        home = self.run([sys.executable, "-c", "from garner.home import home; print(home())"]).output.strip()
        self.run([GARNER, "status"])
        cost = self.run([sys.executable, "-P", "-m", "garner.hosts.hook", "start", home, self.vault.resolve()])
        self.require("systemMessage" in cost.output, "showed no status", cost.output)
        self.run([GARNER, "status", "--after-hook"])  # takes turns with the refresh, which would slow the next sample
        return cost

    def status(self, turn: int) -> Cost:
        self.ensure_indexed()
        before = self.run([GARNER, "status"]).output  # takes in what other rows have changed
        cost = self.run([GARNER, "status"])
        self.require(cost.output == before and before.startswith("Garner: "), "showed no status", cost.output)
        return cost
