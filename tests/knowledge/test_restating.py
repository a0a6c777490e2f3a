"""Correcting and re-confirming one claim of a page."""

import pytest
from support import claims

from garner.errors import RefusedError, StaleError


def claim_of(brain, value):
    return next(claim for claim in brain.page("Ada").claims if claim.value == value)


@pytest.fixture(autouse=True)
def ada(vault, brain):
    vault.write("Ada.md", "---\nplays: [cello, chess]\n---\nAda is a potter.\n")
    brain.adopt(".")


def test_a_correction_ends_that_value_only_and_can_be_undone(brain):
    said = brain.correct("Ada", claim_of(brain, "cello").id, "viola")
    assert sorted(claims(brain, "Ada")) == ["plays: chess", "plays: viola"]
    brain.undo(said.id)
    assert sorted(claims(brain, "Ada")) == ["plays: cello", "plays: chess"]


def test_reconfirming_adds_evidence_and_keeps_the_claim(brain):
    before = claim_of(brain, "cello")
    brain.reconfirm("Ada", before.id)
    after = claim_of(brain, "cello")
    assert (after.id, after.since) == (before.id, before.since)
    assert {hit.way for hit in after.evidence} == {"adoption", "asserted"}


def test_a_private_claim_stays_private(brain, agent):
    brain.remember("Ada", "nickname", "Moth", private=True)
    brain.correct("Ada", claim_of(brain, "Moth").id, "Mouse")
    brain.reconfirm("Ada", claim_of(brain, "Mouse").id)
    assert sorted(claims(agent, "Ada")) == ["plays: cello", "plays: chess"]


def test_only_the_owner_restates_and_only_what_is_served(brain, agent):
    cello = claim_of(brain, "cello").id
    with pytest.raises(RefusedError):
        agent.correct("Ada", cello, "viola")
    brain.correct("Ada", cello, "viola")
    with pytest.raises(StaleError):
        brain.reconfirm("Ada", cello)
