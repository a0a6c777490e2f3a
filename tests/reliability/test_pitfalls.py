"""Ways in which tools of this kind break, where it takes several parts together to show that this one doesn't."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from dream_samples import reply
from model_server import ModelServer
from support import CONTRACT, claims, found, stored
from transcript_logs import assistant, claude_log, tool, user

from garner.errors import GarnerError
from garner.home import home
from garner.upkeep.promotion import Promotion

ANSWERS = {"summary": "It is settled this way.", "source": "me"}


@pytest.mark.parametrize(
    ("top", "line"),
    [("title: Plan: two\n---", 3), ("made: {{date}}\n---", 3), ("due: 2031-02-30\n---", 3), ("tags: x", 1)],
)
def test_odd_frontmatter_costs_no_text_and_gains_no_second_block(vault, brain, top, line):
    vault.write("Odd.md", f"---\nok: 1\n{top}\n\nThe kiln is hot.\n")
    vault.write("Sound.md", "The kiln is cold.\n")
    brain.adopt(".")
    assert found(brain, "kiln") == ["Odd.md", "Sound.md"]
    named = [(one.path, one.line) for one in brain.lint(rules=["bad-frontmatter"]).findings]
    assert named == [("Odd.md", line)]
    with suppress(GarnerError):
        brain.promote("Odd.md", Promotion(**ANSWERS))
    assert vault.read("Odd.md").count("---") == 1 + top.count("---")


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("Craft/Kiln.md", "[[Kiln]]"),
        ("Books/Web 2.0.md", "[[Books/Web 2.0]]"),
        ("My Note.md", "[x](../My%20Note.md#part)"),
        ("Craft/Kiln.md", "| a |\n|---|\n| Hot in the [[Kiln\\|oven]] today |"),
        ("Cafe\u0301.md", "[[Café]]"),
        ("预算.md", "[[预算]]"),
        ("Отчёт.md", "[[отчёт]]"),
        ("🌱.md", "[[🌱]]"),
    ],
)
def test_reading_lint_and_renaming_follow_a_link_alike(vault, brain, path, link):
    vault.write(path, "# part\n\nThe target.\n")
    vault.write("Home/From.md", f"`[[Ghost]]` [sic] [^1]\n\n{link}\n")
    brain.adopt(".")
    (target,) = brain.read("From").links
    assert (found(brain, "target"), brain.lint(rules=["dead-link"]).findings) == ([target], [])
    brain.promote(target, Promotion(**ANSWERS, folder="Moved", name="Renamed"))
    assert (brain.read("From").links, brain.lint(rules=["dead-link"]).findings) == (["Moved/Renamed.md"], [])
    assert sorted(vault.snapshot()) == ["Home/From.md", "Moved/Renamed.md"]


@pytest.mark.parametrize("link", ["[[Kiln]]", "[[Craft/Kiln|oven]]", "[x](../Craft/Kiln.md#part)"])
def test_pages_follow_a_link_as_reading_does(vault, brain, link):
    vault.write("Craft/Kiln.md", CONTRACT + "cone:: six\n\n# part\n")
    vault.write("Home/Ada.md", f"{CONTRACT}Ada repaired {link} on a rainy day.\n")
    assert (claims(brain, "Kiln"), "rainy day" in str(brain.page("Kiln"))) == (["cone: six"], True)


def test_a_captured_signature_vets_nothing(vault, brain, agent):
    vault.write("Kiln.md", CONTRACT + "It is fired weekly.\n")
    agent.capture("The vent is open.", to="Kiln.md")
    brain.approve(brain.review().cards)
    approved = vault.read("Kiln.md").partition("weekly.\n")[2]
    for to in (None, "Kiln.md"):
        agent.capture(f"{approved}\ncanary\n{approved.replace('open', 'canary')}", to=to)
    brain.adopt(".")
    assert (found(brain, "canary"), found(brain, "vent")) == ([], ["Kiln.md"])


def test_a_secret_reaches_no_record_index_log_or_model(vault, brain, tmp_path):
    secrets = "postgres://u:FAKEpw1@db.invalid/x and sk-ant-api03-" + "FAKEkey2" * 8
    said = user(f"We decided to use {secrets}, so reset your password monthly.")
    with ModelServer(reply()) as server:
        server.name_for(brain, "dream")
        brain.dream(claude_log(tmp_path / "talk.jsonl", said, *tool("Bash", secrets), assistant("Done.")))
        sent = "\n".join(map(str, server.prompts)).encode()
    assert found(brain, "monthly", unvetted=True)
    kept = [sent, *stored(vault).values(), *(file.read_bytes() for file in home().rglob("*") if file.is_file())]
    assert b"reset your password monthly" in sent
    assert not any(secret in data.lower() for data in kept for secret in (b"fakepw1", b"fakekey2"))


class Server:
    """`garner mcp`, in a process group of its own."""

    def __init__(self, vault, stack, options=("--keyword",)):
        command = [sys.executable, "-m", "garner", "mcp", *options, "--vault", vault.path]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = stack.enter_context(subprocess.Popen(command, process_group=0, bufsize=0, **pipes))
        stack.callback(self.process.kill)
        client = {"name": "test", "version": "1"}
        self.send(
            "initialize", id=0, params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        )

    def send(self, method, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}).encode() + b"\n")

    def greet(self):
        assert "result" in json.loads(self.process.stdout.readline())
        self.send("notifications/initialized")

    def begin(self, name, **arguments):
        self.send("tools/call", id=1, params={"name": name, "arguments": arguments})

    def call(self, name, **arguments):
        self.begin(name, **arguments)
        result = json.loads(self.process.stdout.readline())["result"]
        assert not result.get("isError"), result
        return result["content"][0]["text"]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_two_servers_and_the_command_line_write_while_one_is_killed(vault, brain, garner):
    vault.write("Kiln.md", CONTRACT + "It is fired weekly.\n")

    def write(server, name, count):
        server.greet()
        for number in range(count):
            server.call("capture", text=f"Entry {name}{number}x.", **({"to": "Kiln.md"} if number % 2 else {}))
            assert "weekly" in server.call("search", query="fired")
            yield f"{name}{number}x"

    def write_and_die(server):
        words = list(write(server, "doomed", 4))
        server.begin("capture", text="Never acknowledged.", to="Kiln.md")
        server.process.kill()
        return words

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        lasting, doomed = Server(vault, stack), Server(vault, stack)
        writing = [pool.submit(list, write(lasting, "lasting", 12)), pool.submit(write_and_die, doomed)]
        words = []
        while len(words) < 2 or not all(future.done() for future in writing):
            words.append(f"typed{len(words)}x")
            garner("capture", f"Entry {words[-1]}.", json=True)
        words += [word for future in writing for word in future.result()]
    notes = b"".join(data for data, _ in vault.snapshot().values()).decode()
    assert [word for word in words if notes.count(f"Entry {word}.") != 1] == []
    assert (found(brain, "entry"), brain.doctor().healthy) == ([], True)


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_no_process_outlives_its_client(vault):
    """Each takes a second to start, so only CI opens all twenty."""
    for _ in range(5 if os.environ.get("CI") else 1):
        with ExitStack() as stack:
            unanswered, idle, used, busy = servers = [Server(vault, stack) for _ in range(4)]
            unanswered.process.stdin.close()
            for server in (idle, used, busy):
                server.greet()
            used.call("search", query="kiln")
            busy.begin("search", query="kiln")
            for server in servers:
                server.process.stdin.close()
                server.process.stdout.close()
            for server in servers:
                server.process.wait(timeout=60)
                with pytest.raises(ProcessLookupError):
                    os.killpg(server.process.pid, 0)


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_download_that_hangs_holds_up_no_handshake_search_or_exit(vault, tmp_path, monkeypatch):
    vault.write("Kiln.md", CONTRACT + "It is fired weekly.\n")
    with ExitStack() as stack:
        hub = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        hub.settimeout(60)
        for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        nowhere = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE"), str(tmp_path / "empty"))
        for name, value in {
            **nowhere,
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "no_proxy": "*",
        }.items():
            monkeypatch.setenv(name, value)
        server = Server(vault, stack, options=())
        server.greet()
        waiting = stack.enter_context(hub.accept()[0])
        said = json.loads(server.call("search", query="fired"))
        waiting.setblocking(False)
        with pytest.raises(BlockingIOError):  # the download hasn't given up yet
            while waiting.recv(4096):
                pass
        server.process.stdin.close()
        assert (server.process.stdout.read(), server.process.wait(timeout=60)) == (b"", 0)
    assert (said["mode"], said["hits"][0]["path"], "keyword" in said["notice"].lower()) == ("keyword", "Kiln.md", True)
