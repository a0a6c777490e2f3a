"""What every host has: a settings file with a table of MCP servers."""

import re
from pathlib import Path

from garner.hosts.draft import Draft
from garner.hosts.registry import Entry


class Host:
    name: str
    title: str  # also the name that its agent signs with
    servers: tuple[str, ...] = ("mcpServers",)
    keeps_logs = True

    def settings(self) -> Path:
        raise NotImplementedError

    def entries(self, draft: Draft) -> list[Entry]:
        """All that connects the draft's vault to this host."""
        return [self.server(draft)]

    def shares_rules(self, draft: Draft) -> bool:
        """Whether the draft, as it stands, connects any vault that needs the rules."""
        return False

    def explanation(self, entries: list[Entry]) -> list[str]:
        return []

    def server(self, draft: Draft) -> Entry:
        """Named `garner`, unless another vault or another program has that name."""
        taken = draft.config(self.settings()).get(self.servers, dict) or {}
        ours = [name for name, server in taken.items() if draft.serves_this_vault(server)]
        folder = "-".join(re.findall(r"[a-z0-9]+", Path(draft.launch.vault).name.lower()))[:16].strip("-")
        names = [f"garner{suffix}" for suffix in ("", f"-{folder or draft.launch.tag}", f"-{draft.launch.tag}")]
        name = next((name for name in [*ours, *names] if name in ours or name not in taken), names[-1])
        return Entry("server", str(self.settings()), (*self.servers, str(name)), draft.launch.server(self.title))
