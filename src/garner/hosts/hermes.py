"""Hermes."""

import sys
from pathlib import Path

from garner.hosts.host import Host
from garner.hosts.launch import folder_named


class Hermes(Host):
    name = "hermes"
    title = "Hermes"
    servers = ("mcp_servers",)

    def settings(self) -> Path:
        usual = folder_named("LOCALAPPDATA", "~/AppData/Local") / "hermes" if sys.platform == "win32" else "~/.hermes"
        return folder_named("HERMES_HOME", str(usual)) / "config.yaml"
