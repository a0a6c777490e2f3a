import json
import time

import pytest
from dream_samples import log, only_card, reply
from model_server import Fails, ModelServer
from support import CONTRACT, stored

from garner import Actor, Brain, Role
from garner.errors import RefusedError, StaleError
from garner.intake.dream.finding import Fault
from garner.mcp import curator

SAID = "Gas is the way for the kiln, and Ada moved to Lima yesterday."
ANSWER = "You decided to buy a second kiln."
DECISION = {"kind": "decision", "quote": "Gas is the way for the kiln", "text": "Chose gas for the kiln."}
FACT = {
    "kind": "fact",
    "quote": "Ada moved to Lima yesterday",
    "subject": "Ada",
    "predicate": "lives in",
    "value": "Lima",
}


@pytest.fixture
def talk(tmp_path):
    return log(tmp_path, SAID, ANSWER, day="2021-03-10")


@pytest.fixture
def curating(vault):
    with Brain.open(vault.path, actor=Actor("agent", Role.CURATOR, name="Scout")) as opened:
        yield opened


def test_finding_nothing_costs_one_call_in_all(vault, brain, talk):
    with ModelServer(reply()) as server:
        server.name_for(brain, "dream")
        brain.dream(talk)
        before = stored(vault)
        brain.dream(talk), brain.dream(talk)
    assert (len(server.prompts), stored(vault)) == (1, before)


def test_only_what_the_evidence_bears_out_is_kept(brain, talk):
    wrong = [
        DECISION | {"quote": "Wood is the way for the kiln"},
        DECISION | {"text": "Chose gas, as Boris advised."},
        DECISION | {"text": "Chose gas for 3 kilns."},
        FACT | {"value": "oslo"},
        FACT | {"subject": "Boris"},
        FACT | {"since": "2021-03-10"},
        "a sentence",
    ]
    hearsay = {"kind": "decision", "quote": ANSWER, "text": "The person decided to buy a kiln."}
    with ModelServer(
        f"Sure!\n```json\n{reply(*wrong, DECISION, FACT | {'since': 'yesterday'}, hearsay)}\n```"
    ) as server:
        server.name_for(brain, "dream")
        result = brain.dream(talk)
    assert result.dropped == {Fault.NO_QUOTE: 1, Fault.INVENTED: 5, Fault.UNREADABLE: 1}
    texts = {card.id: card.text for card in brain.review().cards}
    decision, fact, reported = (texts[card.card] for card in result.cards)
    assert "in the person's words" in decision
    assert "Lima from 2021-03-09" in fact
    assert ("in the agent's words" in reported, "The person decided" in reported) == (True, False)


def test_broken_json_is_counted_and_the_rules_read_instead(brain, tmp_path):
    with ModelServer('{"findings": [{"kind": ') as server:
        server.name_for(brain, "dream")
        result = brain.dream(log(tmp_path, "We decided to fire on gas.", "Noted."))
    assert (result.dropped, result.waiting, only_card(brain).producer) == ({Fault.UNREADABLE: 1}, 0, "dream by rule")


def test_a_failure_or_a_spent_budget_leaves_it_staged(brain, talk):
    with ModelServer(Fails(400), reply(DECISION)) as server:
        server.name_for(brain, "dream")
        failed = brain.dream(talk)
        brain.set_budgets(daily=0.000001)
        refused = brain.dream()
        assert [(len(run.problems), run.waiting) for run in (failed, refused)] == [(1, 1), (1, 1)]
        brain.set_budgets(daily=1)
        assert (len(brain.dream().cards), brain.staged_count()) == (1, 0)


def test_no_secret_or_private_text_is_sent_and_an_edit_during_the_call_survives(vault, brain):
    daily = f"Daily/{time.strftime('%Y-%m-%d')}.md"
    vault.write(
        daily, "Use postgres://u:FAKEpw1@db.invalid/x and reset your password monthly.\n\nThe fair moves to May.\n"
    )
    vault.write("Private/Plan.md", CONTRACT + "The canary moves to Friday.\n")

    def editing(prompt):
        vault.append(daily, "\nWritten meanwhile.\n")
        return reply({"kind": "section", "quote": "The fair moves to May."})

    with ModelServer(editing, reply()) as server:
        server.name_for(brain, "dream")
        assert (len(brain.dream().cards), brain.dream().read) == (1, 1)
    first, second = server.prompts
    assert not any(word in first + second for word in ("FAKEpw1", "canary"))
    assert ("Written meanwhile" in second, "The fair" in second) == (True, False)


def test_a_curator_is_handed_evidence_and_its_findings_are_checked(brain, agent, curating, talk):
    brain.stage(talk)
    staged, dreamt = curator.tools(lambda: curating)
    handout = json.loads(staged())
    assert (handout["vetted"], handout["evidence"]["parts"][0]["text"]) == (False, SAID)
    invented = json.loads(dreamt(handout["source"], [DECISION | {"quote": "Never said by anyone"}]))
    assert invented == {"results": [Fault.NO_QUOTE], "done": False}
    assert json.loads(dreamt(handout["source"], [DECISION, FACT]))["done"]
    assert json.loads(staged()) == {"waiting": 0}
    assert [card.producer for card in brain.review().cards] == ["dream by Scout"] * 2
    with pytest.raises(StaleError):
        dreamt(handout["source"], [])
    with pytest.raises(RefusedError):
        agent.next_staged()


def test_a_long_conversation_comes_in_portions_within_the_reply_budget(vault, brain, curating, tmp_path):
    vault.set_policy("reply_tokens: 1000")
    brain.stage(log(tmp_path, *(f"Turn {number}: " + '"窑"\n' * 400 for number in range(6))))
    staged, dreamt = curator.tools(lambda: curating)
    seen = ""
    while "source" in (handout := json.loads(encoded := staged())):
        assert len(encoded.encode()) <= 3000
        dreamt(handout["source"], [])
        seen += encoded
    assert all(f"Turn {number}" in seen for number in range(6))
