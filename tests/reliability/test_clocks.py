"""A clock that jumps shows in dates, and decides nothing."""

import os
import time

import pytest
import time_machine
from support import CONTRACT, claims, found

SKILL = "---\nname: firing\ndescription: How to fire the kiln.\n---\n\n{}\n"


@pytest.fixture(params=[-3600, -3 * 86_400, -400 * 86_400, 400 * 86_400], ids=lambda seconds: f"{seconds:+}s")
def in_turn(request):
    """Runs each act with the clock moved again, and then sets it right."""

    def run(*acts):
        for number, act in enumerate(acts, 1):
            with time_machine.travel(time.time() + number * request.param):
                act()

    return run


def test_the_later_act_on_a_note_holds(vault, brain, in_turn):
    vault.write("A.md", "A kiln.")
    vault.write("B.md", "Another kiln.")
    in_turn(
        lambda: (brain.adopt("A.md"), brain.demote("B.md")),
        lambda: (brain.demote("A.md"), brain.adopt("B.md")),
    )
    assert found(brain, "kiln") == ["B.md"]


def test_the_later_assertion_holds(brain, in_turn):
    in_turn(*(lambda city=city: brain.remember("Ada", "lives in", city) for city in ("Oslo", "Lima", "Pune")))
    assert claims(brain, "Ada") == ["lives in: Pune"]


def test_an_assertion_from_a_fast_clock_holds_at_once_and_can_be_replaced(brain):
    with time_machine.travel(time.time() + 400 * 86_400):
        brain.remember("Ada", "lives in", "Oslo")
    assert claims(brain, "Ada") == ["lives in: Oslo"]
    brain.remember("Ada", "lives in", "Lima")
    assert claims(brain, "Ada") == claims(brain, "Ada", as_of="8000-01-01") == ["lives in: Lima"]
    assert "dated in the future" in str(brain.doctor())


def test_the_later_revision_of_a_skill_is_served(brain, in_turn):
    def approve(text):
        brain.approve(brain.propose_skill(SKILL.format(text)).card)

    in_turn(*(lambda text=text: approve(text) for text in ("Vent first.", "Vent last.", "Never vent.")))
    assert "Never vent." in str(brain.skill("firing"))


@pytest.mark.parametrize("modified", [0, 86_400, 4_000_000_000])
def test_an_edit_is_seen_whatever_the_files_own_time(vault, brain, modified):
    for text, cited in ((CONTRACT, ["A.md"]), (CONTRACT.replace("permanent", "fleeting "), [])):
        os.utime(vault.write("A.md", text + "kiln"), (modified, modified))
        time.sleep(0.03)  # until it has settled
        assert found(brain, "kiln") == cited


def test_the_later_word_on_a_gap_holds(brain, in_turn):
    brain.record_gap("When does the lease end?")
    (gap,) = brain.gaps().gaps
    in_turn(*(lambda owner=owner: brain.assign_gap(gap.id, owner) for owner in ("Ada", "Bo", "Cy")))
    assert [gap.owner for gap in brain.gaps().gaps] == ["Cy"]
