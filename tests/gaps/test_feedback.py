import pytest
from support import CONTRACT, citable, claims, found

from garner.errors import InputError, NotFoundError

BOILER = "When is the boiler serviced?"
NOTE = CONTRACT + "The boiler is serviced every October.\n\nThe fuse box is in the cellar."


def test_wrong_opens_a_card_whose_approval_stops_the_passage(vault, brain, garner):
    vault.write("House.md", NOTE)
    asked = garner("ask", BOILER, "--keyword", json=True)
    (card,) = garner("feedback", "wrong", "It moved to May.", json=True)["cards"]
    (given,) = garner("feedback", json=True)["feedback"]
    assert (given["asked"], given["cited"]) == (asked["id"], [["House.md", asked["citations"][0]["hash"][:16]]])
    assert [one.text for one in brain.review().cards] == ["- The boiler is serviced every October."]
    brain.approve(card)
    assert vault.read("House.md") == NOTE
    vault.move("House.md", "Home.md")
    assert (brain.ask(BOILER, keyword=True).status, found(brain, "October")) == ("none", [])
    assert "fuse box" in citable(brain, "Home.md")
    brain.undo(card)
    assert brain.ask(BOILER, keyword=True).status == "answered"


@pytest.mark.parametrize("text", [None, "lives in:: Oslo", "Ada moved. [lives in:: Oslo] [works at:: Acme]"])
def test_a_wrong_claim_is_withdrawn_from_the_fallback_too(vault, brain, text):
    if text:
        vault.write("Ada.md", CONTRACT + text)
    else:
        brain.remember("Ada", "lives in", "Oslo")
    before, answer = claims(brain, "Ada"), brain.ask("Where does Ada live?", keyword=True)
    (card,) = brain.feedback("wrong").cards
    assert brain.feedback_given()[0].pages == answer.compiled_from != []
    brain.approve(card)
    assert claims(brain, "Ada") == [claim for claim in before if "Oslo" not in claim]
    assert brain.ask("Where does Ada live?", keyword=True).status != "answered"
    brain.undo(card)
    assert claims(brain, "Ada") == before


def test_a_rejected_card_changes_nothing_and_is_not_asked_again(brain):
    brain.remember("Ada", "lives in", "Oslo")
    brain.ask("Where does Ada live?", keyword=True)
    brain.reject(brain.feedback("wrong").cards)
    assert brain.ask("Where does Ada live?", keyword=True).status == "answered"
    assert "already decided" in brain.feedback("wrong").notice


def test_an_agent_only_makes_a_card_on_what_it_was_served(vault, brain, agent):
    vault.write("House.md", NOTE)
    vault.write("Private/Safe.md", CONTRACT + "The boiler is serviced for a canary fee.")
    owners = brain.search("boiler", keyword=True).id
    for on in (None, owners):
        with pytest.raises(NotFoundError):
            agent.feedback("wrong", on=on)
    agent.ask(BOILER, keyword=True)
    with pytest.raises(InputError):
        agent.feedback("wrong", path="Private/Safe.md")
    assert agent.feedback("wrong").cards == [card.id for card in brain.review().cards] != []
    assert agent.ask(BOILER, keyword=True).status == "answered"


def test_the_last_word_counts_and_a_changed_note_gets_no_card(vault, brain):
    vault.write("House.md", NOTE)
    brain.search("boiler", keyword=True)
    assert brain.feedback("wrong").cards
    brain.feedback("helpful")
    assert ([one.verdict for one in brain.feedback_given()], brain.review().cards) == (["helpful"], [])
    vault.write("House.md", NOTE.replace("October", "May"))
    assert "changed since" in brain.feedback("wrong").notice


def test_a_wrong_answer_to_a_gap_reopens_it(brain):
    brain.ask(BOILER, keyword=True)
    brain.answer_gap(brain.gaps().gaps[0].id, "In June.")
    brain.ask(BOILER, keyword=True)
    brain.approve(brain.feedback("wrong").cards)
    assert brain.gaps().gaps[0].status == "open"
