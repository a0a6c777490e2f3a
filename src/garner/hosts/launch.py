"""How another program starts this Garner, on this vault, whatever its own PATH and folder."""

import os
import sys
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from garner.errors import InputError
from garner.home import home, is_url, local_path


class Launch(Struct, frozen=True):
    vault: str
    home: str

    @classmethod
    def of(cls, vault: str | os.PathLike[str]) -> Self:
        launch = cls(spelling(os.fspath(vault)), str(home()))
        for path in (launch.vault, launch.home, sys.executable):
            # Hosts expand `${NAME}` and have no way to quote it.
            if "${" in path or any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in path):
                raise InputError(f"{path!r} can't be written into another program's settings. Rename that folder.")
        return launch

    @property
    def is_remote(self) -> bool:
        return is_url(self.vault)

    @property
    def local(self) -> Path:
        return Path(local_path(self.vault))

    @property
    def tag(self) -> str:
        """Tells this vault from others in a name."""
        return self.local.name[:8]

    def module(self, name: str, *arguments: str) -> list[str]:
        # Without -P, a file in the agent's project could stand in for one of Garner's modules.
        return [sys.executable, "-P", "-m", name, *arguments]

    def server(self, agent: str, *options: str) -> dict[str, Any]:
        """The MCP server, as every host spells it."""
        command, *arguments = self.module("garner", "mcp", *options, "--vault", self.vault, "--as", agent)
        return {"command": command, "args": arguments, "env": {"GARNER_HOME": self.home}}


def spelling(vault: str) -> str:
    return vault if is_url(vault) else os.path.realpath(os.path.expanduser(vault))


def folder_named(variable: str, default: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))
