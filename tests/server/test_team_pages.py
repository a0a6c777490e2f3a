"""The web app, the API and MCP for each role, on a running server."""

import json
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit

import pytest


class Offered(HTMLParser):
    """A page's links, and its POST forms with their hidden fields."""

    def __init__(self, page):
        super().__init__()
        self.links, self.forms, self._fields = [], [], {}
        self.feed(page.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a" and given.get("href", "").startswith("/"):
            self.links.append(given["href"].partition("#")[0])
        elif tag == "form":
            self._fields = {}
            self.forms += [(given.get("action"), self._fields)] * (given.get("method") == "post")
        elif given.get("type") == "hidden":
            self._fields[given["name"]] = given["value"]

    def form(self, action):
        return next(fields for found, fields in self.forms if found == action)


def vet(person, text, name, space="mine"):
    path = person.call("capture", text=text)["path"]
    answers = {"summary": text, "source": "a test", "name": name}
    return person.call("promote", space=space, note=path, answers=answers)["path"]


@pytest.fixture
def stocked(team):
    note = vet(team.owner, "The boiler is serviced each October.", "Boiler")
    team.owner.call("approve", cards=team.owner.call("share", what=note)["card"])
    team.owner.call("remember", subject="Ada", predicate="lives in", value="Lima")
    return team


@pytest.mark.parametrize("role", ["member", "reader", "reviewer"])
def test_nothing_that_is_offered_is_refused(stocked, role):
    person = getattr(stocked, role)
    person.call("remember", subject="Ada", predicate="likes", value="tulips", private=True)
    person.call("capture", text="The boiler rattles.")
    browser, seen, forms = person.browser(), set(), {}
    waiting = ["/", "/ask?q=When is the boiler serviced?", "/ask?q=Who feeds the cat?", "/search?q=boiler"]
    while waiting:
        parts = urlsplit(address := waiting.pop())
        query = parse_qs(parts.query)
        kind = parts.path, *query.get("within", ()), *(query.get("id", ()) if parts.path == "/claim" else ())
        if (
            (kind in seen and "?q=" not in address[:7])
            or address in seen
            or parts.path.startswith(("/account", "/health"))
        ):
            continue
        seen |= {kind, address}
        page = browser.get(address)
        assert page.status_code == 200, address
        assert "obsidian:" not in page.text
        offered = Offered(page)
        waiting += offered.links
        forms |= {(action, fields.get("within")): fields for action, fields in offered.forms}
    assert (("/review",) in seen) == (role == "reviewer")
    assert (("/shares", "mine") in forms) == (role != "reader")
    assert ("/forget", "mine") in forms
    for (action, _), fields in forms.items():
        assert browser.post(action, data={"text": "x", **fields}).status_code in (200, 204, 400, 404, 409), action


def test_a_form_keeps_its_space_when_the_switch_moves_in_another_tab(team):
    browser = team.owner.browser()
    assert 'value="mine" aria-pressed="true"' in browser.submit("/space", to="mine").text
    fields = Offered(browser.get("/pages")).form("/page/remember")
    browser.submit("/space", to="team")
    page = browser.post("/page/remember", data={**fields, "name": "Ada", "predicate": "likes", "text": "tulips"})
    assert "tulips" in page.text
    assert team.reviewer.post("page", name="Ada").status_code == 404
    assert browser.submit("/space", to="other").status_code == 400


def test_a_member_shares_a_note_from_its_page_and_a_reviewer_approves(team):
    note = vet(team.member, "The gate code changes monthly.", "Gate")
    member, reviewer = team.member.browser(), team.reviewer.browser()
    shared = member.post("/shares", data=Offered(member.get("/source", params={"path": note})).form("/shares"))
    assert "It waits for a reviewer: Gate" in shared.text
    assert "Withdraw" in member.get("/shares").text
    card = reviewer.get("/review")
    assert "Mina shared this note" in card.text
    reviewer.post("/review/decide", data={**Offered(card).form("/review/decide"), "do": "approve"})
    assert "Approved" in member.get("/shares").text
    assert "by Rafi" in team.reader.browser().get("/search?q=gate code").text


def test_an_agent_is_told_the_space_of_each_result_and_can_read_either(team):
    member = team.member
    for person, said in ((member, "The gate is painted green."), (team.owner, "The gate is locked at nine.")):
        note = vet(person, said, "Gate")
    team.owner.call("approve", cards=team.owner.call("share", what=note)["card"], edit=note)

    def tool(name, **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        reply = member.api(member.agent_token).post("/mcp", json=call, headers={"Accept": "application/json"})
        return json.loads(reply.json()["result"]["content"][0]["text"])

    assert {(hit["space"], hit["path"]) for hit in tool("search", query="gate")["hits"]} == {
        ("mine", note),
        ("team", note),
    }
    assert "green" in str(tool("read", path=f"mine:{note}"))
    assert tool("read", path=f"team:{note}")["vetted"].endswith("by Olive")
