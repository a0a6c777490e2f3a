"""Joining, signing in and running a team in Chromium, where cookies and the pages' policy are enforced."""

import pytest
from playwright.sync_api import expect
from provider import CLIENT, SECRET, Provider
from support import chromium
from team import running

from garner.server.identity import invitations
from garner.server.principal import TeamRole
from garner.server.settings import Oidc


@pytest.fixture
def new_page():
    problems = []

    def opened():
        page = browser.new_context().new_page()
        page.on("console", lambda said: problems.append(said.text) if said.type == "error" else None)
        return page

    with chromium() as browser:
        yield opened
    assert problems == []


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_an_owner_joins_through_a_provider_and_invites_someone_who_has_none(logins, tmp_path, new_page):
    with (
        Provider() as provider,
        running(logins, tmp_path, oidc=Oidc(provider.issuer, CLIENT, SECRET, "Example ID")) as server,
    ):
        tenant, olive, mina = server.tenant().tenant, new_page(), new_page()
        secret = invitations.invite(server.node.broker, tenant.id, "Olive", TeamRole.OWNER, seats=9)
        provider.account = {"sub": tenant.id}
        olive.goto(invitations.link(server.url, secret))
        press(olive, "Join with Example ID")
        press(olive, "Admin", "link")
        olive.get_by_label("Name").fill("<b>Mina</b>")
        press(olive, "Make an invitation")

        mina.goto(olive.get_by_label("The invitation").input_value())
        press(mina, "Join with a token")
        token = mina.get_by_label("Your personal token").input_value()
        press(mina, "I have kept it", "link")
        press(mina, "Account", "link")
        expect(mina.get_by_role("link", name="Admin")).to_have_count(0)
        press(mina, "Sign out")
        mina.goto(f"{server.url}/account")
        mina.get_by_label("Your personal token").fill(token)
        press(mina, "Sign in")
        expect(mina.get_by_role("heading", level=1)).to_have_text("<b>Mina</b>")

        server.node.broker.rows("UPDATE tokens SET proven = NULL WHERE tenant = %s", (tenant.id,))
        press(olive, "Export and delete", "link")
        olive.get_by_role("link", name="sign in again").first.click()
        press(olive, "Sign in with Example ID")
        with olive.expect_download() as download:
            press(olive, "Download the team's space")
        assert download.value.path().read_bytes().startswith(b"PK")


def test_on_a_phone_no_name_is_squeezed_and_no_button_is_out_of_sight(team, new_page):
    page, url = new_page(), team.server.url
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{url}/account")
    page.get_by_label("Your personal token").fill(team.owner.token)
    press(page, "Sign in")
    assert page.get_by_role("button", name="Revoke").first.bounding_box()["x"] < 320
    page.goto(f"{url}/admin/budgets")
    assert page.get_by_text("The team's nightly jobs").bounding_box()["height"] < 60
