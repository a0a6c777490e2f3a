import inspect
import re
from annotationlib import Format

import msgspec
import pytest
from support import CONTRACT

from garner.web.api.table import CALLS

FOR_AGENTS = {
    *("search", "ask", "read", "page", "rulebook", "skills", "skill", "reports"),
    *("capture", "propose", "offer_rewrite", "record_gap", "feedback", "propose_skill"),
}


class Caller:
    def __init__(self, site, token):
        self.client, self.headers = site.client, {"Authorization": f"Bearer {token}"}

    def post(self, name, **options):
        return self.client.post(f"/api/v1/{name}", headers=self.headers, **options)

    def __call__(self, call, /, **arguments):
        """Also checks the result against the type that the table gives for it."""
        response = self.post(call, json=arguments)
        assert response.status_code == 200, response.text
        msgspec.json.decode(response.content, type=CALLS[call].results[0])
        return response.json()

    def failure(self, call, /, **arguments):
        response = self.post(call, json=arguments)
        return response.status_code, response.json()["error"]


@pytest.fixture
def owner(site):
    return Caller(site, site.door.owner_token)


@pytest.fixture
def program(site):
    return Caller(site, site.agent_token)


def least(call):
    """Well-formed arguments that name nothing."""
    talk = {"session": {"id": "x"}, "mode": "execution", "exchanges": [], "start": 0}
    handed = {"host": "x", "machine": "x", "origin": "x", "talk": talk}
    special = {"answers": {}, "edits": [], "items": [], "handed": handed}
    fields = msgspec.structs.fields(call.arguments)
    return {field.name: special.get(field.name, "x") for field in fields if field.required}


def test_an_agent_proposes_and_only_the_owner_approves(owner, program, vault):
    vault.write("Kiln.md", CONTRACT + "Mara services the kiln.\n")
    fact = {"subject": "Kiln", "predicate": "serviced by", "value": "Mara"}
    program("propose", **fact, evidence="Kiln.md", quote="Mara services the kiln.")
    (card,) = owner("review")["cards"]
    assert program.failure("approve", cards=card["id"]) == (403, "refused")
    assert owner.failure("approve", cards={**card, "target": "another"}) == (409, "stale")

    owner("approve", cards=[card])
    assert "Mara" in [claim["value"] for claim in program("page", name="Kiln")["claims"]]
    assert owner("log", action="decide")[0]["surface"] == "api"
    owner("undo", change=card["id"])
    assert [again["id"] for again in owner("review")["cards"]] == [card["id"]]


def test_a_capture_is_cited_only_after_harvest(owner, program):
    path = program("capture", text="The gutters are cleared in November.", author="Mara")["path"]
    assert program("search", query="gutters")["hits"] == []
    assert owner.failure("harvest_adopt", items=owner("harvest")["items"]) == (400, "input")
    path = owner("promote", note=path, answers=owner("harvest_suggest", note=path)["answers"])["path"]
    assert {(hit["path"], hit["author"]) for hit in program("search", query="gutters")["hits"]} == {(path, "Agent")}
    assert program("search", query="gutters", filters={"until": "2001-01-01"})["hits"] == []

    kept = owner("remember", subject="Boiler", predicate="model", value="Vitodens", since="2020-01-01")["id"]
    owner("forget", what=kept, shown=owner("preview_forget", what=kept))
    assert program.failure("page", name="Boiler") == (404, "not_found")


def test_an_agent_is_refused_all_but_its_own_calls_and_sees_nothing_private(program, vault):
    vault.set_policy("private_folders: [Hush]")
    vault.write("Hush/x.md", CONTRACT + "x is the safe's code: zebra.\n")
    vault.write("Inbox/x.md", "x is an unvetted zebra.\n")
    responses = {name: program.post(name, json=least(call)) for name, call in CALLS.items()}
    assert {name for name, response in responses.items() if response.status_code != 403} == FOR_AGENTS
    assert [
        name for name, one in responses.items() if one.status_code == 500 or re.search("zebra|Hush", one.text)
    ] == []
    assert program.failure("search", query="zebra", unvetted=True) == (403, "refused")


def test_every_call_answers_the_owner_with_its_declared_type(owner):
    for name, call in CALLS.items():
        response = owner.post(name, json=least(call))
        assert response.status_code in (200, 400, 404, 409), (name, response.text)
        if response.status_code == 200:
            msgspec.json.decode(response.content, type=call.results[0])


def test_bad_input_is_explained(owner, site):
    for body in (
        b"{",
        b"[]",
        b'{"query": "\xff"}',
        b'{"query": 3}',
        b'{"query": "x", "filters": {"fodler": "a"}}',
        b"",
    ):
        response = owner.post("search", content=body)
        assert (response.status_code, response.json()["error"]) == (400, "input")
        assert "takes a JSON object with query, limit" in response.json()["message"]
    assert owner.failure("ask", question="x", as_of="soon") == (400, "input")
    for path in ("../outside.md", "/outside.md", "/a\0b", "/" + "x" * 5000):
        assert owner.failure("read", path=path)[0] in (400, 404)
    for name in (
        "ingest",
        "export",
        "connect",
        "stage",
        "use_model",
        "allow_check",
        "check",
        "report",
        "close",
        "_store",
    ):
        assert owner.failure(name) == (404, "not_found")
    assert Caller(site, "wrong").failure("status") == (401, "unauthorized")
    assert site.client.get("/api/v1/status").json()["error"] == "method_not_allowed"


def test_the_description_and_the_manual_cover_the_table(site, request):
    response = site.client.get("/api/v1/openapi.json")
    paths, schemas = response.json()["paths"], response.json()["components"]["schemas"]
    assert list(paths) == [f"/api/v1/{name}" for name in CALLS]
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', response.text)) == set(schemas)
    assert (
        list(schemas["AskArguments"]["properties"])
        == list(inspect.signature(CALLS["ask"].method, annotation_format=Format.STRING).parameters)[1:]
    )
    manual = (request.config.rootpath / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in CALLS if f"`{name}`" not in manual] == []
