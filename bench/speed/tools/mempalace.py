"""MemPalace, the fastest peer at search by meaning. Its update check is off until a user asks for it."""

import re
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

from bench.speed.measure import Call, Command
from bench.speed.tools.base import HITS, Tool, install_once

VERSION = "3.11.0"
MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = [
    "onnx/model.onnx",
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
]


class MemPalace(Tool):
    name = f"MemPalace {VERSION}"

    @property
    def _bin(self) -> Path:
        return self.work / "peers" / f"mempalace-{VERSION}" / "bin"

    def install(self) -> None:
        pip_install = [self._bin / "pip", "install", "--compile", f"mempalace=={VERSION}", "tokenizers<1"]
        install_once(self._bin.parent, [[sys.executable, "-m", "venv", "."], pip_install])
        self._model = [Path(hf_hub_download(MODEL, name, cache_dir=self.models)) for name in MODEL_FILES]

    def furnish_home(self) -> None:
        # Chroma would download the model into each new HOME, inside the timed run.
        folder = self.home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
        folder.mkdir(parents=True)
        for file in self._model:
            (folder / file.name).symlink_to(file.resolve())

    def index_commands(self) -> list[Command]:
        return [
            [self._bin / "mempalace", "init", self.vault, "--yes", "--no-llm"],
            self.resync_command(),
        ]

    def resync_command(self) -> Command:
        return [self._bin / "mempalace", "mine", self.vault, "--direct"]

    def check_index(self, output: str) -> None:
        found = re.search(r"Files processed: (\d+)", output)
        self.require_most_notes(int(found[1]) if found else 0, output)

    def search_command(self, query: str) -> Command:
        return [self._bin / "mempalace", "search", query, "--results", str(HITS)]

    def mcp_command(self) -> Command:
        return [self._bin / "mempalace-mcp"]

    def mcp_call(self, query: str) -> Call:
        return "mempalace_search", {"query": query, "limit": HITS}
