"""Nothing of one tenant, or of one person, reaches another: through any route, call or tool, all at once.

The routes are those of the app itself, so a new one is tried without being listed here. Every space holds the same
names and paths, with a word of its own under them. No request holds such a word, so none can come back as an echo.
"""

import base64
import io
import json
import random
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from enum import EnumType
from functools import partial
from typing import Literal, Union, get_args, get_origin

import msgspec
import psycopg
import pytest
from starlette.applications import Starlette
from starlette.routing import Route

from garner.server import app
from garner.server.identity import invitations, people, tokens
from garner.server.pages import entrance
from garner.server.principal import TeamRole
from garner.store.change import new_id
from garner.web.api.table import CALLS

ANY_CALL = "/api/v1/{name}"
MCP = {"Accept": "application/json, text/event-stream"}
PROMOTION = {"summary": "How the kiln is fired.", "source": "the manual"}
# The calls and tools that the rightful owners make meanwhile.
READING = "search ask read page pages review gaps asked skills skill harvest harvest_show feedback_given eval_cases log"
# What a field is given, by its name, where that isn't a handle of the other's space.
WORDS = {
    "predicate": "glaze",
    "verdict": "wrong",
    "decision": "hold",
    "role": "member",
    "kind": "agent",
    "do": "approve",
}
WORDS |= {"daily": "1", "monthly": "1", "revision": "1", "confirm": "Kiln", "question": "What is the kiln's glaze?"}
FIELDS = ["name", "subject", "value", "text", "q", "query", "answer", "into", "quote", "why"]
ID_BY_ROUTE = {"gap": "gap", "review": "card", "approve": "card", "reject": "card", "undo": "change", "revoke": "token"}
ID_BY_ROUTE |= {"withdraw": "invitation", "eval": "case", "claim": "claim", "correct": "claim", "reconfirm": "claim"}
ID_BY_ROUTE |= {"feedback": "asked", "report": "report"}
IDS = ["id", "ids", "what", "card", "cards", "change", "gap", "claim", "case", "report", "on"]
PATHS = ["path", "paths", "note", "item", "items", "evidence", "to"]
SKILL = "---\nname: {}\ndescription: Fire the kiln with {}.\n---\n\nOpen the vent.\n"
TURN = {"role": "person", "text": "Fire the kiln.", "day": "2026-01-05", "key": "a" * 32}
TALK = {"session": {"id": "x"}, "mode": "execution", "exchanges": [{"typed": "Fire.", "turns": [TURN]}], "start": 0}
# What single routes and calls need, so that each gets past its own checks to the data.
PARTICULAR = {
    ("/gaps/record",): {"kind": "knowledge"},
    ("/harvest/decide",): {"do": "Archived"},
    ("/health/evals/add", "add_eval_case"): {"holds": "kiln"},
    ("/health/evals/bar",): {"percent": "80", "cases": "5"},
    ("/reports/make",): {"subject": "weekly"},
    ("/skills/propose", "propose_skill"): {"text": SKILL.format("kiln", "care")},
    ("/space",): {"to": "mine"},
    ("/upkeep/confirm",): {"line": "kiln"},
    ("/admin/policy",): {"text": "---\nretention_days: 30\n---\n"},
    ("merge",): {"into": "Kiln notes"},
    ("propose",): {"quote": "The kiln is fired with"},
    ("offer_rewrite", "tend"): {"edits": [{"old": "is fired with", "new": "is always fired with"}]},
    ("stage_talk",): {"handed": {"host": "x", "machine": "x", "origin": "x", "talk": TALK}},
}
# Deleting one's own team would end the test.
TURNED_DOWN = {"POST /admin/delete"}


@pytest.fixture(scope="module")
def routes(team_server):
    built = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("garner.web.app.Starlette", lambda **given: built.extend(given["routes"]) or Starlette(**given))
        app.make_app(team_server.settings, team_server.node)
    assert [one.path for one in built if not isinstance(one, Route)] == ["/static"]
    found = [(method, one.path) for one in built if isinstance(one, Route) for method in one.methods - {"HEAD"}]
    assert [path for _, path in found if "{" in path] == [ANY_CALL]
    return found


class Seeded:
    """A space with its canary in each kind of thing that a space holds, and the handles of those things."""

    def __init__(self, member, space):
        self.member, self.space = member, space
        self.canary = canary = "canary" + "".join(random.Random(new_id()).choices("bdfgkmpvz", k=10))
        call, broker, person = partial(member.call, space=space), member.server.node.broker, member.person

        def note(title):
            path = call("capture", text=f"{title}\n\nThe kiln is fired with {canary} and [[Kiln]].")["path"]
            return call("share", what=path)["card"] if space == "team" else path

        vetted = note("Kiln notes")
        call("approve", cards=[vetted]) if space == "team" else call("promote", note=vetted, answers=PROMOTION)
        note("Kiln scraps")
        fact = call("remember", subject="Kiln", predicate="glaze", value=canary)
        path = next(hit["path"] for hit in call("search", query="fired")["hits"] if hit["space"] == space)
        call("approve", cards=[call("propose_skill", text=SKILL.format("kiln", canary))["card"]])
        card = call("propose_skill", text=SKILL.format("glazing", canary))["card"]
        gap = call("record_gap", question=f"Who sells kiln {canary}?")["id"]
        if space == "team":
            call("share", what=gap)
            gap = call("gaps")["gaps"][0]["id"]
        asked = call("ask", question=f"What is the kiln's {canary}?")["id"]
        call("feedback", verdict="wrong", reason=f"The kiln {canary}", on=asked)
        case = call("add_eval_case", question=f"Which kiln {canary}?", holds=["kiln"])["case"]["id"]
        member.browser().submit("/reports/write", text=f"# Kiln\n\nIt is {canary}.")
        member.new_token(tokens.Kind.AGENT, canary if space == "team" else "Scout")
        invitations.invite(broker, person.tenant, canary if space == "team" else "Ida", TeamRole.MEMBER, seats=99)
        self.waiting = member.call("harvest", "mine")["items"][0]
        self.handles = {
            "path": path,
            "fact": fact["id"],
            "card": card,
            "gap": gap,
            "asked": asked,
            "case": case,
            "claim": next(one["id"] for one in call("page", name="Kiln")["claims"] if one["value"] == canary),
            "change": re.search(r'"id":"(\w+)"', member.post("log", space, action="remember").text)[1],
            "report": re.search(r'"id":"(\w+)"', member.post("reports", "mine").text)[1],
            "member": person.id,
            "token": tokens.listed(broker, person.tenant, person.id)[-1].id,
            "invitation": invitations.listed(broker, person.tenant)[0].id,
        }

    def fields(self, where):
        """For the route or call of this name."""
        handle = self.handles[next((kind for word, kind in ID_BY_ROUTE.items() if word in where), "fact")]
        given = dict.fromkeys(FIELDS, "kiln") | WORDS | dict.fromkeys(IDS, handle)
        given |= dict.fromkeys(("q", "query"), f"kiln {self.canary[:-2]}")  # which spelling might complete
        given |= dict.fromkeys(("member", "scope"), self.handles["member"])
        # Sharing one's own note of the same path would rightly show it to the team.
        given |= dict.fromkeys(PATHS, handle if "share" in where else self.handles["path"])
        if where == "/harvest/decide":
            given["item"] = f"{self.waiting['hash']} {self.waiting['path']}"
        elif where.startswith("harvest_"):
            given["items"] = [self.waiting]
        return given | next((special for names, special in PARTICULAR.items() if where in names), {})


def typed(kind, value):
    """The value, in the shape that a parameter of this type takes."""
    if not isinstance(value, str):
        return value
    if get_origin(kind) is Union:
        return typed(get_args(kind)[0], value)
    if get_origin(kind) is Literal or isinstance(kind, EnumType):
        return next(iter(get_args(kind) or kind))
    if isinstance(kind, msgspec.StructMeta):
        return {one.name: typed(one.type, value) for one in msgspec.structs.fields(kind) if one.required}
    return [typed(get_args(kind)[0], value)] if get_origin(kind) in (list, tuple) else value


def requests(member, target, space, routes, only_reading):
    """Every route, call and tool, as `member` working in `space`, with the handles of `target`."""
    browser, agent = member.browser(), member.api(member.agent_token)
    browser.cookies["garner-space"], browser.follow_redirects = space, False

    def rpc(method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return agent.post("/mcp", json=body, headers={**MCP, "Garner-Space": space})

    def submit(path):
        if path.startswith("/api/"):
            return member.api().post(path, json={"name": "Scout"})
        ends_it = path in ("/signout", "/signin")
        return (member.browser() if ends_it else browser).submit(path, **target.fields(path))

    for method, path in [*routes, ("GET", "/healthz"), ("GET", "/metrics")]:
        if method == "GET":
            yield path, partial(browser.get, path, params=target.fields(path))
        elif path != ANY_CALL and (not only_reading or path.endswith("/export")):
            yield f"POST {path}", partial(submit, path)
    for name, call in CALLS.items():
        if not only_reading or name in READING.split():
            given, wanted = target.fields(name), msgspec.structs.fields(call.arguments)
            sent = [one for one in wanted if one.required or one.name in ("holds", "items")]
            arguments = {one.name: typed(one.type, given.get(one.name, "kiln")) for one in sent}
            yield name, partial(member.api().post, f"/api/v1/{name}", json=arguments, headers={"Garner-Space": space})
    for tool in rpc("tools/list").json()["result"]["tools"]:
        if not only_reading or tool["name"] in READING.split():
            given = target.fields(tool["name"])
            arguments = {name: given.get(name, "kiln") for name in tool["inputSchema"].get("required", ())}
            yield f"mcp {tool['name']}", partial(rpc, "tools/call", name=tool["name"], arguments=arguments)


def everything_in(answer):
    held = answer.content
    if answer.headers.get("content-type") == "application/zip":
        with zipfile.ZipFile(io.BytesIO(held)) as archive:
            held = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    sealed = answer.cookies.get("garner-message", "").partition(".")[0]  # what the next page would say
    return (held + base64.urlsafe_b64decode(sealed + "==")).decode(errors="replace").lower() + str(answer.headers)


def spaces_holding(cluster, word):
    query = """SELECT space FROM (SELECT space, body FROM garner.records UNION ALL SELECT space, data FROM garner.files
        UNION ALL SELECT space, line FROM garner.questions UNION ALL SELECT space, data FROM garner.memos) AS held
        WHERE position(%s IN body) > 0"""
    with psycopg.connect(cluster.url()) as db:
        return {space for (space,) in db.execute(query, (word.encode(),))}


def test_no_canary_crosses(team_server, routes, cluster):
    north, south, broker = team_server.tenant(), team_server.tenant(), team_server.node.broker
    olive, mina, sol = north.owner, north.member, south.owner
    with ThreadPoolExecutor(3) as pool:
        olives, minas, souths = pool.map(Seeded, (olive, mina, sol), ("mine", "mine", "team"))
    minas.handles |= dict.fromkeys(("member", "token"), "none")  # an owner does manage those of her own team

    def souths_records():
        lists = (people.listed, invitations.listed)
        events = [one.call("log", space, limit=999) for one, space in ((sol, "team"), (sol, "mine"), (mina, "mine"))]
        return [one(broker, south.tenant.id) for one in lists], olive.person.id in json.dumps(events)

    before = souths_records()
    work = [
        (own, *request)
        for own, target, space, only_reading in [
            (olives, minas, "mine", False),  # an owner, against one of her members
            (olives, souths, "team", False),  # and against another tenant
            (minas, minas, "mine", True),
            (souths, souths, "team", True),
        ]
        for request in requests(own.member, target, space, routes, only_reading)
    ]
    random.Random(8).shuffle(work)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda one: one[2](), work))

    crossed, faults, shown = [], [], {minas: set(), souths: set(), olives: set()}
    for (own, name, _), answer in zip(work, answers, strict=True):
        text = everything_in(answer)
        crossed += [(name, own.space, other.space) for other in shown if other is not own and other.canary in text]
        faults += [(name, answer.status_code)] * (
            answer.status_code >= 500 or (answer.status_code == 401 and name != "/metrics")
        )
        shown[own] |= {name} if own.canary in text else set()
    assert crossed == []
    assert faults == []
    # A request that is turned down for its form has tried nothing.
    malformed = {
        name: everything_in(answer)[-900:]
        for (own, name, _), answer in zip(work, answers, strict=True)
        if own is olives and (answer.status_code == 400 or "validation error" in answer.text)
    }
    assert {name: said for name, said in malformed.items() if name not in TURNED_DOWN} == {}
    assert [spaces_holding(cluster, one.canary) for one in (olives, minas, souths)] == [
        {olive.person.own},
        {mina.person.own},
        {sol.person.own, south.tenant.shared},
    ]
    assert souths_records() == before
    assert souths.handles["token"] in [one.id for one in tokens.listed(broker, south.tenant.id)]
    # The same requests do bring a canary to those whose it is.
    rightful = {
        "search",
        "ask",
        "read",
        "page",
        "review",
        "gaps",
        "asked",
        "skills",
        "mcp search",
        "mcp read",
        "mcp page",
    }
    rightful |= {"/search", "/source", "/page", "/claim", "/review", "/gaps/one", "/skills/one", "POST /account/export"}
    assert (rightful - shown[minas], rightful - shown[souths]) == (set(), set())
    assert "/reports/document" in shown[minas]

    for other in (minas, souths):  # nor is it counted, or gone
        found = olive.call("search", query=other.canary)
        assert (found["hits"], found["unvetted_matches"]) == ([], 0)
        assert other.canary in other.member.post("page", other.space, name="Kiln").text


def test_a_stranger_gets_nowhere_but_the_entrance(team_server, routes):
    opened = {one.path for one in entrance.routes}
    for method, path in routes:
        if path not in opened:
            answer = team_server.http.request(method, path.replace("{name}", "search"))
            assert answer.status_code == 401 or answer.headers["location"].startswith("/signin"), path
