import json
import os
import subprocess
import sys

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


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GARNER_HOME", str(tmp_path_factory.mktemp("a home")))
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
