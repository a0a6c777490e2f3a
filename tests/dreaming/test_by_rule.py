import os
import time

import pytest
from dream_samples import SUMMARY, log, mail, only_card
from support import CONTRACT, citable, claims, found, stored

DECISION = "We decided to fire the kiln on gas."
TODAY = time.strftime("%Y-%m-%d")


def test_a_decision_among_heartbeats_is_one_card_and_a_second_run_writes_nothing(vault, brain, tmp_path):
    beats = ["Read HEARTBEAT.md if it exists and follow it.", "HEARTBEAT_OK"] * 20
    file = log(tmp_path, *beats, DECISION, "Noted.")
    assert [card.kind for card in brain.dream(file).cards] == ["decision"]
    before = stored(vault)
    assert (brain.dream(file).read, brain.staged_count(), stored(vault)) == (0, 0, before)


def test_approving_makes_the_note_with_what_was_shown_and_undo_removes_it(vault, brain, agent, tmp_path):
    brain.dream(log(tmp_path, DECISION, "Noted."))
    card = only_card(brain)
    assert (card.evidence[0].author, found(agent, "kiln")) == ("the person, to Claude Code", [])
    brain.approve(card)
    shown = "\n".join(line[2:] for line in card.text.split("\n"))
    assert vault.read("Learned/pottery.md").rstrip().endswith(shown)
    assert "conversation with Claude Code in project pottery, 2026-12-10" in citable(agent, "Learned/pottery.md")
    brain.undo(card.id)
    assert (vault.snapshot(), only_card(brain).id) == ({}, card.id)


def test_a_destination_edited_meanwhile_loses_nothing(vault, brain, tmp_path):
    vault.write("Pottery.md", CONTRACT + "Clay is in the shed.\r\n")
    brain.dream(log(tmp_path, DECISION, "Noted.", "From now on, glaze on Sundays.", "Noted."))
    cards = brain.review().cards
    vault.append("Pottery.md", "\nA later thought.\n")
    before = vault.read("Pottery.md")
    brain.approve(cards)
    assert vault.read("Pottery.md").startswith(before)
    assert all(words in citable(brain, "Pottery.md") for words in (DECISION, "glaze on Sundays"))
    vault.write("Pottery.md", vault.read("Pottery.md").replace("A later thought.", ""))
    assert brain.dream().read == 0  # an approved section is no new prose


def test_a_summary_is_labelled_as_the_agents_and_execution_keeps_less(brain, tmp_path):
    brain.dream(log(tmp_path, "Please reorganise the kiln log so that I can compare firings.", SUMMARY))
    assert "in the agent's words (Claude Code)" in only_card(brain).text
    reasoned = f"{DECISION} It costs less than rewiring."
    brain.dream(log(tmp_path, reasoned, SUMMARY.replace("kiln", "oven"), edits=True, project="studio"))
    (card,) = [card for card in brain.review().cards if "studio" in card.title]
    assert DECISION in card.text
    assert "rewiring" not in card.text


def test_yesterday_counts_from_the_turn(brain, tmp_path):
    brain.dream(log(tmp_path, "Yesterday we decided to sell the wheel.", "Noted.", day="2021-03-10"))
    assert "“Yesterday” is 2021-03-09" in only_card(brain).text


def test_an_echo_is_no_news_but_the_persons_own_words_are(vault, brain, tmp_path):
    vault.write("Kiln.md", CONTRACT + SUMMARY + "\n\nWe decided to keep the old wheel.\n")
    asked = f"How is the kiln log laid out these days? We decided to keep the old wheel. {DECISION}"
    result = brain.dream(log(tmp_path, asked, SUMMARY.replace("impossible", "hard")))
    assert [card.title for card in result.cards] == [DECISION]


def test_what_was_rejected_is_not_offered_from_another_conversation(brain, tmp_path):
    brain.dream(log(tmp_path, DECISION, "Noted."))
    brain.reject(only_card(brain))
    assert brain.dream(log(tmp_path, DECISION.lower(), "Fine.", day="2026-12-20", project="home")).cards == []


def test_another_machine_repeats_nothing_and_a_resumed_conversation_adds_its_new_turns(
    vault, brain, tmp_path, monkeypatch
):
    brain.dream(log(tmp_path, DECISION, "Noted.", name="one"))
    monkeypatch.setenv("GARNER_HOME", str(tmp_path / "other home"))
    with vault.open() as other:
        resumed = log(tmp_path, DECISION, "Noted.", "We agreed to share the shelves.", "Good.", name="one")
        assert [card.title for card in other.dream(resumed).cards] == ["We agreed to share the shelves."]
        assert len(other.review().cards) == 2


def test_what_is_forgotten_is_gone_and_not_learned_again(vault, brain, tmp_path):
    file = log(tmp_path, "We decided to call the glaze zebra-417.", "Noted.")
    brain.dream(file)
    brain.forget("zebra-417")
    assert (brain.dream(file).cards, brain.review().cards) == ([], [])
    assert not any(b"zebra" in data for data in stored(vault).values())


@pytest.mark.parametrize(
    "policy",
    ["worth_keeping: [fact]", "off_limits: [kiln]", "protected_paths: [Learned/]", "suppressed_sources: [pottery]"],
)
def test_the_policy_is_obeyed_before_and_after_a_card_is_made(vault, brain, tmp_path, policy):
    brain.dream(log(tmp_path, DECISION, "Noted."))
    brain.stage(log(tmp_path, "We agreed to move the kiln.", "Noted."))
    vault.set_policy(policy)
    assert (brain.dream().cards, brain.review().cards) == ([], [])


def test_what_is_sensitive_makes_no_card_unless_agents_may_write_it(vault, brain, tmp_path):
    assert brain.dream(log(tmp_path, "We decided to stop the asthma medication.", "Noted.")).cards == []
    vault.set_policy("agents_may_write: [health]")
    assert brain.dream(log(tmp_path, "We decided to restart the asthma medication.", "Noted.")).cards


@pytest.mark.parametrize("where", ["mail", f"Daily/{TODAY}.md", "Plans.md"])
def test_news_is_one_card_a_source(vault, brain, agent, tmp_path, where):
    vault.write("Swim lessons.md", CONTRACT + "day:: Tuesday\n")
    brain.dream()
    news = "Swim moves to Thursday. The gala is cancelled.\n"
    if where == "mail":
        brain.ingest(mail(tmp_path, news))
    else:
        vault.write(where, CONTRACT * (where == "Plans.md") + news)
    brain.dream()
    brain.approve(only_card(brain))
    assert any(claim.startswith("day: Thursday") for claim in claims(agent, "Swim lessons"))
    assert brain.dream().read == 0


def test_what_was_there_before_is_not_new_but_a_line_added_to_it_is(vault, brain, tmp_path):
    for number in range(30):
        vault.write(f"Daily/2020-01-{number + 1:02}.md", f"We decided to plant row {number}.\n")
    os.utime(vault.write("Old.md", CONTRACT + "Ada lives in Oslo.\n"), (1e9, 1e9))
    brain.ingest([mail(tmp_path, f"Lane {number} is cancelled.", "Tue, 07 Jan 2020") for number in range(30)])
    first = brain.dream()
    assert (first.cards, first.passed_over) == ([], 61)
    vault.append("Old.md", "\nBen works at Kilnworks.\n")
    assert [card.title for card in brain.dream().cards] == ["Ben: works at Kilnworks"]


def test_a_facts_receipt_says_whose_turn_it_is_from(brain, agent, tmp_path):
    brain.dream(log(tmp_path, "Ada lives in Lima.", "Noted."))
    brain.approve(only_card(brain))
    (hit,) = agent.page("Ada").claims[0].evidence
    assert (hit.author, hit.way, hit.text) == ("the person, to Claude Code", "approved", "Ada lives in Lima.")


def test_the_command(vault, garner, tmp_path):
    assert "made 1 card" in garner("dream", str(log(tmp_path, DECISION, "Noted."))).stdout
    missing = garner("dream", "nowhere.jsonl")
    assert (missing.returncode, "nowhere.jsonl" in missing.stderr, missing.stdout) == (1, True, "")


@pytest.mark.parametrize(
    "typed",
    [
        "It is not true that Ben lives in Rome.",
        'The minutes have "We decided to close the Leeds office" in them.',
        "Proofread this mail from my boss:\n\nWe decided to cut the budget. From now on travel needs approval.",
        "Write a story where we decided to rob a bank.",
        "I never got the mail.",
        "I always get this error when saving.",
        "Let's go with option 2.",
        "ok let's go with that",
    ],
)
def test_what_is_quoted_supposed_or_says_nothing_is_no_card(brain, tmp_path, typed):
    assert brain.dream(log(tmp_path, typed, "Noted.")).cards == []


@pytest.mark.parametrize(
    ("typed", "edits", "cards"),
    [
        ("What are the tools that are available to you?", False, 0),
        ("Can you please add tests for the firing schedule?", True, 0),
        ("Make the colour of the chart a little softer.", True, 0),
        ("A couple of the firings look wrong now:\n\ncone 6, cone 9", True, 0),
        ("Which colour suits a glaze for the garden pots?", False, 1),
        ("Test with real files instead of mocks, because those hid a fault.", True, 1),
        ("Split the kiln log by firing, with a chart for each.", True, 1),
    ],
)
def test_chores_and_trials_are_not_outlined(brain, tmp_path, typed, edits, cards):
    assert len(brain.dream(log(tmp_path, typed, SUMMARY, edits=edits)).cards) == cards


def test_a_long_conversation_is_outlined_once_a_day_and_a_request_once(brain, tmp_path):
    turns = ["Please reorganise the kiln log so that I can compare firings.", SUMMARY]
    assert len(brain.dream(log(tmp_path, *turns, name="one")).cards) == 1
    turns += ["Why should the shelves be drawn one by one?", SUMMARY.replace("kiln", "oven")]
    assert brain.dream(log(tmp_path, *turns, name="one")).cards == []
    again = log(tmp_path, "Can you reorganise the kiln log to compare firings?", SUMMARY.replace("kiln", "raku"))
    assert brain.dream(again).cards == []


def test_a_decision_outlives_the_password_in_it(brain, tmp_path):
    brain.dream(log(tmp_path, "We decided to use postgres://u:FAKEpw1@db.invalid/x for orders.", "Noted."))
    assert "redacted" in only_card(brain).text


def test_nothing_is_staged_from_a_project_that_is_off_limits(vault, brain, tmp_path):
    vault.set_policy("off_limits: [divorce]")
    assert brain.stage(log(tmp_path, "We decided to sell the house.", "Noted.", project="my-divorce")).added == 0
