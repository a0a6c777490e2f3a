import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters


def test_the_commands_and_the_nightly_run(vault, garner, repo, host):
    host.login = "robot:s3same"
    tip = repo.git("rev-parse", "HEAD")
    added = garner("mirror", "add", "-", input=host.url(repo, host.login) + "\n")
    assert added.stdout == f"handbook: 2 files, synced as of {tip[:8]} on main (2 added).\n"
    shown = garner("search", "tuesdays", "--keyword").stdout
    url = f"{host.url(repo)}/blob/{tip}/deploys.md"
    assert all(part in shown for part in ("2026-03-04 (git)", "Ada Example", f"synced as of {tip[:8]}", url))
    tip = repo.commit({"deploys.md": None})
    assert f"handbook: 1 file, synced as of {tip[:8]} on main (1 pruned)." in garner("nightly", "--keyword").stdout
    host.left = 0
    for failed in (garner("mirror", "sync"), garner("nightly", "--keyword")):
        assert (failed.returncode, "503" in failed.stderr, "s3same" in failed.stderr) == (1, True, False)
    assert "Syncing has failed since" in garner("mirror").stdout
    assert garner("mirror", "remove").returncode == 2
    assert garner("mirror", "remove", "handbook", json=True) == {"name": "handbook", "pruned": 1}


def test_an_agent_gets_the_receipt(brain, vault, repo):
    tip = brain.add_mirror(repo.path).commit
    arguments = ["-m", "garner", "mcp", "--keyword", "--vault", str(vault.path)]

    async def search():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as mcp:
            return json.loads((await mcp.call_tool("search", {"query": "tuesdays"})).content[0].text)["hits"]

    (hit,) = anyio.run(search)
    assert (hit["url"], hit["author"], hit["date"]) == (
        (repo.path / "deploys.md").as_uri(),
        "Ada Example",
        "2026-03-04",
    )
    assert hit["synced_as_of"].startswith(tip[:12])


def test_the_doctor_finds_the_index_sound_and_an_export_keeps_the_receipt(brain, garner, repo, tmp_path):
    brain.add_mirror(repo.path)
    brain.sync(keyword=True)
    tip = repo.commit({"deploys.md": "Deploys happen on Fridays.\n"})
    brain.sync_mirrors()
    assert garner("doctor").returncode == 0
    brain.export(tmp_path / "out")
    (exported,) = (tmp_path / "out").glob("Evidence/*deploys.md")
    assert tip in exported.read_text()
