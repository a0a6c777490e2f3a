import json
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest
from click.testing import CliRunner
from support import CONTRACT

from garner.cli import garner as command
from garner.home import local_folder
from garner.upkeep import last_night
from garner.web.local.nights import Nights


@pytest.fixture
def serve(vault):
    return lambda *options: CliRunner().invoke(command, ["serve", "--vault", str(vault.path), *options])


@pytest.fixture
def local(vault):
    return local_folder(str(vault.path.resolve()))


def test_it_prints_its_link_follows_the_vault_and_stops_cleanly(vault, serve):
    options = ["serve", "--port", "0", "--keyword", "--json", "--vault", vault.path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "garner", *options], **pipes) as server:
        try:
            printed = json.loads("".join(iter(server.stdout.readline, "}\n")) + "}")
            with httpx2.Client(base_url=printed["url"], trust_env=False, follow_redirects=True, timeout=60) as client:
                assert client.get(printed["link"]).url == f"{printed['url']}/"
                vault.write("Kiln.md", CONTRACT + "The kiln fires on Fridays.\n")
                deadline = time.monotonic() + 25
                while "Fridays" not in client.get("/search?q=kiln").text:
                    assert time.monotonic() < deadline
                    time.sleep(0.1)
            assert serve("--token").stdout.strip() == printed["agent_token"]
        finally:
            server.send_signal(signal.SIGINT)
        assert (*server.communicate(timeout=60), server.returncode) == ("", "", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_with_keyword_no_page_loads_the_model(vault, brain, model):
    vault.write("Kiln.md", CONTRACT + "The kiln fires on Fridays.\n")
    brain.sync()
    assert brain.ask("Who repairs the kiln?").status == "related"  # so its gap is asked again, by meaning
    vault.write("Glaze.md", CONTRACT + "The glaze is in the shed.\n")
    options = ["serve", "--port", "0", "--keyword", "--no-nightly", "--json", "--vault", vault.path]
    with subprocess.Popen([sys.executable, "-m", "garner", *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = json.loads("".join(iter(server.stdout.readline, "}\n")) + "}")
            with httpx2.Client(base_url=printed["url"], trust_env=False, follow_redirects=True, timeout=60) as client:
                assert "Who repairs the kiln?" in client.get(printed["link"]).text
                assert "Fridays" in client.get("/search?q=kiln").text
            assert "onnxruntime" not in Path(f"/proc/{server.pid}/maps").read_text()
        finally:
            server.terminate()


def test_a_busy_port_is_explained(site, serve):
    refused = serve("--port", str(site.client.base_url.port))
    assert refused.exit_code == 1 and "already in use. Choose another with --port" in refused.stderr


def test_a_replaced_token_stops_working_at_once(site, serve, local):
    def status(token):
        return site.client.post("/api/v1/skills", headers={"Authorization": f"Bearer {token}"}).status_code

    assert status(site.agent_token) == 200
    new = serve("--new-token").stdout.strip()
    assert (status(site.agent_token), status(new), status("x")) == (401, 200, 401)
    assert stat.S_IMODE((local / "agent-token").stat().st_mode) == 0o600


def test_a_failed_night_is_shown_until_one_succeeds(site, vault, brain, local, tmp_path):
    (source := tmp_path / "memo.txt").write_text("The kiln fires on Fridays.")
    brain.ingest(source, name="memos")
    source.unlink()
    assert site.nights.run_if_due() and not site.nights.run_if_due()
    today = site.client.get("/").text
    assert "did not all succeed" in today and "memo.txt" in today

    brain.remove_source("memos")
    assert not brain.nightly(keyword=True).failed
    assert "did not all succeed" not in site.client.get("/").text
    assert not Nights(brain, keyword=True).run_if_due()


def test_a_missed_night_is_caught_up_and_a_refusal_is_told(vault, brain, local, monkeypatch):
    with monkeypatch.context() as yesterday:
        yesterday.setattr(time, "time", lambda now=time.time(): now - 25 * 3600)  # noqa: B008
        last_night.record(local, failed=False)
    vault.set_policy("no_such_setting: 1")
    nights = Nights(brain, keyword=True)
    assert nights.run_if_due()
    assert "no_such_setting" in " ".join(nights.warnings())
