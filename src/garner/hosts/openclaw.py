"""OpenClaw."""

from pathlib import Path

from garner.hosts.host import Host
from garner.hosts.launch import folder_named


class OpenClaw(Host):
    name = "openclaw"
    title = "OpenClaw"
    servers = ("mcp", "servers")

    def settings(self) -> Path:
        return folder_named("OPENCLAW_STATE_DIR", "~/.openclaw") / "openclaw.json"
