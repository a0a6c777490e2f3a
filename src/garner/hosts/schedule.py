"""The nightly run, installed with the system's scheduler."""

import json
import os
import sys

from msgspec import Struct

from garner.errors import InputError
from garner.hosts import files, nightly
from garner.hosts.launch import Launch
from garner.hosts.schedulers import Scheduler
from garner.hosts.schedulers.cron import Cron
from garner.hosts.schedulers.launchd import Launchd
from garner.hosts.schedulers.systemd import Systemd
from garner.hosts.schedulers.windows import TaskScheduler

# A scheduler starts with a bare environment, and these say where logs, programs and models are. None is a secret.
_CARRIED = (
    "PATH", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR", "HERMES_HOME", "HF_HOME", "HF_HUB_CACHE",
    "HF_HUB_OFFLINE",
)  # fmt: skip


class Scheduled(Struct, frozen=True):
    scheduler: str
    writes: dict[str, str]  # each place, and the text that goes there
    changed: bool
    summary: str

    def __str__(self) -> str:
        return "\n".join([*(f"{place}:\n{text}" for place, text in self.writes.items()), self.summary])


def install(vault: str | os.PathLike[str], *, dry_run: bool = False) -> Scheduled:
    """Run `garner nightly` on this vault every night. With `dry_run`, only say what would be written."""
    launch = Launch.of(vault)
    usable = _usable(launch)
    if not usable:
        raise InputError(
            "There is no scheduler here: no systemd user session, and no crontab. "
            "Install cron, or have something else run `garner nightly` once a day."
        )
    # One that already has the job keeps it, so that it never runs twice.
    scheduler = next((each for each in usable if each.has_job()), usable[0])
    changed = not scheduler.is_current()
    if not dry_run:
        _carry_environment(launch)
        if changed:
            scheduler.install()
    verb = "already runs" if not changed else "would run" if dry_run else "will run"
    summary = (
        f"{scheduler.name} {verb} `garner nightly` at {nightly.HOUR:02}:00, or as soon after as the machine is "
        f"{scheduler.catches_up}. The last run's output is in {launch.local / nightly.LOG}."
    )
    return Scheduled(scheduler.name, scheduler.texts() if changed else {}, changed, summary)


def remove(vault: str | os.PathLike[str]) -> Scheduled:
    launch = Launch.of(vault)
    holders = [scheduler for scheduler in _usable(launch) if scheduler.has_job()]
    for scheduler in holders:
        scheduler.remove()
    (launch.local / nightly.ENVIRONMENT).unlink(missing_ok=True)
    names = " and ".join(scheduler.name for scheduler in holders)
    summary = f"Removed the nightly run from {names}." if holders else "No nightly run was scheduled for this vault."
    return Scheduled(names, {}, bool(holders), summary)


def _usable(launch: Launch) -> list[Scheduler]:
    by_system: dict[str, list[type[Scheduler]]] = {"darwin": [Launchd], "win32": [TaskScheduler]}
    schedulers = (kind(launch) for kind in by_system.get(sys.platform, [Systemd, Cron]))
    return [scheduler for scheduler in schedulers if scheduler.is_usable()]


def _carry_environment(launch: Launch) -> None:
    path = launch.local / nightly.ENVIRONMENT
    carried = {name: os.environ[name] for name in _CARRIED if name in os.environ}
    files.write([files.Rewrite(path, files.read(path), json.dumps(carried).encode())])
