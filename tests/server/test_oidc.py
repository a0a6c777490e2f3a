"""Signing in through a provider, and its bearer tokens."""

import time

import pytest
from joserfc.jwk import OctKey
from provider import AUDIENCE, CLIENT, SECRET, Provider, new_key
from team import running

from garner.server.identity import invitations, oidc, people
from garner.server.principal import TeamRole
from garner.server.settings import Oidc
from garner.store.change import new_id


@pytest.fixture(scope="module")
def provider():
    with Provider() as started:
        yield started


@pytest.fixture(scope="module")
def server(provider, logins, tmp_path_factory):
    settings = Oidc(provider.issuer, CLIENT, SECRET, "Example ID", tenant_claim="tid", audience=AUDIENCE)
    with running(logins, tmp_path_factory.mktemp("a node"), oidc=settings) as started:
        yield started


def through(provider, browser, account, path="/signin/provider", **form):
    provider.account, leaving = account, browser.submit(path, **form)
    return browser.get(leaving.headers["refresh"].partition("url=")[2])


def invited(server, team=None, name="Noor"):
    tenant = (team or server.tenant()).tenant
    return invitations.invite(server.node.broker, tenant.id, name, TeamRole.OWNER, seats=9)


def joined(server, provider, team=None, name="Noor", **claims):
    account = {"sub": new_id(), "tid": "north", **claims}
    page = through(provider, server.client(follow_redirects=True), account, invitation=invited(server, team, name))
    assert (page.status_code, page.url.path) == (200, "/")
    return account


@pytest.fixture(scope="module")
def noor(server, provider):
    return joined(server, provider, email="noor@example.com")


@pytest.fixture
def browser(server):
    return server.client(follow_redirects=True)


def me(server, token):
    return server.http.get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})


def test_a_person_is_known_by_issuer_tenant_and_subject(server, provider, noor, browser):
    for stranger in ({**noor, "tid": "south"}, {**noor, "sub": "another"}):
        assert "in no team here" in through(provider, browser, stranger).text
    namesake = joined(server, provider, name="Sol", sub=noor["sub"], tid="south")
    assert [me(server, provider.token(**one)).json()["name"] for one in (noor, namesake)] == ["Noor", "Sol"]
    page = through(provider, browser, {**noor, "email": "changed@example.com"}, next="/account")
    assert page.url.path == "/account" and "Noor" in page.text


@pytest.mark.parametrize(
    "fault",
    [{"nonce": "replayed"}, {"aud": "another-app"}, {"iss": "https://other.example"}, {"exp": 5}, {"tid": None}],
    ids=str,
)
def test_a_faulty_id_token_signs_nobody_in(provider, noor, browser, fault):
    assert "can&#39;t be accepted" in through(provider, browser, noor | fault).text
    assert "garner-session" not in browser.cookies


def test_only_the_browser_that_started_can_finish(server, provider, noor, browser):
    provider.account, other = noor, server.client()
    leaving = browser.post("/signin/provider").headers["refresh"].partition("url=")[2]
    callback = browser.get(leaving, follow_redirects=False).headers["location"]
    assert other.get(callback).status_code == 403
    other.post("/signin/provider")
    assert "started in this browser" in other.get(callback).text
    assert browser.get(callback).url.path == "/"


def test_a_sign_in_is_as_fresh_as_the_provider_says(provider, noor, browser):
    for proven in (int(time.time()) - 3600, None):
        through(provider, browser, {**noor, "auth_time": proven})
        assert "Sign in again" in browser.submit("/admin/export").text
    through(provider, browser, noor, again="1")
    assert (provider.asked["prompt"], provider.asked["max_age"]) == ("login", "0")
    assert browser.submit("/admin/export").headers["content-type"] == "application/zip"


def test_a_person_with_a_token_connects_an_account_that_is_nobody_else_s(server, provider, noor, browser):
    mina, account = server.tenant().member, {"sub": new_id(), "tid": "north"}
    assert "belongs to someone" in through(provider, mina.browser(), noor, "/account/connect").text
    assert "Connected" in through(provider, mina.browser(), account, "/account/connect").text
    assert "Mina" in through(provider, browser, account, next="/account").text
    people.suspend(server.node.broker, mina.person)
    assert through(provider, browser, account).status_code == 403
    assert me(server, provider.token(**account)).status_code == 401


def test_a_bearer_token_is_an_agent_s_unless_its_scope_says_otherwise(server, provider, noor):
    assert me(server, provider.token(**noor, scope="openid not.garner.person")).json()["role"] == "agent"
    for scope in ({"scope": "openid garner.person"}, {"scp": ["garner.person"]}):
        assert me(server, provider.token(**noor, **scope)).json()["role"] == "owner"
    told = server.http.get("/.well-known/oauth-protected-resource").json()
    assert told == {"resource": server.url, "authorization_servers": [provider.issuer]}


def test_faulty_bearer_tokens_are_refused(server, provider, noor):
    faults = [{"aud": CLIENT}, {"aud": None}, {"iss": "https://other.example"}, {"exp": 5}, {"exp": None}]
    faults += [{"nbf": time.time() + 3600}, {"tid": None}, {"tid": ["north"]}, {"sub": "\0"}]
    refused = [provider.token(**noor | fault) for fault in faults]
    impostor = new_key().as_dict(private=True) | {"kid": provider.key.kid}
    refused.append(provider.token(type(provider.key).import_key(impostor), **noor))
    refused.append(provider.token(OctKey.import_key(SECRET * 2, {"kid": provider.key.kid}), "HS256", **noor))
    refused += [provider.token(**noor).rpartition(".")[0] + ".", "a.b.c", "W10.W10.W10", "e30.e30."]
    assert [me(server, token).status_code for token in refused] == [401] * len(refused)
    assert me(server, provider.token(**noor)).status_code == 200


def test_new_keys_are_fetched_but_not_for_each_unknown_one(server, provider, noor, monkeypatch):
    monkeypatch.setattr(oidc, "_BETWEEN_FETCHES_SECONDS", 0)
    provider.key = new_key()
    assert me(server, provider.token(**noor)).status_code == 200
    monkeypatch.setattr(oidc, "_BETWEEN_FETCHES_SECONDS", 3600)
    fetches = provider.key_fetches
    assert me(server, provider.token(new_key(), **noor)).status_code == 401
    assert provider.key_fetches == fetches


def test_tokens_still_work_while_the_provider_is_unusable(provider, logins, tmp_path):
    with running(logins, tmp_path, oidc=Oidc(f"{provider.issuer}/misspelt", CLIENT)) as server:
        assert server.client().post("/signin/provider").status_code == 503
        assert server.tenant().member.browser().get("/account").status_code == 200
