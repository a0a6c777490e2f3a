import os
import plistlib
import re
import subprocess
from datetime import datetime
from xml.etree import ElementTree

import pytest

from garner.errors import InputError
from garner.hosts import nightly, schedule
from garner.hosts.launch import Launch
from garner.hosts.schedulers.launchd import Launchd
from garner.hosts.schedulers.systemd import Systemd
from garner.hosts.schedulers.windows import TaskScheduler

CRONTAB = """
if words == ["-"]:
    state.write_bytes(sys.stdin.buffer.read())
elif state.exists():
    sys.stdout.buffer.write(state.read_bytes())
else:
    sys.exit("no crontab for you")
"""
SWITCH = """
if {"enable", "bootstrap", "/Create"} & set(words):
    state.touch()
if {"disable", "bootout", "/Delete"} & set(words):
    state.unlink()
sys.exit(bool({"is-enabled", "is-active", "print", "/Query"} & set(words)) and not state.exists())
"""


@pytest.mark.parametrize("kind", [Systemd, Launchd, TaskScheduler])
def test_installing_is_shown_idempotent_and_removable(vault, stand_in, monkeypatch, kind):
    active = stand_in(kind.program, SWITCH)
    monkeypatch.setattr(schedule, "_usable", lambda launch: [kind(launch)])
    planned = schedule.install(vault.path, dry_run=True)
    assert not any(map(os.path.exists, [active, *planned.writes]))
    assert schedule.install(vault.path).writes == planned.writes
    assert all(map(os.path.exists, [active, *planned.writes]))
    assert not schedule.install(vault.path).changed
    assert schedule.remove(vault.path).changed
    assert not any(map(os.path.exists, [active, *planned.writes]))
    assert not schedule.remove(vault.path).changed


def test_the_jobs_are_well_formed(vault):
    launch = Launch.of(vault.path)
    (agent,), (task,) = Launchd(launch).texts().values(), TaskScheduler(launch).texts().values()
    assert plistlib.loads(agent.encode())["ProgramArguments"][-3:] == [launch.home, launch.vault, "--if-due"]
    assert ElementTree.fromstring(task.encode("utf-16")).findtext(".//{*}Arguments").endswith(f'"{launch.vault}"')
    assert "100%% $HOME" in "".join(Systemd(launch).texts().values())


def test_the_cron_line_runs_the_night_once_and_other_jobs_stay(vault, stand_in):
    stand_in("systemctl", "sys.exit('Failed to connect to bus')")
    table = stand_in("crontab", CRONTAB)
    assert schedule.install(vault.path).scheduler == "cron"
    theirs = b"# caf\xe9\n\n5 4 * * * backup\n"
    table.write_bytes(theirs + (line := table.read_bytes()))
    assert not schedule.install(vault.path).changed
    command = line.decode().split(" ", 5)[5]
    assert not re.search(r"(?<!\\)%", command)
    log = Launch.of(vault.path).local / nightly.LOG
    subprocess.run(command, shell=True, env={}, check=True)
    assert "Garner: nothing is waiting." in log.read_text(encoding="utf-8")
    log.write_text("ran")
    subprocess.run(command, shell=True, env={}, check=True)
    assert log.read_text() == "ran"
    schedule.remove(vault.path)
    assert table.read_bytes() == theirs


def test_a_missed_night_is_due(tmp_path):
    (log := tmp_path / "log").touch()
    os.utime(log, (ran := datetime(2027, 1, 1, 9).timestamp(), ran))
    assert [nightly.is_due(log, datetime(2027, 1, 2, hour)) for hour in (2, 3, 14)] == [False, True, True]


def test_no_scheduler_or_an_unreadable_table_is_an_error(vault, stand_in):
    with pytest.raises(InputError, match="no scheduler"):
        schedule.install(vault.path)
    stand_in("crontab", "sys.exit('permission denied')")
    with pytest.raises(InputError, match="left alone: permission denied"):
        schedule.install(vault.path)
