"""The mechanical pass: each step, and what every pass promises."""

import pytest
import time_machine
from support import CONTRACT, at_a_terminal, citable

from garner.errors import InputError, NotFoundError, RefusedError

HOUSE = """\
# House

We will repaint the porch on 2026-02-10. See [[Boilr]].

## Kitchen

- [ ] Fix the tap ➕ 2026-01-05 ^tap
  - washer is 12 mm
- [x] Buy a kettle ✅ 2026-01-06
- [ ] Order tiles 📅 2027-09-01
"""
TENDED = """\
---
tended: 2026-06-01
---
# House

We were due to repaint the porch on 2026-02-10. See [[Boiler]].

## Kitchen

- [ ] Order tiles 📅 2027-09-01

## Done

- From Kitchen
  - [x] Buy a kettle ✅ 2026-01-06

## Dormant

- From Kitchen
  - [ ] Fix the tap ➕ 2026-01-05 ^tap
    - washer is 12 mm
"""


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel("2026-06-01 12:00") as traveller:
        yield traveller


def tend(brain, vault, path):
    """Approves a pass, and checks that a second has nothing to do."""
    brain.approve(brain.tend(path).card)
    assert brain.tend(path).card is None
    return vault.read(path)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip])
def test_a_pass_is_exact_and_can_be_undone(vault, brain, clock, saved):
    vault.write("House.md", saved(HOUSE))
    vault.write("Boiler.md", "It is in the cellar.")
    brain.adopt(".")
    before = vault.snapshot()
    card = brain.tend("House").card
    assert vault.snapshot() == before and "+ ## Dormant" in card.text
    assert [(one.id, one.text) for one in brain.review().cards] == [(card.id, card.text)]
    assert tend(brain, vault, "House.md") == saved(TENDED)
    assert brain.search("washer", keyword=True).hits[0].edits_waiting == 0
    clock.move_to("2026-06-20")
    assert brain.tend("House").card is None
    brain.undo(card.id)
    assert vault.read("House.md") == saved(HOUSE)
    assert "We will repaint" in citable(brain, "House.md")


def test_only_the_stamp_is_added_to_frontmatter_and_it_is_renewed_once_aged(vault, brain, clock):
    head = '\ufeff---\r\ndue: 2031-04-05 # firm\r\nwho: "[[Ada]]"\r\n'
    vault.write("Plan.md", head + "---\r\n$& \\1 C:\\Users")
    assert tend(brain, vault, "Plan.md") == head + "tended: 2026-06-01\r\n---\r\n$& \\1 C:\\Users"
    assert not brain.why("Plan.md").vetted
    clock.move_to("2026-09-15 12:00")
    assert "tended: 2026-09-15\r\n---" in tend(brain, vault, "Plan.md")


def test_an_edit_made_while_the_card_waits_survives(vault, brain):
    vault.write("House.md", HOUSE)
    card = brain.tend("House").card
    vault.append("House.md", "New line.\n")
    with pytest.raises(NotFoundError, match="changed"):
        brain.approve(card)
    assert vault.read("House.md") == HOUSE + "New line.\n"


def test_a_rejection_is_remembered_on_another_day(vault, brain, clock):
    vault.write("Trip.md", CONTRACT + "Ada will fly on 2026-03-01.\n")
    brain.reject(brain.tend("Trip").card)
    clock.move_to("2026-06-03")
    again = brain.tend("Trip")
    assert again.card is None and "rejected" in again.notices[0]


def test_what_waited_still_waits_and_what_was_hidden_still_is(vault, brain):
    vault.write("Trip.md", "Ada will fly on 2026-03-01.\n\n## Tasks\n\n- [ ] pack\n- [x] book\n")
    brain.adopt(".")
    vault.append("Trip.md", "- [x] canary one\n\nThe canary will sing on 2026-03-02.\n\n")
    vault.append("Trip.md", "## Guesses (speculation)\n\n- [ ] open\n- [x] canary two\n\n%%\n- [x] canary three\n%%\n")
    signed = "\n# 2026-01-04 — Claude\n\nI will check on 2026-01-09.\n\n- [x] canary four\n- [ ] more\n"
    vault.append("Trip.md", signed)
    text = tend(brain, vault, "Trip.md")
    assert text.endswith(signed) and "canary was due to sing" in text and "  - [x] canary one" in text
    cited = citable(brain, "Trip.md")
    assert "Ada was due to fly" in cited and "book" in cited and "canary" not in cited


def test_repeated_tasks_move_in_one_pass_and_a_volatile_fact_is_dated(vault, brain):
    task = "- [ ] Call back 📅 2026-01-05\n"
    vault.write("Calls.md", CONTRACT + f"We currently have 12 open tickets.\n\n## Ada\n\n{task}\n## Sam\n\n{task}")
    text = tend(brain, vault, "Calls.md")
    assert text.endswith(f"## Dormant\n\n- From Ada\n  {task}- From Sam\n  {task}") and "tickets (as of " in text


def test_a_table_and_the_sentence_beside_it_follow_the_log(vault, brain):
    table = "| Service | Port |\n|---|---|\n| Grafana | 3000 |\n"
    vault.write("Machine.md", CONTRACT + f"Grafana listens on port 3001.\n\n{table}")
    vault.write("Daily/2026-03-04.md", "- Moved Grafana from port 3000 to 3001.\n")
    text = tend(brain, vault, "Machine.md")
    assert "| Grafana | 3001 (was 3000 until 2026-03-04, per [[2026-03-04]], an unvetted record) |" in text
    assert "needs confirmation" not in text


def test_a_last_line_without_an_end_can_move(vault, brain):
    vault.write("Calls.md", "Soon.\n\n- [ ] Call back 📅 2026-01-05")
    assert tend(brain, vault, "Calls.md").endswith("---\nSoon.\n\n## Dormant\n\n- [ ] Call back 📅 2026-01-05")


def test_a_logseq_page_stays_an_outline(vault, brain):
    vault.write("journals/2026_01_02.md", "- quiet")
    vault.write("pages/Shed.md", "alias:: Hut\n\n- Roof\n\t- DONE felt\n\t  id:: 7\n\t\t- two rolls\n\t- TODO gutter")
    assert tend(brain, vault, "pages/Shed.md") == (
        "alias:: Hut\ntended:: 2026-06-01\n\n- Roof\n\t- TODO gutter\n"
        "- ## Done\n\t- From Roof\n\t\t- DONE felt\n\t\t  id:: 7\n\t\t\t- two rolls"
    )


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("The review is scheduled for May 3, 2026.", "The review was scheduled for May 3, 2026."),
        ("I plan to move in March 2026.", "I planned to move in March 2026."),
        ("The tiles will arrive by 2026-04-01.", "The tiles were due to arrive by 2026-04-01."),
        ("Ada will fly on 2026-07-01.", None),
        ("From 2026-01-01 the rent will rise, due on 2026-01-05.", None),
        ('She wrote "I will go on 2026-01-01".', None),
        ("> We will go on 2026-01-01.", None),
        ("Marek seems tired.", "Marek seemed tired (an impression, as of "),
        ("Marek seems tired, because he said so.", None),
        ("It seems hard.", None),
    ],
)
def test_plans_and_guesses(vault, brain, line, wanted):
    vault.write("Note.md", CONTRACT + line + "\n")
    assert (wanted or line) in tend(brain, vault, "Note.md")


def test_a_later_log_outdates_a_line_and_is_cited(vault, brain, agent):
    vault.write("Machine.md", CONTRACT + "The backup server listens on port 8080 (as of 2026-01-10).\n")
    log = vault.write("Daily/2026-03-04.md", "The backup server listens on port 9090.\n")
    card = brain.tend("Machine").card
    assert [(hit.path, hit.vetted) for hit in card.evidence] == [("Daily/2026-03-04.md", False)]
    text = tend(brain, vault, "Machine.md")
    assert (
        "port 9090" in text
        and "(was 8080 from 2026-01-10 until 2026-03-04, per [[2026-03-04]], an unvetted record)" in text
    )
    assert "as of" not in text and "9090" in citable(agent, "Machine.md")
    assert log.read_text() == "The backup server listens on port 9090.\n"


def test_nothing_private_enters_a_shared_note(vault, brain):
    vault.write("Machine.md", CONTRACT + "The backup server listens on port 8080 (as of 2026-01-10). [[Canari]]\n")
    vault.write("Private/Daily/2026-03-04.md", "The backup server listens on port 9090.\n")
    vault.write("Private/Canary.md", "Mine.")
    vault.append("Machine.md", "\nAda will fly on 2026-03-01.\n")  # so that there is a card
    text = tend(brain, vault, "Machine.md")
    assert "9090" not in text and "Canary" not in text and "2026-03-04" not in text


def test_what_cannot_be_decided_is_marked(vault, brain):
    for name, port in (("One", 8080), ("Two", 9090)):
        vault.write(f"{name}.md", CONTRACT + f"The backup server listens on port {port}.\n")
    assert "port 8080 (needs confirmation)." in tend(brain, vault, "One.md")


def test_a_task_ticked_in_a_log_keeps_its_fields_last(vault, brain):
    vault.write("Car.md", CONTRACT + "- [ ] Renew the permit ➕ 2026-05-01 ^p\n")
    vault.write("Daily/2026-05-20.md", "- [x] Renew the permit ➕ 2026-05-01\n")
    done = "- [x] Renew the permit (done per [[2026-05-20]], an unvetted record) ➕ 2026-05-01 ^p\n"
    assert done in tend(brain, vault, "Car.md")


@pytest.mark.parametrize("path", ["Daily/Monday.md", "2026-01-02.md", "Templates/Meeting.md"])
def test_logs_and_templates_are_refused(vault, brain, agent, path):
    vault.write(path, "- [x] a\n- [ ] b\n")
    with pytest.raises(InputError):
        brain.tend(path)
    with pytest.raises(RefusedError):
        agent.tend(path)


def test_the_command_prints_a_card_or_asks(vault, garner):
    text = CONTRACT + "Ada will fly on 2020-03-01.\n"
    vault.write("Trip.md", text)
    assert garner("tend", "Trip", json=True)["card"]["kind"] == "tend"
    assert vault.read("Trip.md") == text
    assert "Approved" in at_a_terminal(vault, ["tend", "Trip"], [("[a]pprove", "a")])
    assert "was due to fly" in vault.read("Trip.md")


def test_a_dead_link_with_no_likely_target_opens_no_card(vault, brain):
    vault.write("Trip.md", CONTRACT + "See [[Zeppelin timetable]].\n")
    tended = brain.tend("Trip")
    (finding,) = brain.lint(rules=["dead-link"]).findings
    assert tended.card is None and f"--mute {finding.id[:8]}" in tended.notices[0]
    brain.mute(finding.id[:8])
    assert brain.tend("Trip").steps == ["Stamps the note as tended."]
