import json
from contextlib import asynccontextmanager

import anyio
import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from support import CONTRACT, LiveBrain, Vault

from garner import Actor, Brain, Role
from garner.mcp.server import build_server
from garner.web.door import Visit, bearer_token


def run(work):
    """In a thread, since the browser's event loop may be running in this one."""
    with start_blocking_portal() as portal:
        portal.call(work)


@asynccontextmanager
async def connect(site, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=60) as http,
        Client(streamable_http_client(f"{site.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_gets_the_tools_and_the_gate_of_stdio(site, vault, agent, mode):
    vault.write("Kiln.md", CONTRACT + "The kiln fires on Fridays.\n")
    vault.write("Private/Kiln code.md", CONTRACT + "The kiln's code is zebra.\n")

    async def work():
        async with connect(site, site.agent_token, mode=mode) as client, Client(build_server(agent)) as alone:
            assert (await client.list_tools()).tools == (await alone.list_tools()).tools
            path = json.loads(await call(client, "capture", text="The kiln needs a llama."))["path"]
            assert "Agent" in vault.read(path)
            found = await call(client, "search", query="kiln")
            assert "Fridays" in found and "zebra" not in found and "llama" not in found
            refused = await client.call_tool("read", {"path": path})
            assert refused.is_error and "no vetted note" in refused.content[0].text.lower()

    run(work)


def test_only_an_agents_token_will_do(site):
    def status(token):
        return site.client.post("/mcp", json={}, headers={"Authorization": f"Bearer {token}"}).status_code

    assert (status("wrong"), status(site.door.owner_token)) == (401, 403)
    assert site.client.post("/mcp", json={}, headers={"X-CSRF-Token": site.csrf}).status_code == 403


def test_each_request_has_the_brain_and_the_tools_that_its_door_gave(site, tmp_path, request):
    roles = {"amber": Role.AGENT, "birch": Role.AGENT, "cedar": Role.READ_ONLY}
    brains, tools = {}, {}
    for name, role in roles.items():
        Vault(tmp_path / name).write("Word.md", CONTRACT + f"The word is {name}.\n")
        Brain.init(tmp_path / name).close()
        brains[name] = LiveBrain.open(tmp_path / name, actor=Actor("agent", role))
        request.addfinalizer(brains[name].close)

    @asynccontextmanager
    async def admit(request):
        yield Visit(brains[bearer_token(request)])

    site.door.admit = admit

    async def visit(name):
        async with connect(site, name) as client:
            tools[name] = [tool.name for tool in (await client.list_tools()).tools]
            for _ in range(4):
                found = await call(client, "search", query="word")
                assert [word for word in roles if word in found] == [name]

    async def work():
        async with anyio.create_task_group() as group:
            for name in roles:
                group.start_soon(visit, name)

    run(work)
    assert tools["cedar"] == ["search"] and "capture" in tools["amber"]
