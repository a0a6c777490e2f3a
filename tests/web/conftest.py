import contextlib
import threading

import httpx2
import pytest
from support import LiveBrain, chromium

from garner import Actor
from garner.rules.constitution import Surface
from garner.web.local.site import Site


class Served:
    """The real app on a loopback port. Its `client` is signed in, and follows redirects."""

    def __init__(self, site):
        self.door, self.url, self.link = site.door, site.door.origins[0], site.door.link
        self.client = self.stranger(follow_redirects=True)
        self.nights, self.agent_token = site.nights, site.door.agent_token.read()
        self.csrf = self.door._csrf
        self.client.get(self.link, follow_redirects=False)

    def stranger(self, **options):
        return httpx2.Client(base_url=self.url, trust_env=False, verify=False, timeout=60, **options)

    def post(self, path, /, **form):
        return self.client.post(path, data={"csrf": self.csrf, **form}, headers={"Origin": self.url})


@pytest.fixture
def site(vault):
    with LiveBrain.open(vault.path, actor=Actor(surface=Surface.WEB)) as brain:
        site = Site(brain, 0, keyword=True)
        thread = threading.Thread(target=site.run, daemon=True)
        thread.start()
        served = Served(site)
        with contextlib.closing(served.client):
            yield served
        site.stop()
        thread.join()


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, site):
    """Signed in, at Today. A test that expects a console error, as a 404 gives, clears `page.problems`."""
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        page.problems = problems = []
        page.on("console", lambda said: problems.append(said.text) if said.type == "error" else None)
        page.on("pageerror", lambda error: problems.append(str(error)))
        context.route(
            lambda url: not url.startswith(f"{site.url}/"),
            lambda route: (problems.append(f"A request to {route.request.url}"), route.abort()),
        )
        page.goto(site.link)
        yield page
    assert problems == []
