"""A running team server, with tenants, people and their tokens."""

import re
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property

import httpx2
import msgspec
import pytest

from garner.server import app
from garner.server.door import csrf_token
from garner.server.identity import people, tenants, tokens
from garner.server.identity.tokens import Kind
from garner.server.principal import TeamRole
from garner.server.settings import Limits, Settings, update
from garner.store.change import new_id

UNLIMITED = Limits(requests=0, tenant_requests=0, sign_ins=0)


class Browser(httpx2.Client):
    def submit(self, path, /, **form):
        """Posts a form as a page of the app would."""
        return self.post(path, data={"csrf": self.csrf, **form})

    @property
    def csrf(self):
        return csrf_token(self.cookies.get("garner-session", ""))


def save_settings(settings):
    """For the operator's commands to find."""
    update(**msgspec.to_builtins(settings))


def shown_once(page):
    assert page.status_code == 200, page.text
    return re.search(r'id="secret" readonly value="([^"]+)"', page.text)[1]


def grow_stale(browser, server):
    """As if it had signed in six minutes ago."""
    query = "UPDATE tokens SET proven = now() - interval '6 minutes' WHERE hash = %s"
    server.node.broker.rows(query, (tokens.hashed(browser.cookies["garner-session"]),))


class Member:
    def __init__(self, server, person):
        self.server, self.person, self.name = server, person, person.name

    def new_token(self, kind, name="Scout"):
        return tokens.issue(self.server.node.broker, self.person, kind, name)

    @cached_property
    def token(self):
        return self.new_token(Kind.PERSON, "Sign-in")

    @cached_property
    def agent_token(self):
        return self.new_token(Kind.AGENT)

    def api(self, token=None):
        return self.server.client(headers={"Authorization": f"Bearer {token or self.token}"})

    def post(self, name, /, space="team", token=None, **arguments):
        headers = {"Authorization": f"Bearer {token or self.token}", "Garner-Space": space}
        return self.server.http.post(f"/api/v1/{name}", json=arguments, headers=headers)

    def call(self, name, /, space="team", token=None, **arguments):
        """The result of a call that must succeed."""
        answer = self.post(name, space, token, **arguments)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def browser(self):
        """Freshly signed in. It follows redirects."""
        browser = self.server.client(follow_redirects=True)
        assert browser.post("/signin", data={"token": self.token}, follow_redirects=False).status_code == 303
        return browser


class Team:
    def __init__(self, server, name):
        self.server, self.tenant = server, tenants.create(server.node, name)

    def add(self, name, role):
        return Member(self.server, people.add(self.server.node, self.tenant.id, name, TeamRole(role)))

    owner = cached_property(lambda self: self.add("Olive", "owner"))
    reviewer = cached_property(lambda self: self.add("Rafi", "reviewer"))
    member = cached_property(lambda self: self.add("Mina", "member"))
    reader = cached_property(lambda self: self.add("Remy", "read-only"))


class TeamServer:
    def __init__(self, settings, node, url, stack):
        self.settings, self.node, self.url, self._stack = settings, node, url, stack
        self.http = self.client()

    def client(self, **options):
        return self._stack.enter_context(
            Browser(base_url=self.url, trust_env=False, verify=False, timeout=120, **options)
        )

    def tenant(self, name=None):
        return Team(self, name or f"Team {new_id()}")


@contextmanager
def running(logins, home, **settings):
    """A node in a thread of this process, with these settings."""
    with ExitStack() as stack:
        listening = stack.enter_context(app.listen("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        settings = Settings(logins, **{"url": url, "keyword": True, "limits": UNLIMITED, **settings})
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GARNER_HOME", str(home))
            node = stack.enter_context(closing(settings.node()))
        server = app.http_server(settings, node)
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        yield TeamServer(settings, node, url, stack)


@pytest.fixture(scope="session")
def team_server(logins, tmp_path_factory):
    with running(logins, tmp_path_factory.mktemp("a node")) as server:
        yield server


@pytest.fixture
def team(team_server):
    """A tenant of its own. Its owner, reviewer, member and reader join when they are first named."""
    return team_server.tenant()
