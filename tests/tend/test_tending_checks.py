"""Tending lines that have checks."""

import pytest
from support import citable

from garner.errors import GarnerError, RefusedError

CHECK = "<!-- check: key.txt exists -->"


@pytest.fixture(autouse=True)
def key(vault):
    vault.write("key.txt", "here")


def tend(brain, vault):
    card = brain.tend("Map").card
    brain.approve(card)
    assert brain.tend("Map").card is None
    return card, vault.read("Map.md")


def test_a_passing_check_takes_its_mark_off_and_no_other(vault, brain):
    before = f"The balance is 40 (needs confirmation). {CHECK}\n\nIt leaks (speculation).\n"
    vault.write("Map.md", before)
    brain.adopt(".")
    vault.append("Map.md", "\nA scribble.\n")
    card, after = tend(brain, vault)
    assert f"The balance is 40. {CHECK}\n\nIt leaks (speculation)." in after
    cited = citable(brain, "Map.md")
    assert "balance" in cited and "leaks" not in cited and "scribble" not in cited
    brain.undo(card.id)
    assert vault.read("Map.md") == before + "\nA scribble.\n"


def test_the_card_closes_when_the_check_stops_passing(vault, brain):
    vault.write("Map.md", f"A map.\n\nThe key is there (needs confirmation). {CHECK}\n")
    brain.adopt(".")
    card = brain.tend("Map").card
    vault.delete("key.txt")
    with pytest.raises(GarnerError):
        brain.approve(card)
    assert "(needs confirmation)" in tend(brain, vault)[1]


def test_a_mark_that_holds_more_than_the_diff_shows_stays(vault, brain):
    vault.write("Map.md", f"A map.\n\n- The key is there (speculation) {CHECK}\n  - and it fits\n")
    brain.adopt(".")
    tended = brain.tend("Map")
    assert tended.card is None and "garner confirm Map.md:3" in tended.notices[0]


def test_a_task_takes_its_check_along(vault, brain):
    vault.write("Map.md", f"- [ ] Order tiles 📅 2099-01-01\n- [ ] Copy the key 📅 2021-01-01\n{CHECK}\n")
    brain.adopt(".")
    assert f"## Dormant\n\n- [ ] Copy the key 📅 2021-01-01\n{CHECK}" in tend(brain, vault)[1]


def test_a_rewrite_cannot_part_a_line_from_its_check(vault, brain, agent):
    vault.write("Map.md", f"The key is in the hall. The hall is cold.\n{CHECK}\n")
    brain.adopt(".")
    with pytest.raises(RefusedError, match="checks"):
        agent.offer_rewrite("Map", [{"old": "hall. The", "new": "hall.\n\nThe"}])
    assert agent.offer_rewrite("Map", [{"old": "is cold", "new": "is still cold"}])


def test_a_log_that_says_now_outdates_an_undated_line(vault, brain):
    vault.write("Map.md", "Backup runs at 02:00.\n")
    vault.write("Daily/2021-12-01.md", "- Backup now runs at 03:00.\n")
    brain.adopt(".")
    assert "runs at 03:00 (was 02:00" in tend(brain, vault)[1]
