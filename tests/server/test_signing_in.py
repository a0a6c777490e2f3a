"""Invitations, tokens and sessions, with no outside service."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from team import grow_stale, running, shown_once

from garner.server.identity import invitations, tokens
from garner.server.identity.tokens import Kind
from garner.server.principal import TeamRole


def invitation(team, name="Noor", role="member"):
    link = shown_once(team.owner.browser().submit("/admin/invite", name=name, role=role))
    return urlsplit(link).query.removeprefix("invitation=")


def me(team, token):
    return team.server.http.get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})


def token_id(member, name):
    return next(one.id for one in tokens.listed(member.server.node.broker, member.person.tenant) if one.name == name)


def test_an_invited_person_joins_once_and_signs_in_with_their_token(team):
    secret, guest = invitation(team, role="reviewer"), team.server.client(follow_redirects=True)
    for _ in range(2):  # as when a chat program previews the link
        assert f"Join {team.tenant.name}" in guest.get("/join", params={"invitation": secret}).text
    token = shown_once(guest.post("/join", data={"invitation": secret, "role": "owner"}))
    assert me(team, token).json() == {"name": "Noor", "role": "reviewer", "tenant": team.tenant.name, "agent": False}
    assert guest.get("/account").url.path == "/account"
    assert team.server.client().post("/join", data={"invitation": secret}).status_code == 404

    session = guest.cookies["garner-session"]
    assert guest.submit("/signout").url.path == "/signin"
    assert team.server.client(cookies={"garner-session": session}).get("/account").status_code == 303
    assert guest.get("/pages?q=a").url.params["next"] == "/pages?q=a"
    assert guest.post("/signin", data={"token": token, "next": "/account"}).url.path == "/account"


def test_of_those_who_race_for_an_invitation_one_gets_in(team):
    secret, guests = invitation(team), [team.server.client() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(lambda guest: guest.post("/join", data={"invitation": secret}).status_code, guests)
    assert sorted(statuses) == [200, 404, 404, 404]


def test_an_invitation_ends_when_withdrawn_expired_or_its_maker_is_demoted(team):
    broker, second = team.server.node.broker, team.add("Otto", "owner")
    withdrawn, expired, orphaned = (invitation(team, name) for name in ("A", "B", "C"))
    team.owner.browser().submit("/admin/withdraw", id=invitations.read(broker, withdrawn).id)
    broker.rows("UPDATE invitations SET expires = now() WHERE hash = %s", (tokens.hashed(expired),))
    assert [one.name for one in invitations.listed(broker, team.tenant.id)] == ["C"]
    assert team.server.client().post("/join", data={"invitation": expired}).status_code == 404
    second.browser().submit("/admin/role", member=team.owner.person.id, role="member")
    for secret in (withdrawn, orphaned):
        assert team.server.client().post("/join", data={"invitation": secret}).status_code == 404


def test_a_failed_join_leaves_the_invitation_and_no_space(team):
    secret, broker = invitation(team, "Mina"), team.server.node.broker
    assert team.member.name == "Mina"
    assert "named Mina already" in team.server.client().post("/join", data={"invitation": secret}).text
    assert invitations.read(broker, secret).name == "Mina"
    assert broker.rows("SELECT count(*) FROM spaces WHERE tenant = %s", (team.tenant.id,)) == [(3,)]


def test_the_database_holds_no_secret(team):
    secrets = [invitation(team), team.owner.token, team.owner.browser().cookies["garner-session"]]
    rows = team.server.node.broker.rows("SELECT t::text FROM tokens t UNION ALL SELECT i::text FROM invitations i")
    assert "Noor" in str(rows)
    assert [one for one in secrets if one[7:] in str(rows) or one[7:].encode().hex() in str(rows)] == []


def test_revoking_a_token_ends_it_and_its_sessions(team):
    mina = team.member
    laptop, other = (
        shown_once(mina.browser().submit("/account/tokens", name="Laptop", kind="person")),
        team.server.client(),
    )
    other.post("/signin", data={"token": laptop})
    assert (me(team, laptop).status_code, other.get("/account").status_code) == (200, 200)
    assert team.reviewer.browser().submit("/account/revoke", id=token_id(mina, "Laptop")).status_code == 404
    mina.browser().submit("/account/revoke", id=token_id(mina, "Laptop"))
    assert (me(team, laptop).status_code, other.get("/account").status_code) == (401, 303)


def test_nobody_revokes_their_last_way_in(team):
    browser = team.owner.browser()
    for path in ("/account/revoke", "/admin/revoke"):
        assert "only personal token" in browser.submit(path, id=token_id(team.owner, "Sign-in")).text
    assert me(team, team.owner.token).status_code == 200


def test_each_credential_works_only_for_its_purpose(team):
    mina, guest = team.member, team.server.client()
    session = mina.browser().cookies["garner-session"]
    expired = tokens.issue(team.server.node.broker, mina.person, Kind.PERSON, "Old", timedelta(0))
    unaccepted = invitations.invite(team.server.node.broker, team.tenant.id, "New", TeamRole.OWNER, seats=9)
    for secret in (session, expired, unaccepted, mina.token[:-1], "nonsense"):
        assert me(team, secret).status_code == 401
    for secret in (session, expired, unaccepted, mina.agent_token, "", "\0"):
        assert guest.post("/signin", data={"token": secret}).status_code == 403
    assert team.server.client(cookies={"garner-session": mina.token}).get("/account").status_code == 303
    assert mina.api().get("/account").status_code == 403
    assert "agent's token" in mina.api().post("/mcp", json={}).text
    assert mina.post("agent_token", token=mina.agent_token, name="More").status_code == 403


@pytest.mark.parametrize(
    ("role", "kind", "acts_as"),
    [("owner", Kind.AGENT, "agent"), ("owner", Kind.READER, "read-only"), ("read-only", Kind.AGENT, "read-only")],
)
def test_an_agent_may_do_no_more_than_its_person_and_owns_nothing(team, role, kind, acts_as):
    person = team.add("Pia", role)
    token = person.call("agent_token", name="Scout", read_only=kind is Kind.READER)["token"]
    assert me(team, token).json()["role"] == acts_as
    for space in ("mine", "team"):
        assert person.post("review", space, token).status_code == 403
    assert person.post("capture", "mine", token, text="Milk").status_code == (200 if acts_as == "agent" else 403)
    assert person.post("review", "mine").status_code == 200


def test_forms_need_their_session_s_token_and_our_origin(team):
    browser, form = team.member.browser(), {"name": "Scout", "kind": "agent"}
    assert browser.post("/account/tokens", data=form).status_code == 403
    assert browser.submit("/account/tokens", **form, csrf=team.member.browser().csrf).status_code == 403
    elsewhere = {"Origin": "https://elsewhere.example"}
    assert browser.post("/signin", data={"token": team.owner.token}, headers=elsewhere).status_code == 403
    assert browser.submit("/account/tokens", **form).status_code == 200


@pytest.mark.parametrize("wanted", ["//elsewhere.example", "https://elsewhere.example", "/\\elsewhere.example"])
def test_signing_in_leads_only_to_this_site(team, wanted):
    answer = team.server.client().post("/signin", data={"token": team.member.token, "next": wanted})
    assert answer.headers["location"] == "/"


def test_behind_https_the_cookie_is_for_that_host_alone(logins, tmp_path):
    with running(logins, tmp_path, url="https://garner.example") as server:
        form = {"token": server.tenant().owner.token}
        assert server.http.post("/signin", data=form).status_code == 403
        cookie = server.http.post("/signin", data=form, headers={"Host": "garner.example"}).headers["set-cookie"]
        assert cookie.startswith("__Host-") and {"Secure", "HttpOnly", "Path=/"} <= set(cookie.split("; "))


def test_an_old_session_cannot_make_itself_fresh(team):
    browser = team.owner.browser()
    grow_stale(browser, team.server)
    for path, form in [
        ("/account/tokens", {"name": "Mine", "kind": "person"}),
        ("/account/connect", {}),
        ("/admin/invite", {"name": "Accomplice", "role": "owner"}),
        ("/admin/role", {"member": team.member.person.id, "role": "owner"}),
    ]:
        assert "Sign in again" in browser.submit(path, **form).text
    assert browser.submit("/account/tokens", name="Mine", kind="session").status_code == 400
    assert browser.submit("/account/tokens", name="Scout", kind="agent", days="30").status_code == 200


def test_an_agent_cant_sign_as_someone_else(team):
    mina, shared = (
        team.member,
        team.member.call("share", what=team.member.call("capture", text="The kiln is old.")["path"]),
    )
    team.reviewer.call("approve", cards=[shared["card"]])
    path, token = mina.call("search", query="kiln")["hits"][0]["path"], mina.new_token(Kind.AGENT, "Olive")
    card = mina.call("capture", token=token, text="The vent sticks.", to=path)["card"]
    team.reviewer.call("approve", cards=[card])
    assert [hit["author"] for hit in team.owner.call("search", query="vent sticks")["hits"]] == ["Mina's Olive"]
