import json
import os
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support import CONTRACT

from garner.index import vectors
from garner.mcp.replies import BYTES_PER_TOKEN

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def command(vault, *options):
    return [sys.executable, "-m", "garner", "mcp", "--vault", str(vault.path), *options]


def connect(vault, *options):
    program, *arguments = command(vault, *options)
    return Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ)))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    assert result.structured_content is None
    return json.loads(result.content[0].text)


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def eventually(client, query, wanted):
    with anyio.fail_after(20):
        while not wanted(reply := await call(client, "search", query=query)):
            await anyio.sleep(0.05)
    return reply


async def test_an_agent_reaches_only_vetted_text_as_the_vault_changes(vault, garner):
    vault.write("Boiler.md", CONTRACT + "The boiler is serviced every October.")
    vault.write("Private/Boiler money.md", CONTRACT + "The boiler is serviced for a canary fee.")
    vault.set_policy("private_folders: [Private, Canary]")
    async with connect(vault, "--keyword", "--as", "Scout") as client, connect(vault, "--keyword") as other:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "search",
            "ask",
            "read",
            "page",
            "policy",
            "capture",
            "propose",
            "record_gap",
            "feedback",
            "tend",
            "skills",
            "report",
        ]
        assert sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools) < 8000
        assert "capture" in client.instructions and len(client.instructions) < 2000

        scribble = (await call(client, "capture", text="boiler serviced in canary March"))["path"]
        assert "author: Scout" in vault.read(scribble)
        found = await eventually(other, "boiler serviced", lambda reply: reply.get("unvetted_matches"))
        answer = await call(other, "ask", question="When is the boiler serviced?")
        assert (answer["status"], answer["citations"][0]["lines"]) == ("answered", [6, 6])
        assert "canary" not in json.dumps([found, answer, await call(other, "policy")]).lower()
        for path in (scribble, "Private/Boiler money.md", "Nope.md", "_garner/policy.md"):
            assert f"There is no vetted note at {path}" in await refusal(other, "read", path=path)
        assert "not inside the vault" in await refusal(other, "read", path="../outside.md")

        vault.write("Gutters.md", CONTRACT + "The gutters are cleared in November.")
        await eventually(client, "gutters", lambda reply: reply["hits"])
        garner("demote", "Gutters.md", json=True)
        assert (await call(client, "search", query="gutters"))["hits"] == []
        vault.set_policy("oops: 1")
        assert "policy.md can't be used" in await refusal(client, "search", query="boiler")


async def test_read_only_offers_search_alone(vault):
    async with connect(vault, "--read-only", "--keyword") as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["search"]


async def test_replies_fit_the_budget_with_true_line_numbers(vault):
    filler = "".join(f'Line {n} of "plain" filler 预算 that goes on for a while.\n' for n in range(7))
    for number in range(25):
        vault.write(f"N{number}.md", CONTRACT + f"{filler}The kiln {number} is here.\n{filler}\n" * 20)
    vault.write("Long.md", CONTRACT + filler * 40 + "\n" + "word " * 6000 + "\n\nThe end.")
    budget = 4000 * BYTES_PER_TOKEN
    async with connect(vault, "--keyword") as client:
        text = (await client.call_tool("search", {"query": "kiln", "limit": 20})).content[0].text
        hits = json.loads(text)["hits"]
        assert len(text.encode()) <= budget and len(hits) == 20
        for hit in hits:
            first, last = hit["lines"]
            assert "kiln" in hit["text"]
            assert hit["text"] in "\n".join(vault.read(hit["path"]).split("\n")[first - 1 : last])
        assert (await call(client, "search", query="kiln", limit=100))["omitted"] > 0

        position, pieces = {}, []
        while position is not None:
            text = (await client.call_tool("read", {"path": "Long", **position})).content[0].text
            assert len(text.encode()) <= budget
            pieces += [part["text"] for part in json.loads(text)["parts"]]
            position = json.loads(text).get("next")
        assert "".join(pieces).replace("\n", "") == vault.read("Long.md").replace("\n", "").replace("---", "")


async def test_the_server_makes_vectors_by_itself(vault, model):
    for number in range(2 * vectors._MADE_ON_THE_SPOT):
        vault.write(f"N{number}.md", CONTRACT + f"Invoice {number} was paid by transfer.")
    vault.write("Dog.md", CONTRACT + "The puppy sees the vet every spring.")
    async with connect(vault) as client:
        reply = await eventually(client, "dog doctor appointment", lambda reply: reply["mode"] == "hybrid")
    assert reply["hits"][0]["path"] == "Dog.md"


def test_with_no_model_an_older_client_gets_only_json_rpc_and_the_server_exits(vault, tmp_path):
    vault.write("A.md", CONTRACT + "kiln")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "kiln"}}},
    ]
    no_model = {**os.environ, "HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    with subprocess.Popen(command(vault), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=no_model) as server:
        replies = []
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            replies += [json.loads(server.stdout.readline())] if "id" in message else []
        assert server.communicate(timeout=30)[0] == b""
    reply = json.loads(replies[1]["result"]["content"][0]["text"])
    assert (server.returncode, reply["mode"], reply["hits"][0]["path"]) == (0, "keyword", "A.md")
    assert "keyword" in reply["notice"].lower()


async def test_requests_and_replies_larger_than_a_pipe_arrive_whole(vault):
    vault.write("Long.md", CONTRACT + "\n\n".join(f"Größe {number} " * 20 for number in range(400)))
    vault.set_policy("reply_tokens: 20000")
    text = "Größe " * 30_000
    async with connect(vault, "--keyword") as client:
        replies = []

        async def read():
            replies.append(await call(client, "read", path="Long.md"))

        async with anyio.create_task_group() as group:
            for _ in range(4):
                group.start_soon(read)
            captured = await call(client, "capture", text=text)
    assert text.strip() in (vault.path / captured["path"]).read_text(encoding="utf-8")
    assert replies == [replies[0]] * 4
    assert len(json.dumps(replies[0])) > 50_000
