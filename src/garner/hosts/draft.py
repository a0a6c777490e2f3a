"""Adding Garner's entries to a host's files and taking them out, in memory."""

import copy
import json
from pathlib import Path
from typing import Any

from msgspec import Struct

from garner.hosts import files
from garner.hosts.config import Config
from garner.hosts.launch import Launch, spelling
from garner.hosts.registry import Entry, Receipt


class Difference(Struct, frozen=True):
    file: str
    place: str  # the keys that lead to it; empty for a whole file
    lines: list[str]  # each begins with + or -. Only Garner's own entries, so never a secret of the host's


class Draft:
    def __init__(self, launch: Launch, receipt: Receipt) -> None:
        self.launch = launch
        self.receipt = receipt
        self.differences: list[Difference] = []
        self.notes: list[str] = []
        self._configs: dict[str, Config] = {}
        self._whole: dict[str, files.Rewrite] = {}
        self._removed: list[Entry] = []

    def config(self, file: str | Path) -> Config:
        if str(file) not in self._configs:
            self._configs[str(file)] = Config(Path(file))
        return self._configs[str(file)]

    def serves_this_vault(self, server: Any) -> bool:
        arguments = server.get("args") if isinstance(server, dict) else None
        if not isinstance(arguments, list) or "--vault" not in arguments[:-1]:
            return False
        return spelling(str(arguments[arguments.index("--vault") + 1])) == self.launch.vault

    def current(self, entry: Entry) -> Any:
        """What stands in the entry's place, or None."""
        if entry.kind == "file":
            data = self._file(entry).after
            return None if data is None else data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if entry.kind == "server":
            return self.config(entry.file).get(entry.keys)
        return entry.value if entry.value in (self.config(entry.file).get(entry.keys, list) or ()) else None

    def add(self, entry: Entry) -> None:
        if entry.kind == "file":
            self._whole[entry.file] = files.Rewrite(Path(entry.file), self._file(entry).before, entry.value.encode())
        else:
            config = self.config(entry.file)
            self._note_what_was_there(config, entry)
            (config.add if entry.kind == "server" else config.append)(entry.keys, copy.deepcopy(entry.value))
        self._show("+", entry)

    def remove(self, entry: Entry) -> None:
        if entry.kind == "file":
            self._whole[entry.file] = files.Rewrite(Path(entry.file), self._file(entry).before, None)
        elif entry.kind == "server":
            self.config(entry.file).delete(entry.keys)
        else:
            config = self.config(entry.file)
            config.discard(entry.keys, config.get(entry.keys).index(entry.value))
        self._removed.append(entry)
        self._show("-", entry)

    def rewrites(self) -> list[files.Rewrite]:
        for entry in self._removed:
            for keys in reversed(_containers(entry)):
                if (entry.file, *keys) not in self.receipt.empty:
                    self.config(entry.file).prune(keys)
        return [*map(self._finish, self._configs.values()), *self._whole.values()]

    def _finish(self, config: Config) -> files.Rewrite:
        after = config.after()
        if after != config.before and config.is_blank:
            if (was := self.receipt.blank.get(str(config.path))) is not None:
                after = was.encode()
            elif not config.path.is_symlink():
                after = None
        return files.Rewrite(config.path, config.before, after)

    def _file(self, entry: Entry) -> files.Rewrite:
        if entry.file not in self._whole:
            data = files.read(Path(entry.file))
            self._whole[entry.file] = files.Rewrite(Path(entry.file), data, data)
        return self._whole[entry.file]

    def _note_what_was_there(self, config: Config, entry: Entry) -> None:
        if any(removed.file == entry.file for removed in self._removed):
            return  # what is empty now was emptied by Garner
        if config.before is not None and config.is_blank:
            self.receipt.blank[entry.file] = config.before.decode()
        for keys in _containers(entry):
            if keys[-1] in (config.get(keys[:-1], dict) or ()) and not config.get(keys):
                self.receipt.empty.append((entry.file, *keys))

    def _show(self, sign: str, entry: Entry) -> None:
        text = entry.value if isinstance(entry.value, str) else _render(entry.value)
        place, lines = ".".join(entry.keys), [sign + line for line in text.splitlines()]
        if self.differences and (self.differences[-1].file, self.differences[-1].place) == (entry.file, place):
            self.differences[-1].lines.extend(lines)
        else:
            self.differences.append(Difference(entry.file, place, lines))


def _containers(entry: Entry) -> list[tuple[str, ...]]:
    """The keys of all that holds the entry, outermost first."""
    innermost = len(entry.keys) - (entry.kind == "server")
    return [entry.keys[:depth] for depth in range(1, innermost + 1)]


def _render(members: dict[str, Any]) -> str:
    return "\n".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in members.items())
