import html
import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from garner.learning.gaps import closing
from garner.llm import ledger
from garner.rules.constitution import Action
from garner.store.change import Change

SKILL = "---\nname: fire-kiln\ndescription: Fire the kiln.\n---\n\n1. Load the {}.\n"
MARKUP = "<script>alert(1)</script>"
PAGES = (
    "/upkeep", "/upkeep/checks", "/upkeep/confirm", "/upkeep/week", "/upkeep/muted", "/gaps", "/gaps?settled=1",
    "/gaps/feedback", "/skills", "/skills/notices", "/health", "/health/evals", "/health/release", "/spend",
    "/reports", "/log", "/log/asked",
)  # fmt: skip


def shown(response):
    assert response.status_code == 200, response.text
    return html.unescape(response.text)


def field(response, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', response.text)[1])


def test_a_gap_is_closed_in_the_browser(page, brain):
    brain.ask("Who keeps the spare key?", keyword=True)
    page.goto("/gaps")
    page.get_by_label("Your answer to: Who keeps the spare key?").fill("Mara next door keeps it.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("the gap is closed")
    expect(page.get_by_text("No gap is open")).to_be_visible()
    page.get_by_role("link", name="Settled").click()
    page.get_by_role("link", name="Ask it").click()
    expect(page.locator(".verdict.answered")).to_contain_text("Mara next door")


def test_each_page_shows_empty_and_full_and_peoples_text_stays_text(site, vault, brain):
    for address in PAGES:
        assert "<h1>" in shown(site.client.get(address))
    vault.write("Kiln.md", "The kiln is hot.\n")
    brain.adopt(".")
    vault.append("Kiln.md", "\nSee [[<script>gone]].\n")
    brain.record_gap(f"Who wrote {MARKUP}?", detail=MARKUP)
    brain.ask(f"Is the kiln hot? {MARKUP}", keyword=True)
    brain.feedback("unhelpful", MARKUP)
    brain.add_eval_case(f"What is {MARKUP}?", holds=MARKUP)
    brain.write_report(f"# {MARKUP}")
    brain.approve(brain.propose_skill(SKILL.format(MARKUP)).card)
    for address in (*PAGES, "/skills/one?name=fire-kiln", f"/gaps/one?id={brain.gaps().gaps[0].id}"):
        response = site.client.get(address)
        assert "<h1>" in shown(response) and "<script>" not in response.text and "style=" not in response.text


@pytest.mark.parametrize(
    ("address", "status"),
    [("/spend?since=soon", 400), ("/log?action=x", 400), ("/gaps/one?id=x", 404), ("/reports/document?id=x", 404)],
)
def test_a_bad_address_is_explained(site, address, status):
    assert site.client.get(address).status_code == status


def test_gaps_are_recorded_assigned_merged_and_dismissed(site, brain):
    for question in ("Where is the ladder?", "Who services the boiler?"):
        site.post("/gaps/record", text=question, kind="knowledge")
    first, second = (gap.id for gap in brain.gaps().gaps)
    assert "With Sam" in shown(site.post("/gaps/assign", id=first, owner="Sam", priority="high", back="/gaps"))
    site.post("/gaps/merge", id=second, into=first)
    [gap] = brain.gaps().gaps
    assert (gap.owner, gap.priority, gap.count) == ("Sam", "high", 2)
    dismissed = site.post("/gaps/dismiss", id=gap.id, back="/gaps")
    assert "No gap is open" in shown(dismissed)
    site.post("/undo", id=field(dismissed, "id"), back="/gaps")
    assert "is private" in shown(
        site.post("/gaps/answer", id=gap.id, answer="Ask Jo.", audience="private", back="/gaps")
    )


def test_a_large_vaults_pages_say_how_many_gaps_are_due(site, vault, brain, monkeypatch):
    things = ("ladder", "kiln", "wheel", "glaze", "apron")
    for thing in things:
        brain.record_gap(f"Where is the {thing}?")
    assert "rechecked" not in shown(site.client.get("/gaps"))  # a small vault is never hurried
    monkeypatch.setattr(closing, "_FEW_NOTES", 0)
    vault.write("Shed.md", "".join(f"The {thing} is in the shed.\n\n" for thing in things[:4]))
    brain.adopt(".")
    assert "now: 5 gaps." in shown(site.client.get("/gaps"))
    for address in ("/upkeep/week", "/health", "/health/release"):
        assert "now: 5 gaps." in shown(site.client.get(address))
    [last] = (gap.id for gap in brain.gaps(fresh=False).gaps if "apron" in gap.question)
    assert "the gap is closed" in shown(site.post("/gaps/answer", id=last, answer="On the hook.", back="/gaps"))
    assert "rechecked" not in shown(site.post("/gaps/recheck", back="/gaps"))
    assert [gap.status for gap in brain.gaps(fresh=False).gaps] == ["closed"] * 5
    vault.write("Shed.md", "Empty.\n")
    assert brain.gaps(quick=True).unchecked == 5
    assert sum(gap.is_waiting for gap in brain.gaps().gaps) == 4


def test_findings_are_muted_and_tended(site, vault, brain):
    vault.write("Kiln notes.md", "Hot.\n")
    vault.write("Pots.md", "Bowls.\n")
    brain.adopt(".")
    vault.append("Pots.md", "\nSee [[Kiln note]].\n")
    listed = site.client.get("/upkeep")
    assert "Kiln note" in shown(listed)
    assert "Nothing new to tidy" in shown(site.post("/upkeep/mute", what=field(listed, "what"), back="/upkeep"))
    site.post("/undo", id=field(site.client.get("/upkeep/muted"), "id"), back="/upkeep")
    before = vault.snapshot()
    assert site.post("/upkeep/tend", path="Pots.md", back="/upkeep").url.path == "/review"
    assert (vault.snapshot(), [card.kind for card in brain.review().cards]) == (before, ["tend"])


def test_checks_are_added_and_run_and_a_line_is_confirmed_only_as_it_was_shown(site, vault, brain, tmp_path):
    (script := tmp_path / "backup").touch()
    vault.write("Machine.md", "Backups run nightly. (needs confirmation)\n")
    brain.adopt(".")
    assert "Passed" in shown(site.post("/upkeep/checks/add", place="Machine.md:1", text=f"{script} exists"))
    line = field(site.client.get("/upkeep/confirm"), "line")
    vault.append("Machine.md", "\nMore.\n")
    assert site.post("/upkeep/confirm", line=line).status_code == 409
    site.post("/upkeep/confirm", line=field(site.client.get("/upkeep/confirm"), "line"), back="/upkeep/confirm")
    assert "needs confirmation" not in vault.read("Machine.md")
    script.unlink()
    assert "1 failing" in shown(site.post("/upkeep/checks"))
    assert "Failed" in shown(site.client.get("/upkeep/checks"))
    site.post("/upkeep/checks/add", place="Machine.md:1", text="`true` succeeds")
    brain.allow_check(next(one.id for one in brain.checks().checks if one.state == "not-allowed"))
    assert "Not allowed" in shown(site.post("/upkeep/checks/disallow", id="all"))


def test_the_week_suggests_until_told_not_to(site, vault, brain):
    vault.write("Inbox/Boiler.md", "Heatwise services the boiler.\n")
    brain.ask("Who services the boiler?", keyword=True)
    week = site.client.get("/upkeep/week")
    assert "If vetted" in shown(week)
    assert "If vetted" not in shown(site.post("/upkeep/acknowledge", id=field(week, "id"), back="/upkeep/week"))
    assert "Nothing new" in shown(site.post("/upkeep/digest", again="1", back="/upkeep/week"))
    assert site.post("/upkeep/digest", day="soon").status_code == 400


def test_a_skill_goes_through_its_life(site, brain, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    for load in ("bowls", "mugs"):
        brain.approve(site.post("/skills/propose", text=SKILL.format(load)).url.params["card"])
    first = field(site.client.get("/skills/one?name=fire-kiln"), "revision")
    assert "<ins>" in shown(site.client.get(f"/skills/diff?name=fire-kiln&old={first}"))
    site.post("/skills/restore", name="fire-kiln", revision=first, back="/skills")
    site.post("/skills/install", host="claude-code")
    installed = tmp_path / "claude/skills/fire-kiln/SKILL.md"
    assert "bowls" in installed.read_text()
    site.post("/skills/install", host="claude-code", remove="1")
    assert not installed.exists()
    site.post("/skills/keep", name="fire-kiln", back="/skills")
    assert brain.log(limit=1)[0].description == "kept the skill fire-kiln"
    assert "Bring it back" in shown(site.post("/skills/delete", name="fire-kiln", back="/skills/one?name=fire-kiln"))
    site.post("/skills/acknowledge", back="/skills")
    assert (brain.skills(), brain.skill_overview().notices) == ([], [])


def test_evals_are_set_up_and_run_and_a_release_is_decided(site, vault, brain):
    vault.write("Boiler.md", "Heatwise services the boiler.\n")
    brain.adopt(".")
    site.post("/health/evals/add", text="Who services the boiler?", holds="Heatwise\n", back="/health/evals")
    too_few = shown(site.post("/health/evals", keyword="1"))
    assert "too small to tell" in too_few and "Not measured" in too_few and "missed" not in too_few.lower()
    assert site.post("/health/evals/bar", percent="most", cases="1").status_code == 400
    site.post("/health/evals/bar", percent="90", cases="1", back="/health/evals")
    assert "This run met the bar" in shown(site.post("/health/evals", keyword="1"))
    assert site.post("/health/release", decision="promote", recommended="roll-back").status_code == 409
    seen = field(site.client.get("/health/release"), "recommended")
    decided = site.post("/health/release", decision="hold", text="Too soon", recommended=seen, back="/health/release")
    assert "chose hold" in shown(decided)
    assert "No cases yet" in shown(site.post("/health/evals/remove", id=brain.eval_cases()[0].id, back="/health/evals"))


def test_spend_is_charted_and_budgets_are_set(site, brain):
    brain.policy()
    space, change = brain._spaces[0], Change(brain.actor, Action.SPEND)
    usage = ledger.ObservedUsage("m1", datetime.now(UTC).isoformat(), "codex", "gpt-4o-mini", "c1", 1_000_000)
    ledger.record_observed(change, space.db, [usage])
    space.commit(change)
    page = shown(site.post("/spend/budgets", daily="2.5", monthly="", back="/spend"))
    assert "0% of $2.50" in page and "0% of $10.00" in page and ": $0.15</title>" in page
    for bad in ("lots", "-1", "nan", "inf"):
        assert site.post("/spend/budgets", daily=bad).status_code == 400


def test_a_report_is_made_sealed_and_deleted_but_never_from_a_file(site, vault, brain):
    assert site.post("/reports/make", subject=str(vault.write("Diary.md", "Private."))).status_code == 400
    site.post("/reports/make", subject="spend")
    site.post("/reports/write", text=f"# Glazes\n\n{MARKUP}")
    written, _ = brain.reports()
    viewed = site.client.get(f"/reports/document?id={written.id}")
    assert "<script>" not in viewed.text and viewed.headers["content-security-policy"].startswith("sandbox")
    saved = site.client.get(f"/reports/document?id={written.id}&save=pdf")
    assert saved.content.startswith(b"%PDF") and saved.headers["content-disposition"].startswith("attachment")
    site.post("/reports/delete", id=written.id, back="/reports")
    assert [report.subject for report in brain.reports()] == ["spend"]


def test_the_log_is_filtered_paged_and_undoes(site, vault, brain):
    for number in range(51):
        brain.capture(f"Thought {number}")
    assert "Older" in shown(site.client.get("/log?action=capture"))
    assert shown(site.client.get("/log?action=capture&start=50")).count('class="entry') == 1
    assert "/undo" not in shown(site.client.get("/log?action=init"))
    vault.write("Kiln.md", "Hot.\n")
    brain.adopt("Kiln.md")
    site.post("/undo", id=field(site.client.get("/log?action=adopt"), "id"), back="/log")
    assert "Undone" in shown(site.client.get("/log?action=adopt"))
