"""Codex."""

from pathlib import Path

from garner.hosts.host import Host
from garner.hosts.launch import folder_named


class Codex(Host):
    name = "codex"
    title = "Codex"
    servers = ("mcp_servers",)

    def settings(self) -> Path:
        return folder_named("CODEX_HOME", "~/.codex") / "config.toml"
