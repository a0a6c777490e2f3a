from datetime import date, timedelta

import pytest
from support import CONTRACT, found

from garner.upkeep.lint.contradictions import between

TABLE = "\n\n| Service | Port | State | Backup |\n|---|---|---|---|\n| Grafana | 3000 | running | 02:00 |\n"
TABLE += "| Gitea | 3300 | stopped | 03:00 |\n"
ESSAY = "Wedge the clay twice, centre it slowly, keep the sponge damp, and pull the wall up in three even passes.\n"


def later(days):
    return date.today() + timedelta(days)


def test_links_that_lead_somewhere_are_left_alone(linted):
    text = (
        "[[Kiln]] [[oven]] [[Kiln#Firing: log]] [[Kiln#^cone]] ![[shelf.png|90]] [x](Craft/Kiln.md#firing-log) "
        "[[2031-04-05]] `[[Ghost]]` [folder](Craft) [out](../elsewhere.md) [[#Top part]]\n\n# Top part\n"
    )
    kiln = "\ufeff---\r\naliases: [oven]\r\ngenre: '[[Pottery]]'\r\n---\r\n## Firing: log\r\nCone six. ^cone\r\n"
    notes = {"a.md": text, "Craft/Kiln.md": kiln, "img/shelf.png": b"\x89", "Templates/t.md": "[[Ghost]]"}
    assert linted("dead-link", notes) == []


def test_dead_links_name_their_likely_target(linted):
    text = "[[Glaze recipies]]\n[[Glaze recipes#Blue]]\n[[Glaze recipes#^x]]\n![[gone.png]]\n[[Q4 plan]]\n"
    findings = linted("dead-link", {"a.md": text, "Glaze recipes.md": "", "Q3 plan.md": ""})
    assert [(one.line, one.fix) for one in findings] == [(1, "Glaze recipes.md"), *((n, None) for n in (2, 3, 4, 5))]


def test_a_name_with_another_word_is_no_likely_target(linted):
    notes = {"a.md": "[[Writing a long and careful report]]", "Writing a long and careful letter.md": ""}
    assert [one.fix for one in linted("dead-link", notes)] == [None]


def test_a_logseq_link_needs_no_file(linted):
    notes = {"pages/a.md": "- [[Ghost]]\n- ![x](../assets/x.png)\n", "journals/2026_01_01.md": "- hi"}
    assert [one.line for one in linted("dead-link", notes)] == [2]


def test_an_ambiguous_link(linted):
    notes = {"a.md": "[[Plan]]\n[[x/Plan]]\n", "x/Plan.md": "", "y/Plan.md": "", "x/b.md": "[[Plan]]"}
    assert [(one.path, one.line) for one in linted("ambiguous-link", notes)] == [("a.md", 1)]


@pytest.mark.parametrize(
    ("rule", "text", "days", "lines"),
    [
        ("bad-frontmatter", "---\nok: 1\ntitle: Plan: two\n---\nBody\n", 0, [3]),
        ("incomplete-contract", "---\ntype: decision\nsummary: So.\n---\n", 0, [2]),
        ("stale-task", "- [ ] call Ada\n  - [ ] find her number\n- [x] done\n- [ ]\n> - [ ] quoted\n", 45, [1]),
        ("stale-task", "- [ ] call Ada\n", 44, []),
        ("stale-task", "- TODO: call Ada\n- TODO:\n- `TODO: x` marks one\n- Todo: a label\n", 45, [1]),
        ("undated-fact", "The team has 12 people.\n\nA team has 11 people.\n\nThe bus has 40 seats.\n", 0, [1]),
        ("stale-task", "- [ ] pay 📅 2021-03-01\n- [ ] renew 📅 2099-01-01\n## Dormant\n- [ ] idle\n", 91, [1]),
        ("stale-mark", "It leaks (speculation)\n\n- Tiles (needs confirmation)\n  - child\n", 30, [1, 3]),
        ("stale-mark", "It leaks (speculation)\n", 29, []),
        ("stale-mark", "Mark guesses with (speculation).\n\n`(speculation)`\n\n> So (speculation)\n", 99, []),
        ("stale-mark", '(needs confirmation) means unchecked.\n\nWe say "(speculation)" there.\n', 99, []),
        ("undated-fact", "We currently have 13 open deals.\n\nThe balance is now $4,200.\n", 0, [1, 3]),
        ("undated-fact", "We have 13 deals (as of 2026-01).\n\nNow 9 tickets: https://x.invalid\n\nPi is 3.", 0, []),
        ("undated-fact", "## 2026-01-05\nWe currently have 13 open deals.\n", 0, []),
        ("expired-stamp", "Rent: 900 (as of 2021-01)\n\nAway (until 2021-02-03)\n\nLed (until 2099-01-01)", 0, [1, 3]),
        ("expired-stamp", "A (as of March 2021)\n\nB (as of 2021)\n\nC (until March 3, 2021)", 0, [1, 3, 5]),
        ("stale-task", "- Some examples:\n  - TODO buy milk\n- Errands:\n  - TODO buy eggs\n", 45, [4]),
        ("stale-task", "- [ ] a sample task\n- [ ] Task 2\n- [ ] A task for Ada: sign\n- [ ] Test it\n", 45, [3, 4]),
        ("stale-task", "".join(f"- [{mark}] kind {n}\n" for n, mark in enumerate(" x/!?*")), 45, []),
        ("stale-task", "# Demo day\n- [ ] book\n## Blood samples\n- [ ] post\n## Examples\n- [ ] eat\n", 45, [2, 4]),
        ("untended", "---\ntended: 2021-01-01\n---\nText\n", 0, [2]),
    ],
)
def test_rules_of_one_note(linted, rule, text, days, lines):
    assert [one.line for one in linted(rule, {"a.md": text}, today=later(days))] == lines


def test_routine_and_archived_tasks_are_not_stale(linted):
    notes = {"Templates/Day.md": "- [ ] stretch", "Archive/b.md": "- [ ] sell", "a.md": "- [ ] stretch\n- [ ] call Ada"}
    assert [(one.path, one.line) for one in linted("stale-task", notes, today=later(45))] == [("a.md", 2)]


def test_a_backlog_is_one_finding_that_can_be_listed_muted_and_tended(vault, brain, linted):
    notes = {"a.md": "".join(f"- [ ] call guest {n} 📅 2021-03-01\n" for n in range(8))}
    assert len(linted("stale-task", notes)) == 8
    brain.adopt(".")
    (backlog,) = brain.lint().findings
    assert backlog.message.startswith("8 tasks")
    assert "Moves 8 tasks" in brain.tend("a").card.why
    vault.append("a.md", "".join(f"- [ ] seat guest {n} 📅 2021-03-01\n" for n in range(6)))
    assert brain.status().counts["findings"] == 1
    brain.mute(backlog.id[:8])
    assert not brain.lint().findings


def test_thresholds_are_the_policys(vault, linted):
    assert not linted("stale-task", {"a.md": "- [ ] call Ada\n"}, today=later(5))
    vault.set_policy("stale_task_days: 5")
    assert linted("stale-task", {}, today=later(5))


def test_only_a_cited_note_turns_untended(brain, linted):
    assert not linted("untended", {"a.md": CONTRACT + "Kilns.", "b.md": CONTRACT + "Wheels."}, today=later(91))
    assert found(brain, "kilns") == ["a.md"]
    assert [one.path for one in linted("untended", {}, today=later(91))] == ["a.md"]


def test_copies_and_orphans(linted):
    copy = "a.sync-conflict-20260101-101010-ABCDEFG.md"
    notes = {"a.md": ESSAY, copy: ESSAY + "[[Ghost]]", "Throwing.md": ESSAY + "\nSee [[a]].\n"}
    assert [one.path for one in linted("sync-conflict", notes)] == [copy]
    assert [(one.path, one.other.path) for one in linted("duplicate", {})] == [("Throwing.md", "a.md")]
    assert [one.path for one in linted("orphan", {})] == ["Throwing.md"]


def test_an_approved_section_that_was_edited(vault, brain, linted):
    assert not linted("edited-section", {"a.md": CONTRACT + "\n## 2026-01-05 — Codex\nThe fan is loud.\n"})
    brain.approve([card.id for card in brain.review().cards])
    assert not linted("edited-section", {})
    assert linted("edited-section", {"a.md": vault.read("a.md").replace("loud", "quiet")})


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Grafana listens on port 3001." + TABLE, ("3001", "3000")),
        ("Gitea is running." + TABLE, ("running", "stopped")),
        ("The Gitea backup runs at 4am." + TABLE, ("4am", "03:00")),
        ("This machine runs three services." + TABLE, ("three", "2")),
        ("There are three rules:\n\n- Wedge\n- Centre\n", ("three", "2")),
        ("The rent is $1,200.\n\nThe rent is now $1350.\n", ("$1,200", "$1350")),
        ("The lease ends on 2031-03-31.\nThe lease ends on 30 April 2031.\n", ("2031-03-31", "30 April 2031")),
        ("The crew is Ada, Bo and Cy.\n\nThe crew is Ada and Bo.\n", ("Ada, Bo and Cy", "Ada and Bo")),
        ("- Rent: 900 (as of 2026-01-01)\n- Rent: 950 (as of 2026-06-01)\n", ("900", "950")),
    ],
)
def test_contradictions_within_a_note(linted, text, values):
    assert [(one.value, one.other.value) for one in linted("contradiction", {"a.md": text})] == [values]


@pytest.mark.parametrize(
    "text",
    [
        "Grafana listens on port 3000. Gitea is disabled. Grafana has 12 dashboards." + TABLE,
        "Grafana was on port 80. Two services are public." + TABLE,
        "The rent is 1,200.\n\nThe rent is 1200 (was 900 until 2026-01-01).\n",
        "## Small\nThe limit is 5.\n## Large\nThe limit is 9.\n",
        "Room 1 has 4 desks.\n\nRoom 2 has 6 desks.\n\nPlan A costs $5.\n\nPlan B costs $9.\n",
        "## 2026-01-01\nThe rent is 900.\n## 2026-06-01\nThe rent is 950.\n",
        "- Ada\n  - Age: 30\n- Bo\n  - Age: 40\n",
    ],
)
def test_lines_that_only_look_alike(linted, text):
    assert linted("contradiction", {"a.md": text}) == []


def test_contradictions_between_notes_come_and_go(vault, linted):
    notes = {
        "Home.md": "The boiler warranty lasts 5 years (as of 2025-01-01).\n\nRating: 7\n\nThe budget is 500.\n",
        "Bills.md": "The boiler warranty lasts 7 years (as of 2026-01-01).\n\nRating: 8\n\nThe budget is 90.\n",
    }
    assert [(one.path, one.other.path, one.fix) for one in linted("contradiction", notes)] == [
        ("Home.md", "Bills.md", "7 years")
    ]
    vault.delete("Bills.md")
    assert linted("contradiction", {}) == []


@pytest.mark.parametrize(
    ("record", "fixes"),
    [
        ("Moved Grafana from port 3000 to 3005 because of a clash.", ["3005"]),
        ("- Changed the Gitea backup to 05:00", ["05:00"]),
        ("Disabled Grafana today.", ["Disabled"]),
        ("Should move Grafana to port 3005.\n\nGrafana has 12 dashboards.", []),
    ],
)
def test_a_log_outdates_a_note_only_on_request(brain, linted, record, fixes):
    assert not linted("contradiction", {"Map.md": CONTRACT + TABLE, f"Daily/{later(1)}.md": record})
    assert [one.fix for one in between(brain._spaces[0], "Map.md", logs=True)] == fixes
    assert between(brain._spaces[0], "Map.md") == []


def test_a_todo_with_a_colon_can_be_tended(vault, brain):
    vault.write("a.md", "Plans.\n\n- TODO: call Ada 📅 2021-03-01\n")
    brain.adopt(".")
    brain.approve(brain.tend("a").card)
    assert "- TODO: call Ada" in vault.read("a.md").partition("Dormant")[2]
