"""A server's limits, on a node whose memory and CPU time are capped. Each refusal names its limit."""

import pytest
from capped_server import capped_node

from garner.server.identity.tokens import Kind
from garner.server.settings import Limits
from garner.web import guards

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
SWELLING = "\ufdfa"  # 18 characters once normalised


@pytest.fixture(scope="module")
def server(logins, tmp_path_factory):
    limits = Limits(requests=40, tenant_requests=60, sign_ins=20, space_mb=1, people=2)
    with capped_node(logins, tmp_path_factory.mktemp("capped"), limits=limits) as started:
        yield started


@pytest.fixture
def team(server):
    return server.tenant()


def refusal(answer, status):
    assert answer.status_code == status, answer.text[:500]
    return answer.text


def test_a_request_over_a_size_is_refused(server, team):
    api, large = team.owner.api(), b"x" * 4_000_001
    for content in (large, iter([large[:2_000_000], large[2_000_000:]])):  # the second declares no length
        assert "A request can hold at most 4" in refusal(api.post("/api/v1/capture", content=content), 413)
    fields = b"a&" * 1_900_000
    for path in ("/signin", "/join", "/static/app.css"):
        for content in (fields, iter([fields])):
            assert "64 KB" in refusal(server.http.post(path, content=content, headers=FORM), 413)
    browser = team.owner.browser()
    assert "1000" in refusal(
        browser.post("/capture", content=f"csrf={browser.csrf}&" + "a=b&" * 900_000, headers=FORM), 400
    )
    for nested in (b"[" * 3_900_000, b"[" + b"[]," * 1_300_000 + b"[]]}"):
        assert "`search` takes" in refusal(api.post("/api/v1/search", content=b'{"query":' + nested), 400)


def test_the_guards_decode_only_the_start_of_a_form():
    form = b"a+b=%C3%A9&text=" + b"%41" * 1_000_000 + b"&c" * 1_000_000 + b"&late"
    assert guards.field_starts(form) == {"a b": "é", "text": "A" * 100, "c": ""}


@pytest.mark.parametrize(
    ("call", "field", "others", "limit"),
    [
        ("search", "query", {}, "2,000"),
        ("ask", "question", {}, "2,000"),
        ("page", "name", {}, "2,000"),
        ("forget", "what", {}, "2,000"),
        ("remember", "subject", {"predicate": "a", "value": "b"}, "200"),
        ("remember", "value", {"subject": "a", "predicate": "b"}, "2,000"),
        ("record_gap", "question", {}, "500"),
        ("add_eval_case", "question", {"holds": ["a"]}, "500"),
        ("propose_skill", "text", {}, "64 KB"),
    ],
)
def test_a_field_is_measured_before_it_swells(server, call, field, others, limit):
    answer = server.tenant().owner.post(call, **others, **{field: SWELLING * 1_300_000})
    assert f" {limit}" in refusal(answer, 400)


def test_a_query_of_the_greatest_length_may_swell(team):
    team.owner.call("remember", subject="Kiln", predicate="inscription", value="صلى الله عليه وسلم")
    for query in (SWELLING * 2000, f"{SWELLING} " * 1000):
        assert [hit["title"] for hit in team.owner.call("search", query=query)["hits"]] == ["Kiln"]
        team.owner.call("ask", question=query)


def test_a_full_space_seats_and_tokens_are_refused(team):
    owner, browser = team.owner, team.owner.browser()
    owner.call("capture", text="clay " * 130_000)
    assert "1 MB" in refusal(owner.post("capture", text="silt " * 130_000), 403)
    assert browser.submit("/admin/invite", name="Ida", role="member").status_code == 200
    assert "room for 2" in refusal(browser.submit("/admin/invite", name="Ivo", role="member"), 403)
    for _ in range(99):
        owner.new_token(Kind.AGENT)
    assert "100 tokens" in refusal(browser.submit("/account/tokens", name="Scout", kind="agent"), 403)


def until_refused(send):
    """The allowance refills meanwhile, so the count varies with the machine's speed."""
    answer = next(one for one in (send() for _ in range(500)) if one.status_code == 429)
    assert int(answer.headers["retry-after"]) > 0
    return answer.text


def test_each_rate_is_refused_and_costs_others_nothing(server, team):
    owner, member = team.owner.api(), team.member.api()
    assert "one person is 40" in until_refused(lambda: owner.get("/api/v1/me"))
    assert "a team is 60" in until_refused(lambda: member.get("/api/v1/me"))
    elsewhere = {"X-Forwarded-For": "192.0.2.1"}  # as a proxy says, so that the other tests can still sign in
    assert "is 20" in until_refused(lambda: server.http.post("/signin", data={"token": "no"}, headers=elsewhere))
    assert server.tenant().owner.browser().get("/search").status_code == 200
