"""`status` names `garner tend` only for a note that tending has a card for."""

import shlex

import pytest
from support import CONTRACT, stored


@pytest.fixture
def adopted(vault, brain):
    vault.write("Glazing.md", "Celadon is green.\n")
    brain.adopt(["."])


@pytest.mark.parametrize("link", ["[[Nowhere at all]]", "[[Glazing#No such heading]]"])
def test_a_link_without_a_likely_target_is_left_to_lint(vault, brain, adopted, link):
    vault.write("Kiln.md", f"{CONTRACT}See {link}.\n")
    status = brain.status()
    assert (status.counts["findings"], status.next, brain.tend("Kiln.md").card) == (1, "garner lint", None)
    assert status.for_agents == status.line


def test_the_note_that_can_be_mended_is_named_until_its_card_is_rejected(vault, brain, adopted):
    vault.write("Worse.md", f"{CONTRACT}See [[Nowhere at all]] and [[Nor here]].\n")
    vault.write("My kiln.md", f"{CONTRACT}See [[Glazzing]].\n")
    status = brain.status()
    assert shlex.split(status.next) == ["garner", "tend", "My kiln.md"]
    assert "kiln" not in status.for_agents
    assert (brain.review().cards, [data for data in stored(vault).values() if b'"tending"' in data]) == ([], [])
    brain.reject(brain.tend("My kiln.md").card)
    assert brain.status().next == "garner lint"


def test_a_daily_log_is_never_named(vault, brain, adopted):
    vault.write("2026-01-05.md", f"{CONTRACT}See [[Glazzing]].\n")
    status = brain.status()
    assert (status.counts["findings"], status.next) == (1, "garner lint")
