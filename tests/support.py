"""What tests of every package share."""

import os
import select
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from garner import Actor, Brain, Role
from garner.errors import NotFoundError

CONTRACT = "---\ntype: permanent\nsummary: It is settled this way.\nsource: the manual\n---\n"


def needs(present, reason):
    """Skip on a laptop, and fail under CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def needs_program(name):
    needs(shutil.which(name), f"{name} is not installed")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # The shell draws no window around each page, and so opens one in a quarter of the time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    needs(program, "chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


class LiveBrain(Brain):
    """Sees each edit at once, where a long-running Brain may take a second."""

    def _mending(self, work):
        for space in self._spaces:
            space.expire()
        return super()._mending(work)


class Vault:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def open(self, agent=False):
        return LiveBrain.open(self.path, actor=Actor("agent", Role.AGENT, name="Scout") if agent else Actor())

    def write(self, path, text):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def append(self, path, text):
        self.write(path, self.read(path) + text)

    def move(self, old, new):
        (self.path / new).parent.mkdir(parents=True, exist_ok=True)
        (self.path / old).rename(self.path / new)

    def delete(self, path):
        (self.path / path).unlink()

    def set_policy(self, settings):
        self.write("_garner/policy.md", f"---\n{settings}\n---\n")

    def snapshot(self):
        """The bytes and mtime of every file of the person's."""
        files = (file for file in self.path.rglob("*") if file.is_file() and "_garner" not in file.parts)
        return {file.relative_to(self.path).as_posix(): (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def found(brain, query, **options):
    """The paths that a keyword search cites."""
    return sorted({hit.path for hit in brain.search(query, keyword=True, limit=100, **options).hits})


def citable(brain, path):
    return "\n".join(part.text for part in brain.read(path).parts)


def claims(brain, name, **options):
    """What a page serves, as lines. Empty if there is no page."""
    try:
        page = brain.page(name, **options)
    except NotFoundError:
        return []
    return [f"{c.predicate}: {c.value}" + f" ({c.detail})" * bool(c.detail) + " ?" * c.contested for c in page.claims]


def stored(vault):
    """The bytes of every file in `_garner/`."""
    return {file: file.read_bytes() for file in (vault.path / "_garner").rglob("*") if file.is_file()}


def at_a_terminal(vault, arguments, dialogue):
    """Types each answer once its prompt has appeared, and returns all that was shown."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "garner", *arguments]
    with subprocess.Popen(command, cwd=vault.path, stdin=theirs, stdout=theirs, stderr=theirs, env=offline) as process:
        shown, seen, deadline = b"", 0, time.monotonic() + 60
        while process.poll() is None or select.select([ours], [], [], 0)[0]:
            if time.monotonic() > deadline:
                process.kill()
            if select.select([ours], [], [], 0.05)[0]:
                shown += os.read(ours, 4096)
            if dialogue and dialogue[0][0].encode() in shown[seen:]:
                seen = len(shown)
                time.sleep(0.1)  # a terminal drops what is typed as it switches to single keys
                os.write(ours, dialogue.pop(0)[1].encode())
    os.close(ours)
    os.close(theirs)
    assert (process.returncode, dialogue) == (0, []), shown.decode()
    return shown.decode()
