"""Once the model is cached, nothing opens a network connection."""

import os
import random
import re
import subprocess
import sys

from support import CONTRACT, needs_program

# A trace of system calls sees native code too, which Python's audit hooks don't.
STRACE = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket,connect", "--output"]
INTERNET = re.compile(r"AF_INET6?")

SESSION = """
import asyncio, contextlib, os, sys
from garner import Brain, GarnerError, Promotion
from mcp import Client, StdioServerParameters

async def over_mcp(texts):
    server = StdioServerParameters(command=sys.executable, args=["-m", "garner", "mcp"], env=dict(os.environ))
    async with Client(server) as client:
        for text in texts:
            assert '"mode":"hybrid"' in (await client.call_tool("search", {"query": text})).content[0].text

with Brain.init() as brain:
    for step in sys.argv[1:]:
        name, text = step.split(" ", 1)
        match name:
            case "adopt": brain.adopt(".")
            case "sync": assert brain.sync().notice is None
            case "doctor": brain.doctor()
            case "capture": brain.promote(brain.capture(text).path, Promotion(summary="It is so here.", source=text))
            case "search": assert brain.search(text).mode == "hybrid"
            case "ask": brain.ask(text)
            case "mcp": asyncio.run(over_mcp(text.splitlines()))
"""
STEPS = ["adopt", "sync", "doctor", "capture", "search", "ask"]
TEXTS = ["kiln", "see https://example.invalid/a", "pic ![x](http://example.invalid/x.png)", "预算"]


def traced(tmp_path, *command, **environment):
    needs_program("strace")
    online = {name: value for name, value in os.environ.items() if not name.endswith(("_OFFLINE", "_TELEMETRY"))}
    subprocess.run([*STRACE, tmp_path / "trace", *command], env={**online, **environment}, check=True, timeout=120)
    return [line for line in (tmp_path / "trace").read_text().splitlines() if INTERNET.search(line)]


def test_the_trace_sees_a_socket(tmp_path):
    assert traced(tmp_path, sys.executable, "-c", "import socket; socket.socket().close()")


def test_no_sequence_of_calls_opens_an_internet_socket(tmp_path, model):
    """Every call with every text, shuffled, in one session: each new one would load the model and the SDK again."""
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/A.md").write_text(CONTRACT + "The kiln: ![](http://example.invalid/kiln.png)")
    steps = [f"{name} {text}" for name in STEPS for text in TEXTS]
    random.Random(1).shuffle(steps)
    steps.insert(len(steps) // 2, "mcp " + "\n".join(TEXTS))
    places = {"GARNER_VAULT": str(tmp_path / "vault"), "GARNER_HOME": str(tmp_path / "home")}
    assert traced(tmp_path, sys.executable, "-c", SESSION, *steps, **places) == []
