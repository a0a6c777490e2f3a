"""Fields that a request may not hold, rates, sizes and flags."""

import json

import pytest
from starlette.exceptions import HTTPException
from team import running

from garner.server import flags, limits
from garner.server.flags import Flag
from garner.server.settings import Limits

MCP = {"Accept": "application/json, text/event-stream"}


def tool_call(name, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


def test_a_request_may_not_say_whose_data_it_wants(team):
    mina, other = team.member, team.tenant.id
    api, agent, browser = mina.api(), mina.api(mina.agent_token), mina.browser()
    for name in ("tenant", "tenant_id", "tenantId", "user_id", "space_id"):
        for answer in (
            api.post("/api/v1/search", json={"query": "a", name: other}),
            api.post("/api/v1/pages", params={name: other}),
            api.post("/api/v1/pages", headers={f"X-{name.replace('_', '-')}": other}),
            agent.post("/mcp", json=tool_call("search", query="a", **{name: other}), headers=MCP),
            browser.submit("/capture", text="Milk", **{name: other}),
        ):
            assert (answer.status_code, "Leave out" in answer.text) == (400, True)
    assert mina.post("pages", team.owner.person.own).status_code == 400
    for text in ("a&tenant=b", '{"tenant": "b"}'):  # as text they are anyone's to keep
        assert mina.post("capture", text=text).status_code == browser.submit("/capture", text=text).status_code == 200


def test_an_allowance_refills(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(limits, "monotonic", lambda: now[0])
    allowance = limits.Allowance(2, "a test")
    allowance.spend("a")
    allowance.spend("a")
    with pytest.raises(HTTPException) as refused:
        allowance.spend("a")
    assert refused.value.headers == {"Retry-After": "30"}
    now[0] += 30
    allowance.spend("a")
    with pytest.raises(HTTPException):
        allowance.spend("a")


def test_rates_are_counted_by_person_team_and_address(logins, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "monotonic", lambda: 0.0)
    with running(logins, tmp_path, limits=Limits(requests=2, tenant_requests=5, sign_ins=2)) as server:
        team = server.tenant()

        def statuses(member, token=None):
            return [member.api(token).get("/api/v1/me").status_code for _ in range(3)]

        assert statuses(team.member, team.member.agent_token) == statuses(team.member) == [200, 200, 429]
        assert statuses(team.owner) == [200, 429, 429]
        assert statuses(server.tenant().owner) == [200, 200, 429]
        assert team.member.post("pages").headers["retry-after"] == "30"
        assert [server.http.post("/signin", data={"token": "no"}).status_code for _ in range(3)] == [403, 403, 429]


def test_sizes_and_seats_are_limited(logins, tmp_path):
    with running(logins, tmp_path, limits=Limits(request_kb=16, people=2)) as server:
        owner = server.tenant().owner
        assert owner.post("capture", text="word " * 3000).status_code == 200
        large = json.dumps({"text": "word " * 4000}).encode()
        for content in (large, iter([large[:10_000], large[10_000:]])):  # the second declares no length
            assert "at most 16 KB" in owner.api().post("/api/v1/capture", content=content).text
        olive = owner.browser()
        assert [olive.submit("/admin/invite", name=name, role="member").status_code for name in "AAB"] == [
            200,
            200,
            403,
        ]


def test_one_tenant_can_try_a_feature_that_is_off_for_the_rest(logins, tmp_path):
    with running(logins, tmp_path, flags={Flag.MCP: False}) as server:
        canary, other, broker = server.tenant(), server.tenant(), server.node.broker

        def mcp(team):
            return (
                team.owner.api(team.owner.agent_token).post("/mcp", json=tool_call("policy"), headers=MCP).status_code
            )

        flags.switch(broker, canary.tenant.id, Flag.MCP, True)
        flags.switch(broker, other.tenant.id, Flag.API, False)
        assert (mcp(canary), mcp(other)) == (200, 403)
        assert [team.owner.post("pages").status_code for team in (canary, other)] == [200, 403]
        flags.switch(broker, canary.tenant.id, Flag.MCP, None)
        assert mcp(canary) == 403


def test_a_tenant_without_meaning_searches_by_words(logins, tmp_path, model):
    with running(logins, tmp_path, keyword=False) as server:
        team = server.tenant()
        team.owner.call("remember", subject="Kiln", predicate="maker", value="a potter from Delft")
        with server.node.working_in(team.tenant.shared) as brain:
            brain.sync()
        assert team.owner.call("search", query="ceramics oven")["hits"]
        flags.switch(server.node.broker, team.tenant.id, Flag.MEANING, False)
        assert not team.owner.call("search", query="ceramics oven")["hits"]
