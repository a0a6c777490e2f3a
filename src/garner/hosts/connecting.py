"""Connecting a vault to a host, and disconnecting it: first as a plan, then on disk."""

import contextlib
import os
from pathlib import Path

from msgspec import Struct

from garner.errors import InputError
from garner.hosts import files, registry
from garner.hosts.claude_code import ClaudeCode
from garner.hosts.claude_desktop import ClaudeDesktop
from garner.hosts.codex import Codex
from garner.hosts.cursor import Cursor
from garner.hosts.draft import Difference, Draft
from garner.hosts.hermes import Hermes
from garner.hosts.host import Host
from garner.hosts.launch import Launch
from garner.hosts.openclaw import OpenClaw
from garner.hosts.registry import Entry, Receipt

HOSTS = {host.name: host for host in (ClaudeCode(), ClaudeDesktop(), Codex(), Cursor(), OpenClaw(), Hermes())}


class Connection(Struct, frozen=True):
    host: str
    title: str
    changes: list[Difference]  # none if there was nothing to do
    notes: list[str]
    keeps_logs: bool
    applied: bool = False


class Plan(Struct, frozen=True):
    shown: Connection
    rewrites: list[files.Rewrite]
    receipt: files.Rewrite
    folders: list[str] = []  # to remove if they are left empty

    def apply(self) -> None:
        with registry.keeping_its_date(self.receipt.path):
            files.write([*self.rewrites, self.receipt])
        for folder in self.folders:
            with contextlib.suppress(OSError):
                os.rmdir(folder)


def plan_connect(launch: Launch, name: str) -> Plan:
    host, draft = _begin(launch, name)
    wanted, earlier = host.entries(draft), draft.receipt.entries
    inherited = host.shares_rules(draft)
    if not host.settings().parent.exists():
        draft.notes.append(f"{host.settings().parent} doesn't exist yet. Is {host.title} installed for this user?")
    for entry in earlier:
        if entry not in wanted and draft.current(entry) == entry.value:
            draft.remove(entry)
    kept = [entry for entry in wanted if _place(draft, entry, earlier, inherited)]
    draft.receipt.entries = kept
    draft.notes.extend(host.explanation(wanted))
    return Plan(_shown(host, draft), draft.rewrites(), registry.rewrite(launch.local, name, draft.receipt))


def plan_remove(launch: Launch, name: str) -> Plan:
    host, draft = _begin(launch, name)
    # Without a receipt, as after GARNER_HOME was cleared, whatever is exactly as Garner writes it is Garner's.
    recorded = name in registry.connected(launch.local) and bool(draft.receipt.entries)
    entries = draft.receipt.entries if recorded else host.entries(draft)
    for entry in entries:
        if entry.kind != "rule":
            _take_out(draft, entry, recorded)
    if (recorded or draft.differences) and not host.shares_rules(draft):
        for entry in entries:
            if entry.kind == "rule":
                _take_out(draft, entry, recorded)
    folders = [os.path.dirname(entry.file) for entry in entries if Path(entry.file).name == "SKILL.md"]
    return Plan(_shown(host, draft), draft.rewrites(), registry.rewrite(launch.local, name, None), folders)


def _begin(launch: Launch, name: str) -> tuple[Host, Draft]:
    if name not in HOSTS:
        raise InputError(f"{name!r} is not a host that Garner knows. Choose from: {', '.join(HOSTS)}.")
    return HOSTS[name], Draft(launch, registry.read(launch.local, name) or Receipt())


def _place(draft: Draft, entry: Entry, earlier: list[Entry], inherited: bool) -> bool:
    """Add the entry unless its place is taken. Returns whether it is Garner's to remove later."""
    current = draft.current(entry)
    if current is None:
        draft.add(entry)
        return True
    if current == entry.value:
        return entry.kind != "rule" or entry in earlier or (inherited and not earlier)
    draft.notes.append(f"{_named(entry)} was written or changed by someone else, and is left as it is.")
    return any((old.file, old.keys) == (entry.file, entry.keys) for old in earlier)


def _take_out(draft: Draft, entry: Entry, recorded: bool) -> None:
    current = draft.current(entry)
    # Hosts add fields of their own to a server.
    if current == entry.value or (recorded and entry.kind == "server" and draft.serves_this_vault(current)):
        draft.remove(entry)
    elif current is not None:
        draft.notes.append(f"{_named(entry)} isn't as Garner wrote it, and is left for you to remove.")


def _named(entry: Entry) -> str:
    return f"`{'.'.join(entry.keys)}` in {entry.file}" if entry.keys else entry.file


def _shown(host: Host, draft: Draft) -> Connection:
    return Connection(host.name, host.title, draft.differences, draft.notes, host.keeps_logs)
