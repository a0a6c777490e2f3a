import gc
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import Vault, needs

from garner import Brain
from garner.errors import ModelError

pytest_plugins = ["postgres", "team"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

MEMORY = "/dev/shm"


def pytest_configure():
    # Each commit is flushed several times over, and a flush to memory is free. A container's is often too small.
    if "TMPDIR" not in os.environ and os.access(MEMORY, os.W_OK):
        room = os.statvfs(MEMORY)
        if room.f_bavail * room.f_frsize > 2 << 30 and not room.f_flag & getattr(os, "ST_NOEXEC", 0):
            os.environ["TMPDIR"] = tempfile.tempdir = MEMORY
    sys.dont_write_bytecode = False  # or each worker of each run rewrites every test's assertions
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    item.failed = report.failed or getattr(item, "failed", False)
    return report


@pytest.fixture
def scratch(request, tmp_path_factory):
    """Kept only if the test fails. Unlike pytest's own, its name is never used again, since caches go by path."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    yield folder
    if not getattr(request.node, "failed", False):
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def tmp_path(scratch):
    (folder := scratch / "test").mkdir(0o700)
    return folder


@pytest.fixture(autouse=True)
def own_home(scratch, monkeypatch):
    (home := scratch / "a home").mkdir(0o700)
    monkeypatch.setenv("GARNER_HOME", str(home))
    monkeypatch.delenv("GARNER_VAULT", raising=False)


@pytest.fixture
def bare_vault(tmp_path):
    """A folder that Garner hasn't been set up in."""
    return Vault(tmp_path / "my notes")


@pytest.fixture
def vault(bare_vault):
    Brain.init(bare_vault.path).close()
    return bare_vault


@pytest.fixture
def brain(vault):
    with vault.open() as opened:
        yield opened


@pytest.fixture
def agent(vault):
    with vault.open(agent=True) as opened:
        yield opened


@pytest.fixture
def garner(bare_vault):
    """Runs the real command in the vault. With `json=True`, checks that it succeeded and returns what it printed."""

    def run(*arguments, **options):
        as_json = options.pop("json", False)
        command = [sys.executable, "-m", "garner", *arguments, *["--json"] * as_json]
        options = {"cwd": bare_vault.path, "input": "", **options, "env": {**os.environ, **options.get("env", {})}}
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
        if as_json:
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)
        return done

    return run


@pytest.fixture(scope="session")
def model():
    """The default embedding model is in the Hugging Face cache."""
    from garner.index import embedding, model_files

    try:
        return model_files.fetch(embedding.DEFAULT_MODEL)
    except ModelError as error:
        needs(False, str(error))
