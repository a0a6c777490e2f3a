"""The everyday loops, done as a person does them in Chromium."""

from playwright.sync_api import expect
from support import CONTRACT, claims, found

VALVE = "The main water valve is in the cellar, behind the boiler."


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def key(page, letter):
    with page.expect_navigation():
        page.keyboard.press(letter)


def propose_moves(vault, brain, *people):
    vault.write("Daily/2026-05-01.md", "".join(f"- {name} moved to Lima.\n" for name in people))
    for name in people:
        brain.remember(name, "lives in", "Quito")
        brain.propose(name, "lives in", "Lima", evidence="Daily/2026-05-01.md", quote=f"{name} moved to Lima.")


def test_a_capture_is_cited_only_after_harvest(page, brain):
    page.goto("/")
    page.keyboard.press("c")
    page.keyboard.type(VALVE)
    key(page, "Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Captured as Inbox/")
    assert found(brain, "valve") == []

    page.get_by_role("link", name="Item to harvest").click()
    page.wait_for_load_state()
    key(page, "w")
    page.keyboard.press("p")
    page.get_by_label("Source: how you know").fill("I looked")
    page.get_by_label("Folder").fill("House")
    page.get_by_label("Name").fill("Valve")
    press(page, "Promote and file it")
    expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    assert found(brain, "valve") == ["House/Valve.md"]


def test_a_citation_opens_its_source_at_the_quote(page, vault, brain):
    vault.write("Water.md", f"{CONTRACT}The meter is read in May.\n\n{VALVE}\n")
    page.goto("/ask")
    page.get_by_role("searchbox").fill("Where is the main water valve?")
    press(page, "Ask")
    expect(page.locator(".verdict.answered")).to_contain_text(VALVE)
    with page.expect_response("**/feedback") as sent:
        page.get_by_role("button", name="Helpful", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Noted")
    assert sent.value.status == 204

    page.get_by_role("link", name="Source 1: Water").click()
    expect(page.locator(".quoted")).to_have_text(VALVE)
    expect(page.get_by_role("complementary")).to_contain_text("Vetted by contract")
    assert page.get_by_role("link", name="Open in Obsidian").get_attribute("href").endswith("Water.md")
    page.go_back()
    expect(page.locator(".verdict.answered")).to_contain_text(VALVE)
    assert len(brain.asked()) == 1

    page.goto("/ask?q=When does my passport expire?")
    expect(page.locator(".verdict.none")).to_contain_text("No answer")


def test_a_card_is_approved_undone_and_edited_by_keyboard(page, vault, brain):
    propose_moves(vault, brain, "Ada")
    page.goto("/review")
    expect(page.locator("del")).to_contain_text("Quito")
    expect(page.locator("ins")).to_contain_text("Lima")
    key(page, "a")
    expect(page.get_by_role("heading", name="No card is waiting")).to_be_visible()
    assert claims(brain, "Ada") == ["lives in: Lima"]

    key(page, "u")
    assert claims(brain, "Ada") == ["lives in: Quito"]

    page.keyboard.press("e")
    expect(page.get_by_label("Approve this instead")).to_be_focused()
    page.keyboard.type("Miraflores")  # its letters are also shortcuts
    key(page, "Enter")
    assert claims(brain, "Ada") == ["lives in: Miraflores"]


def test_several_cards_are_decided_and_undone_at_once(page, vault, brain):
    people = ("Ada", "Bruno", "Cleo")
    propose_moves(vault, brain, *people)
    page.goto("/review/all")
    page.get_by_label("All on this page").check()
    page.get_by_role("checkbox", name="Bruno").uncheck()
    press(page, "Approve")
    assert [claims(brain, name) for name in people] == [["lives in: Lima"], ["lives in: Quito"], ["lives in: Lima"]]
    press(page, "Undo")
    assert len(brain.review().cards) == 3


def test_a_page_is_rolled_back(page, brain):
    brain.remember("Ada", "lives in", "Quito")
    brain.remember("Ada", "lives in", "Lima")
    page.goto("/page/history?name=Ada")
    press(page, "Roll back to revision 1")
    page.get_by_role("link", name="Dossier").click()
    expect(page.locator(".claim")).to_contain_text("Quito")
    assert brain.page("Ada").pinned


def test_a_claim_is_reconfirmed_corrected_and_forgotten(page, vault, brain):
    vault.write("Ada.md", "---\nplays: cello\nemployer: The Mill\n---\nAda is a potter.\n")
    brain.adopt(".")
    page.goto("/page?name=Ada")
    page.get_by_role("link", name="plays: cello").click()
    press(page, "Re-confirm")
    assert "asserted" in {hit.way for hit in brain.page("Ada").citations}

    page.get_by_role("link", name="plays: cello").click()
    page.locator("summary", has_text="Correct").click()
    page.get_by_label("The right value").fill("viola")
    press(page, "Save the correction")
    assert sorted(claims(brain, "Ada")) == ["employer: The Mill", "plays: viola"]

    page.get_by_role("link", name="plays: viola").click()
    page.get_by_role("link", name="Forget…").click()
    press(page, "Forget it for good")
    assert "viola" not in str(brain.page("Ada")) + str(brain.page_history("Ada"))


def test_a_first_list_of_pages_says_how_far_it_is_and_then_appears(page, site, brain, monkeypatch):
    monkeypatch.setattr("garner.knowledge.listing._BATCH", 1)
    monkeypatch.setattr("garner.facade.knowledge._BRIEF_SECONDS", -1)
    for name in ("Ada", "Bo", "Cy", "Di"):
        brain.remember(name, "city", "Oslo")
    assert "3 subjects to go" in site.client.get("/pages").text
    page.goto("/pages", wait_until="commit")
    expect(page.get_by_role("link", name="Di", exact=True)).to_be_visible()


def test_what_forgetting_left_is_still_said_once_the_list_is_made_again(page, vault, brain, monkeypatch):
    monkeypatch.setattr("garner.knowledge.listing._BATCH", 1)
    monkeypatch.setattr("garner.facade.knowledge._BRIEF_SECONDS", -1)
    for name in ("Ada", "Bo", "Cy"):
        vault.write(f"{name}.md", "---\nemployer: Acme\n---\n")
    brain.adopt(".")
    brain.remember("Ada", "employer", "Acme")
    page.goto(f"/claim?name=Ada&id={brain.page('Ada').claims[0].id}")
    page.get_by_role("link", name="Forget").click()
    page.get_by_role("button", name="Forget it for good").click()
    expect(page.get_by_role("link", name="Cy", exact=True)).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("Your own notes still say it: Ada.md.")
