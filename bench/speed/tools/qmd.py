"""qmd, the fastest peer at keyword search. Installing it takes Node.js 26 and npm."""

import os
import re
from pathlib import Path

from bench.speed.measure import Call, Command
from bench.speed.tools.base import HITS, Tool, install_once

VERSION = "2.8.3"


class Qmd(Tool):
    name = f"qmd {VERSION}"

    @property
    def _prefix(self) -> Path:
        return self.work / "peers" / f"qmd-{VERSION}"

    def install(self) -> None:
        # qmd's scripts would only build llama.cpp, which keyword search doesn't use.
        npm_install = ["npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "--ignore-scripts"]
        install_once(self._prefix, [[*npm_install, f"@tobilu/qmd@{VERSION}"]])

    def environment(self) -> dict[str, str]:
        programs = self._prefix / "node_modules" / ".bin"
        return super().environment() | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}

    def index_commands(self) -> list[Command]:
        return [["qmd", "collection", "add", self.vault, "--name", "v"]]

    def check_index(self, output: str) -> None:
        self.require_most_notes(_count("new", output), output)

    def resync_command(self) -> Command:
        return ["qmd", "update"]

    def saw_edits(self, output: str, edits: int) -> bool:
        return _count("updated", output) == edits

    def search_command(self, query: str) -> Command:
        return ["qmd", "search", query, "-n", str(HITS)]

    def mcp_command(self) -> Command:
        return ["qmd", "mcp"]

    def mcp_call(self, query: str) -> Call:
        return "query", {"searches": [{"type": "lex", "query": query}], "rerank": False, "limit": HITS}


def _count(kind: str, output: str) -> int:
    """A figure from the line `Indexed: 2 new, 1 updated, ...`, or -1 without that line."""
    found = re.search(rf"Indexed:.*?(\d+) {kind}", output)
    return int(found[1]) if found else -1
