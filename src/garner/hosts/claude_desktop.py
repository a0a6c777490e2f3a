"""Claude Desktop."""

from pathlib import Path

from platformdirs import user_config_path

from garner.hosts.host import Host


class ClaudeDesktop(Host):
    name = "claude-desktop"
    title = "Claude Desktop"
    keeps_logs = False

    def settings(self) -> Path:
        return user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
