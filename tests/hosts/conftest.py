import os
import sys

import pytest

_ELSEWHERE = (
    "CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR", "HERMES_HOME", "XDG_CONFIG_HOME", "GARNER_INTERNAL",
)  # fmt: skip


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A home and a PATH of the test's own, so that no real host or scheduler is ever reached."""
    folder = tmp_path / "Đà Lạt's 100% $HOME 🌱"
    (folder / "bin").mkdir(parents=True)
    for name in _ELSEWHERE:
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GARNER_HOME", str(folder / "garner home"))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return folder


@pytest.fixture
def stand_in(home):
    """Puts a program on the PATH. Its Python has `words`, and `state`: a file of its own."""

    def make(name, source=""):
        if os.name != "posix":
            pytest.skip("stand-ins are scripts")
        program = home / "bin" / name
        start = "import sys, pathlib\nwords, state = sys.argv[1:], pathlib.Path(sys.argv[0] + '.state')\n"
        program.write_text(f"#!{sys.executable} -S\n{start}{source}\n")
        program.chmod(0o755)
        return program.with_name(f"{name}.state")

    return make
