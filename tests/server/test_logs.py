"""A fault tells the operator where it was, and nothing of what it was about."""

import io
import logging
import time

import pytest

from garner.server.logs import WithoutContent


@pytest.mark.parametrize("surface", ["page", "api", "mcp"])
def test_a_fault_is_logged_without_its_words(team, monkeypatch, surface):
    def fail(spaces, actor, query, **options):
        raise KeyError(query)

    monkeypatch.setattr("garner.recall.search.search", fail)
    handler = logging.StreamHandler(log := io.StringIO())
    handler.setFormatter(WithoutContent())
    monkeypatch.setattr(logging.getLogger(), "handlers", [handler])
    word, member = "quokka", team.member
    if surface == "page":
        member.browser().get("/search", params={"q": word})
    elif surface == "api":
        member.api().post("/api/v1/search", json={"query": word})
    else:
        params = {"name": "search", "arguments": {"query": word}}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        member.api(member.agent_token).post(
            "/mcp", json=body, headers={"Accept": "application/json, text/event-stream"}
        )
    for _ in range(500):  # it is logged after the reply is sent
        if "KeyError" not in log.getvalue():
            time.sleep(0.02)
    assert ("KeyError" in log.getvalue(), "in fail" in log.getvalue(), word in log.getvalue()) == (True, True, False)
