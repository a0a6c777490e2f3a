"""Pitfalls in learning from conversations. Each shows that the same words would have been learned otherwise."""

import pytest
from dream_samples import SUMMARY, log, reply
from model_server import ModelServer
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


@pytest.mark.parametrize("was_told", [True, False])
def test_a_fact_that_a_model_finds_in_an_echo_gains_no_second_source(brain, tmp_path, was_told):
    brain.remember("Ada Quill", "lives in" if was_told else "was born in", "Lima" if was_told else "Oslo")
    before, echo = brain.page("Ada Quill").claims, "Ada Quill lives in Lima"
    fact = {"kind": "fact", "quote": echo, "subject": "Ada Quill", "predicate": "lives in", "value": "Lima"}
    with ModelServer(reply(fact, {"kind": "decision", "quote": DECISION})) as server:
        server.name_for(brain, "dream")
        brain.dream(log(tmp_path, f"Where does Ada Quill live? {DECISION}", f"{echo}."))
    cards = brain.approve(brain.review().cards).decided
    assert (len(cards), brain.page("Ada Quill").claims == before) == ((1, True) if was_told else (2, False))
