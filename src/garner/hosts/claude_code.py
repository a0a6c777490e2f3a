"""Claude Code: the server, two hooks, permission rules and the `/dream` skill."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

from garner.hosts import dream_skill, permissions
from garner.hosts.draft import Draft
from garner.hosts.host import Host
from garner.hosts.launch import Launch, folder_named
from garner.hosts.registry import Entry

_HOOK_MODULE = "garner.hosts.hook"
_EVENTS = {"SessionStart": "start", "SessionEnd": "end"}
_ASK = ("permissions", "ask")
_ASKS_FIRST = "Claude Code will ask you before it runs a Garner command that vets, approves or erases."


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"

    @property
    def _folder(self) -> Path:
        return folder_named("CLAUDE_CONFIG_DIR", "~/.claude")

    @property
    def _preferences(self) -> str:
        return str(self._folder / "settings.json")

    def settings(self) -> Path:
        return (self._folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"

    def entries(self, draft: Draft) -> list[Entry]:
        server, file = self.server(draft), self._preferences
        suffix = server.keys[-1].removeprefix("garner") if server.keys[-1].startswith("garner") else ""
        curator = f"garner-curator{suffix}"
        subagent = dream_skill.subagent(curator, self.title, draft.launch)
        shells = ("Bash", "PowerShell") if sys.platform == "win32" else ("Bash",)
        connecting = [
            server,
            *(Entry("item", file, ("hooks", event), _hook(draft.launch, word)) for event, word in _EVENTS.items()),
            *(Entry("rule", file, _ASK, f"{shell}({rule})") for shell in shells for rule in permissions.patterns()),
        ]
        if draft.launch.is_remote:  # a server's worker does the dreaming
            return connecting
        return [
            *connecting,
            Entry("item", file, _ASK, f"Agent({curator})"),
            self._skill(draft, suffix, curator),
            Entry("file", str(self._folder / "agents" / f"{curator}.md"), (), subagent),
        ]

    def shares_rules(self, draft: Draft) -> bool:
        return _HOOK_MODULE in str(draft.config(self._preferences).get(("hooks",)))

    def explanation(self, entries: list[Entry]) -> list[str]:
        if entries[-1].kind != "file":
            return [
                "A session starts with the `garner status` line. When it ends, what was said in it is sent to your own "
                "space on the server, unvetted, and without tool output or secrets.",
                _ASKS_FIRST,
            ]
        skill, curator = (Path(entry.file) for entry in entries[-2:])
        return [
            "A session starts with the `garner status` line, and is staged, unvetted, in the vault when it ends.",
            _ASKS_FIRST,
            f"/{skill.parent.name} starts the {curator.stem} subagent, once you allow it. Only that subagent is "
            "handed staged, unvetted text, and so its model sees that text. It can only propose.",
        ]

    def _skill(self, draft: Draft, suffix: str, curator: str) -> Entry:
        """Another skill of the same name is left alone."""
        ours = {entry.file for entry in draft.receipt.entries}
        for name in (f"dream{suffix}", f"garner-dream{suffix}"):
            file = str(self._folder / "skills" / name / "SKILL.md")
            entry = Entry("file", file, (), dream_skill.skill(name, curator, draft.launch))
            if file in ours or draft.current(entry) in (None, entry.value):
                break
        return entry


def _hook(launch: Launch, event: str) -> dict[str, Any]:
    words = launch.module(_HOOK_MODULE, event, launch.home, launch.vault)
    # Windows has three shells that quote three ways, so there none is used. Older releases know only the shell form.
    command = {"command": words[0], "args": words[1:]} if sys.platform == "win32" else {"command": shlex.join(words)}
    return {"hooks": [{"type": "command", **command, "timeout": 5}]}
