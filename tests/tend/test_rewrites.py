"""Rewrites by an agent or a model, and the checker between them and a card."""

import json

import pytest
from model_server import ModelServer
from support import citable

from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.llm.errors import NoModelError, WithheldError

RAMBLE = "The boiler is in the cellar, and the boiler is old, as [[Cellar]] says."
PROMISE = "Ada will pay the plumber 40 by Friday."
TASK = "- [ ] Bleed the radiators 📅 2031-04-05"
NOTE = f"# Boiler\r\n\r\n{RAMBLE}\r\n\r\n{PROMISE}\r\n\r\n%% canary comment %%\r\n\r\n{TASK}\r\n"
TIDY = {"old": RAMBLE, "new": "The old boiler is in the [[Cellar]]."}


@pytest.fixture(autouse=True)
def notes(vault, brain):
    vault.write("Boiler.md", NOTE)
    vault.write("Cellar.md", "The old boiler was fitted in 1998.\n\nThe shelf holds 77 jars.\n")
    vault.write("Private/Money.md", "The old boiler was fitted by Zelda.\n")
    brain.adopt(".")
    vault.append("Boiler.md", "\r\nThe old boiler was fitted by Canary.\r\n")


def test_an_agent_only_makes_a_card_and_the_rest_is_kept(vault, brain, agent):
    before = vault.read("Boiler.md")
    card = agent.offer_rewrite("Boiler", [TIDY, {"old": "Ada will pay", "new": "Ada will still pay"}])
    assert vault.read("Boiler.md") == before
    brain.approve(card)
    after = before.replace(RAMBLE, TIDY["new"]).replace("will pay", "will still pay")
    assert vault.read("Boiler.md").split("---\r\n")[2] == after
    assert TIDY["new"] in citable(agent, "Boiler.md") and "anary" not in citable(agent, "Boiler.md")
    brain.undo(card)
    assert vault.read("Boiler.md") == before


def test_what_is_brought_in_is_cited(vault, brain, agent):
    agent.offer_rewrite("Boiler", [{"old": "says.", "new": "says. The old boiler was fitted in 1998."}])
    (card,) = brain.review().cards
    assert "fitted in 1998 (per [[Cellar]])." in card.text and card.evidence[0].path == "Cellar.md"
    brain.demote("Cellar.md")
    assert not brain.review().cards


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("is old", "is 77 years old", "77"),
        ("is old", "is old since 2020-01-01", "2020-01-01"),
        ("is old", "is Bosch", "bosch"),
        ("says.", "says. See https://example.invalid/x", "example"),
        ("says.", "says. It leaks gas badly.", "statement"),
        ("says.", "says. ![[Cellar]]", "embed"),
        ("[[Cellar]]", "the cellar", "link"),
        (RAMBLE, RAMBLE.replace("is old", "is not old"), "negation"),
        (PROMISE, "", "commitment"),
        ("will pay", "may pay", "commitment"),
        ("will pay", "will not pay", "commitment"),
        (" 40", "", "commitment"),
        (TASK, "", "task"),
        ("[ ]", "[x]", "task"),
        ("2031-04-05", "2031-04-05 radiators", "task"),
        ("says.", "says (needs confirmation).", "vets, hides"),
        ("is old", "%% is old %%", "comment"),
        ("# Boiler", "---\nboiler: old\n---\n# Boiler", "vets, hides"),
        ("# Boiler", "# Boiler and old cellar (speculation)", "vets, hides"),
    ],
)
def test_the_checker_refuses(brain, agent, old, new, fault):
    with pytest.raises(RefusedError, match=fault):
        agent.offer_rewrite("Boiler", [{"old": old, "new": new}])
    assert not brain.review().cards


def test_the_checker_tells_nothing_of_hidden_text(agent):
    def answer(word, **edit):
        with pytest.raises((RefusedError, InputError)) as error:
            agent.offer_rewrite("Boiler", [{key: text.format(word) for key, text in edit.items()}])
        return str(error.value).lower().replace(word.lower(), "")

    for edit in ({"old": "says.", "new": "says. The old boiler was fitted by {}."}, {"old": "{}", "new": "old"}):
        assert answer("Zelda", **edit) == answer("Canary", **edit) == answer("Quentin", **edit)
    assert answer("Money", old="is old", new="is [[{}]]") == answer("Nowhere", old="is old", new="is [[{}]]")


def test_only_shared_unprotected_notes(vault, brain, agent):
    with pytest.raises(NotFoundError):
        agent.offer_rewrite("Private/Money.md", [{"old": "old ", "new": ""}])
    with pytest.raises(InputError):
        agent.offer_rewrite("Boiler", [{"text": "x"}])
    agent.offer_rewrite("Boiler", [TIDY])
    vault.set_policy("protected_paths: [Boiler.md]")
    assert not brain.review().cards
    with pytest.raises(RefusedError):
        agent.offer_rewrite("Boiler", [TIDY])


def test_a_model_needs_its_own_consent_and_is_asked_once(vault, brain):
    with ModelServer(json.dumps({"edits": [TIDY]})) as server:
        server.name_for(brain, "dream")
        with pytest.raises(NoModelError):
            brain.tend("Boiler", rewrite=True)
        server.name_for(brain, "tend")
        with pytest.raises(WithheldError):
            brain.tend("Money", rewrite=True)
        brain.tend("Boiler", rewrite=True)
        brain.approve(brain.tend("Boiler", rewrite=True).card)
        assert brain.tend("Boiler", rewrite=True).card is None
    assert len(server.prompts) == 1 and "anary" not in server.prompts[0]
    assert TIDY["new"] in citable(brain, "Boiler.md")


def test_an_edit_made_while_the_model_writes_survives(vault, brain):
    def reply(prompt):
        vault.append("Boiler.md", "Mine.")
        return json.dumps({"edits": [TIDY]})

    with ModelServer(reply) as server:
        server.name_for(brain, "tend")
        with pytest.raises(StaleError):
            brain.tend("Boiler", rewrite=True)
    assert vault.read("Boiler.md").endswith("Mine.") and not brain.review().cards
