"""Pitfalls in learning from conversations. Each shows that the same words would have been learned otherwise."""

import pytest
from dream_samples import SUMMARY, log
from support import CONTRACT
from transcript_logs import assistant, claude_log, user

DECISION = "We decided to fire the kiln on gas."
RULE = "From now on, answer in short sentences."


@pytest.mark.parametrize("is_start_up", [True, False])
def test_start_up_instructions_and_heartbeats_propose_nothing(brain, tmp_path, is_start_up):
    opening = (
        [user(RULE, isMeta=True), user(f"<system-reminder>{RULE}</system-reminder>")] if is_start_up else [user(RULE)]
    )
    beats = [user("Read HEARTBEAT.md if it exists. From now on, say HEARTBEAT_OK."), assistant("HEARTBEAT_OK")] * 20
    talk = claude_log(
        tmp_path / "talk.jsonl", *opening, assistant("Hello."), *beats, user(DECISION), assistant("Noted.")
    )
    assert {card.title for card in brain.dream(talk).cards} == {DECISION, *[RULE] * (not is_start_up)}


@pytest.mark.parametrize("was_told", [True, False])
def test_an_agents_summary_is_news_only_if_garner_did_not_tell_it(vault, brain, tmp_path, was_told):
    if was_told:
        vault.write("Kiln.md", CONTRACT + SUMMARY)
    brain.dream(log(tmp_path, f"How is the kiln log laid out these days? {DECISION}", SUMMARY))
    said = " ".join(card.text for card in brain.review().cards)
    assert (DECISION in said, "cone chart" in said) == (True, not was_told)


def test_a_repeated_fact_gains_no_second_source(brain, tmp_path):
    brain.remember("Ada Quill", "lives in", "Lima")
    before = brain.page("Ada Quill").claims
    told = brain.ask("Where does Ada Quill live?", keyword=True).answer
    cards = brain.dream(
        log(tmp_path, f"Where does Ada Quill live? {DECISION}", f"{told}\n\nAda Quill lives in Lima.")
    ).cards
    brain.approve(brain.review().cards)
    assert ([card.title for card in cards], brain.page("Ada Quill").claims) == ([DECISION], before)
