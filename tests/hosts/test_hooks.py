import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from garner.hosts import mailbox
from garner.hosts.hook import age
from garner.hosts.launch import Launch

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs the hooks' shell form")


@pytest.fixture
def local(brain):
    return str(Launch.of(brain.root).local)


def wait_for_refresh(local):
    deadline = time.monotonic() + 60
    while os.path.exists(mailbox.busy_marker(local)) and time.monotonic() < deadline:
        time.sleep(0.02)


@pytest.fixture
def fire(brain, home, local):
    """Runs a hook as Claude Code would, and returns what it printed once its detached process is done."""
    brain.connect("claude-code")
    hooks = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]
    (home / "garner.py").write_text("raise SystemExit(2)")  # the agent's project may hold anything

    def run(event, given=b"{}", **environment):
        command, bare = hooks[event][0]["hooks"][0]["command"], {"HOME": str(home), "PYTHONIOENCODING": "cp1252"}
        done = subprocess.run(command, shell=True, input=given, capture_output=True, cwd=home, env=bare | environment)
        assert (done.returncode, done.stderr) == (0, b"")
        wait_for_refresh(local)
        return json.loads(done.stdout) if done.stdout else None

    return run


def ended(home):
    log = home / ".claude/projects/p/one.jsonl"
    log.parent.mkdir(parents=True, exist_ok=True)
    common = {"sessionId": "one", "cwd": "/p", "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
    said = {"role": "user", "content": "We decided to move the trip to Đà Lạt 🌱, because the coast is too wet."}
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Noted."}]}
    lines = [
        {**common, "type": "user", "uuid": "a", "parentUuid": None, "message": said},
        {**common, "type": "assistant", "uuid": "b", "parentUuid": "a", "message": reply},
    ]
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return json.dumps({"hook_event_name": "SessionEnd", "transcript_path": str(log)}).encode()


def test_status_counts_what_waits_and_names_one_command(vault, brain, garner):
    assert brain.status().line == "Garner: nothing is waiting."
    vault.write("00 Inbox/a plan.md", "Soon.")
    vault.write("Notes/other.md", "Later.")
    status = garner("status", json=True)
    assert status["line"] == "Garner: 2 items to harvest, no harvest yet. Next: garner harvest"
    assert {key: number for key, number in status["counts"].items() if number} == {"harvest": 2, "inbox": 1}


def test_the_start_hook_shows_the_stored_line_and_refreshes_it(vault, brain, fire):
    brain.status()
    vault.write("Inbox/a private matter.md", "Hush.")
    assert fire("SessionStart")["systemMessage"] == "Garner: nothing is waiting. (as of just now)"
    line = "Garner: 1 item to harvest, no harvest yet. Next: garner harvest (as of just now)"
    context = {"hookEventName": "SessionStart", "additionalContext": line}
    assert fire("SessionStart") == {"systemMessage": line, "hookSpecificOutput": context}
    assert [age(90), age(7300)] == ["as of 1 minute ago", "as of 2 hours ago"]


def test_turning_delivery_off_counts_at_once(vault, brain, fire):
    brain.status()
    vault.set_policy("proactive_delivery: false")
    assert [fire("SessionStart"), fire("SessionStart")] == [None, None]


def test_the_end_hook_stages_and_garners_own_call_is_ignored(brain, home, local, fire):
    fire("SessionEnd", ended(home), GARNER_INTERNAL="1")
    assert (mailbox.queued(local), brain.staged_count()) == ([], 0)
    mailbox.enqueue(local, b'{"transcript_path": 3}')
    mailbox.enqueue(local, b"\xff[")
    assert fire("SessionEnd", ended(home)) is None
    assert mailbox.queued(local) == []
    assert mailbox.stored_status(local).line == "Garner: 1 conversation staged. Next: garner dream"


def test_a_missing_vault_is_reported_and_its_transcript_waits(vault, home, local, fire):
    shutil.rmtree(vault.path)
    fire("SessionEnd", ended(home))
    assert len(mailbox.queued(local)) == 1
    assert "garner doctor" in fire("SessionStart")["systemMessage"]


def test_a_hook_never_fails_or_waits_and_imports_next_to_nothing(brain, home, local):
    hook = [sys.executable, "-X", "importtime", "-m", "garner.hosts.hook"]
    places = [os.environ["GARNER_HOME"], str(brain.root)]
    brain.status()
    done = subprocess.run([*hook, "start", *places], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout and not imported & {"json", "re", "subprocess", "typing", "msgspec", "click"}
    wait_for_refresh(local)
    for arguments in ([], ["--help"], ["start", os.devnull, "nowhere"]):
        assert subprocess.run([*hook, *arguments], capture_output=True, check=True).stdout == b""
    with subprocess.Popen([*hook, "end", *places], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as never_fed:
        assert never_fed.wait(60) == 0
