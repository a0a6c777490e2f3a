import json

import anyio
from mcp import Client
from support import CONTRACT

from garner.mcp.server import build_server


def test_an_agent_reports_and_rates_over_mcp(vault, brain, agent):
    vault.write("Boiler.md", CONTRACT + "The boiler is serviced every October.")

    async def talk():
        async with Client(build_server(agent, keyword=True)) as client:

            async def call(tool, **arguments):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)

            ours = [tool for tool in (await client.list_tools()).tools if tool.name in ("record_gap", "feedback")]
            assert max(len(tool.model_dump_json(exclude_none=True)) for tool in ours) <= 600
            await call("record_gap", question="Book the ferry", kind="tool")
            answer = await call("ask", question="When is the boiler serviced?")
            return await call("feedback", verdict="wrong", reason="It is May.", id=answer["id"])

    assert anyio.run(talk)["cards"] == [card.id for card in brain.review().cards] != []
    assert [(gap.kind, gap.status) for gap in brain.gaps().gaps] == [("tool", "open")]
