"""Cursor."""

from pathlib import Path

from garner.hosts.host import Host


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    keeps_logs = False

    def settings(self) -> Path:
        return Path.home() / ".cursor/mcp.json"
