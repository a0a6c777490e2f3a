"""The main journeys, word for word the same in a folder, in a team's space and in a person's own."""

import pytest
from node_support import machines
from seats import Crew
from support import citable, claims, found

from garner import Promotion
from garner.errors import NotFoundError, RefusedError

SKILL = "---\nname: water-plants\ndescription: Use when asked to water the plants.\n---\n\nWater them on {}.\n"


@pytest.fixture(scope="module")
def node(logins, tmp_path_factory):
    with machines(logins, tmp_path_factory.mktemp("nodes")) as start:
        yield start()


@pytest.fixture(params=["folder", "team", "mine"])
def place(request):
    """Who decides, their agent, how a file gets there, and who harvests what is captured."""
    if request.param == "folder":
        vault, brain, agent = map(request.getfixturevalue, ("vault", "brain", "agent"))
        return brain, agent, vault.write, brain
    owner = Crew(request.getfixturevalue("node")).owner
    brain = owner if request.param == "team" else owner.mine
    return brain, brain.agent, brain.write, owner.mine


def test_capture_harvest_and_promote(place):
    brain, agent, _, own = place
    kept, promoted = agent.capture("The boiler is serviced each October."), brain.capture("Bins go out on Thursday.")
    assert found(brain, "boiler bins") == []
    assert agent.search("boiler serviced", keyword=True).unvetted_matches == 1
    items = {item.path: item for item in own.harvest().items}
    assert items.keys() == {kept.path, promoted.path}
    own.harvest_archive(items[kept.path])
    answers = Promotion(summary="The bins go out on Thursday.", source="the council", name="Bins")
    assert own.promote(promoted.path, answers).path == "Notes/Bins.md"
    assert found(agent, "boiler bins") == ["Notes/Bins.md"]
    assert own.harvest().items == []


def test_adopt_search_ask_edit_and_undo(place):
    brain, agent, write, _ = place
    write("House.md", "The boiler is serviced each October.\n")
    write("Private/Diary.md", "The boiler keeps me awake.\n")
    assert brain.ask("When is the boiler serviced?", keyword=True).status == "none"
    adopted = brain.adopt(".")
    answer = agent.ask("When is the boiler serviced?", keyword=True)
    assert (answer.status, answer.answer) == ("answered", "The boiler is serviced each October.")
    assert (found(brain, "boiler"), found(agent, "boiler")) == (["House.md", "Private/Diary.md"], ["House.md"])
    write("House.md", "The boiler is serviced each October.\n\nThe roof leaks.\n")
    assert (citable(agent, "House"), agent.read("House").edits_waiting) == ("The boiler is serviced each October.", 1)
    brain.undo(adopted.id)
    assert found(brain, "boiler") == []


def test_remember_roll_back_and_forget(place):
    brain, agent, *_ = place
    brain.remember("Ada", "lives in", "Lima")
    moved = brain.remember("Ada", "lives in", "Quito")
    assert (moved.replaced, claims(agent, "Ada")) == (["Lima"], ["lives in: Quito"])
    assert [entry.name for entry in brain.pages()] == ["Ada"]
    rolled = brain.rollback("Ada", "1")
    assert claims(agent, "Ada") == ["lives in: Lima"]
    brain.undo(rolled.id)
    assert "Quito" in agent.ask("Where does Ada live?", keyword=True).answer
    assert len(brain.forget("Ada").items) == 2
    assert (claims(brain, "Ada"), found(brain, "Quito")) == ([], [])
    with pytest.raises(RefusedError, match="forgotten"):
        brain.remember("Ada", "lives in", "Oslo")


def test_a_proposal_waits_for_its_card(place):
    brain, agent, write, _ = place
    write("Call.md", "We heard that Bo joined Kestrane last week.\n")
    brain.adopt("Call.md")
    proposed = agent.propose("Bo", "employer", "Kestrane", evidence="Call.md", quote="Bo joined Kestrane")
    assert claims(agent, "Bo") == []
    with pytest.raises(RefusedError):
        agent.approve(proposed.card)
    assert [card.id for card in brain.review().cards] == [proposed.card]
    brain.approve(proposed.card)
    assert claims(agent, "Bo") == ["employer: Kestrane"]
    brain.undo(proposed.card)
    assert claims(agent, "Bo") == []
    brain.reject(proposed.card)
    assert agent.propose("Bo", "employer", "Kestrane", evidence="Call.md", quote="Bo joined Kestrane").card is None


def test_a_gap_is_answered_and_a_wrong_answer_struck(place):
    _, agent, _, own = place
    assert agent.ask("Where is the spare key?", keyword=True).status == "none"
    [gap] = own.gaps().gaps
    assert own.answer_gap(gap.id, "With the neighbours.").gap.status == "closed"
    answer = agent.ask("Where is the spare key?", keyword=True)
    assert answer.answer == "With the neighbours."
    own.approve(agent.feedback("wrong", "They moved.", on=answer.id).cards)
    assert agent.ask("Where is the spare key?", keyword=True).status == "none"
    assert [gap.status for gap in own.gaps().gaps] == ["open"]


def test_a_skill_is_served_as_approved(place):
    brain, agent, *_ = place
    card = agent.propose_skill(SKILL.format("Monday")).card
    with pytest.raises(NotFoundError):
        agent.skill("water-plants")
    brain.approve(card)
    brain.approve(agent.propose_skill(SKILL.format("Friday")).card)
    assert "Friday" in agent.skill("water-plants").text
    brain.restore_skill("water-plants", 1)
    assert "Monday" in agent.skill("water-plants").text


def test_lint_and_mute(place):
    brain, _, write, _ = place
    write("House.md", "See [[Nowhere]] for the plan.\n")
    brain.adopt("House.md")
    assert [(found.rule, found.path) for found in brain.lint().findings] == [("dead-link", "House.md")]
    brain.mute("dead-link")
    assert brain.lint().findings == []


def test_the_nightly_run_needs_no_machine(node):
    assert Crew(node).owner.nightly(keyword=True).problems == []
