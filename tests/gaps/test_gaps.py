from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from support import CONTRACT, stored

from garner.errors import InputError, NotFoundError, RefusedError, VaultError
from garner.learning.gaps import closed_questions, closing
from garner.recall.gist import gist_id
from garner.store.folder import FolderStore

BOILER = "When is the boiler serviced?"
SERVICED = CONTRACT + "The boiler is serviced every October."


def shown(brain):
    return [(gap.question, gap.status, gap.count) for gap in brain.gaps().gaps]


def missed(brain, question=BOILER):
    assert brain.ask(question, keyword=True).status != "answered"
    return gist_id(question, "english")


def test_a_gap_is_shown_assigned_answered_and_cited(vault, garner):
    before = stored(vault)
    assert "garner gaps" in garner("ask", BOILER, "--keyword").stdout
    assert stored(vault) == before
    (gap,) = garner("gaps", json=True)["gaps"]
    assert (gap["question"], gap["status"], gap["count"]) == (BOILER, "open", 1)
    assert "assigned to Ada" in garner("gaps", "assign", gap["id"][:6], "Ada", "--priority", "high").stdout
    handled = garner("gaps", "answer", gap["id"], "Every October.", json=True)
    assert (handled["gap"]["status"], handled["gap"]["owner"]) == ("closed", "Ada")
    answer = garner("ask", "what date is our boiler serviced", "--keyword", json=True)
    assert (answer["answer"], answer["citations"][0]["vetted"]) == ("Every October.", True)
    garner("undo", handled["change"], json=True)
    assert garner("gaps", json=True)["gaps"][0]["status"] == "assigned"


def test_status_counts_a_gap_as_soon_as_it_is_asked(vault, garner):
    for _ in range(2):
        assert garner("status", json=True)["counts"]["gaps"] == 0
    garner("ask", BOILER, "--keyword")
    assert "1 open gap" in garner("status").stdout


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("What is the wifi password at the cabin?", "cabin's Wi-Fi password", True),
        ("When does my passport expire?", "What is the expiry date of my passport?", True),
        ("Who is our plumber?", "Do you know which plumber we use?", True),
        ("How much is the ferry?", "What does the ferry cost?", True),
        ("When is Ada's birthday?", "What is Ada's birthday?", True),
        ("When is Ada's birthday?", "When is Bo's birthday?", False),
        ("When is Will's party?", "When is May's party?", False),
        ("When is the party?", "Where is the party?", False),
        ("Who fixed TKT-204?", "Who fixed TKT-205?", False),
        ("What does Ada like?", "What does Ada need?", False),
        ("预算是多少", "报销是多少", False),
    ],
)
def test_wordings(one, other, same):
    assert (gist_id(one, "english") == gist_id(other, "english")) is same


def test_a_gap_closes_and_reopens_with_its_knowledge(vault, brain):
    with time_machine.travel(datetime.now(UTC) - timedelta(hours=48)):
        missed(brain)
    vault.write("Boiler.md", "The boiler is serviced every October.")
    assert shown(brain) == [(BOILER, "open", 1)]
    brain.adopt("Boiler.md")
    assert round(brain.gaps().gaps[0].resolution_hours) == 48
    assert [gap.question for gap in closed_questions(brain._spaces[0])] == [BOILER]
    brain.demote("Boiler.md")
    assert shown(brain) == [(BOILER, "open", 1)]


def test_looking_again_asks_and_writes_nothing(vault, brain, monkeypatch):
    missed(brain)
    brain.gaps()
    before = stored(vault)
    monkeypatch.setattr(closing, "ask", None)
    assert shown(brain) == [(BOILER, "open", 1)]
    assert stored(vault) == before


def test_private_knowledge_leaves_an_agents_gap_open(vault, brain, agent):
    gap = missed(agent)
    vault.write("Private/Boiler.md", SERVICED)
    assert brain.answer_gap(gap, "In October.", private=True).gap.status == "open"
    assert agent.ask(BOILER, keyword=True).citations == []
    assert brain.answer_gap(gap, "In November.").gap.status == "closed"
    assert agent.ask(BOILER, keyword=True).answer == "In November."
    for act in (agent.gaps, lambda: agent.answer_gap(gap, "Never."), lambda: agent.dismiss_gap(gap)):
        with pytest.raises(RefusedError):
            act()


def test_counts_add_up_across_machines(vault, brain, monkeypatch, tmp_path):
    missed(brain)
    brain.gaps()
    with monkeypatch.context() as patch:
        patch.setenv("GARNER_HOME", str(tmp_path / "other"))
        with vault.open() as other:
            missed(other, "What date is the boiler serviced?")
            assert [gap.count for gap in other.gaps().gaps] == [2]
    assert [gap.count for gap in brain.gaps().gaps] == [2]


def test_a_vault_that_cannot_be_written(vault, brain, monkeypatch):
    def refuse(*arguments):
        raise VaultError("read-only")

    monkeypatch.setattr(FolderStore, "commit", refuse)
    missed(brain)
    assert shown(brain) == [(BOILER, "open", 1)]
    vault.write("Boiler.md", SERVICED)
    assert shown(brain) == [(BOILER, "closed", 1)]


def test_reports(vault, brain, agent):
    missed(agent)
    agent.record_gap(BOILER, kind="data", detail="Tried postgres://u:FAKEpw1@db.invalid/x")
    (gap,) = brain.gaps().gaps
    assert (gap.count, gap.kind, gap.askers) == (1, "data", ["Scout"])
    assert not any(b"FAKEpw1" in data for data in stored(vault).values())
    for question, kind in (("x" * 501, "tool"), (" ", "tool"), (BOILER, "luck")):
        with pytest.raises(InputError):
            agent.record_gap(question, kind=kind)


def test_dismissing_and_merging_are_undone(brain):
    one, other = missed(brain), missed(brain, "How often does the heating engineer come?")
    merged = brain.merge_gaps(other, one)
    dismissed = brain.dismiss_gap(one, "We moved.")
    missed(brain)
    assert shown(brain) == [(BOILER, "dismissed", 3)]
    brain.undo(dismissed.change)
    brain.undo(merged.change)
    assert [gap[1:] for gap in shown(brain)] == [("open", 2), ("open", 1)]
    with pytest.raises(NotFoundError):
        brain.dismiss_gap("")


def test_a_password_is_no_answer(brain):
    gap = missed(brain, "What is the cabin's wifi password?")
    with pytest.raises(RefusedError):
        brain.answer_gap(gap, "Tr0ub4dor&3x")
    assert brain.answer_gap(gap, "It is on the fridge.").gap.status == "closed"


def test_forgetting_takes_only_the_gaps_that_name_it(vault, brain, garner):
    missed(brain)
    brain.answer_gap(missed(brain, "Where does Zebulon Quill live?"), "In Oslo.")
    garner("forget", "Zebulon Quill", "--yes", json=True)
    assert shown(brain) == [(BOILER, "open", 1)]
    assert not any(b"Zebulon" in data for data in stored(vault).values())


def test_what_keeps_being_asked_wants_a_page_or_a_skill(vault, brain):
    vault.write("Boiler.md", SERVICED + "\n\nTo bleed a radiator, open its valve with the brass key.")
    for question in (BOILER, "How do I bleed a radiator?") * 3:
        assert brain.ask(question, keyword=True).status == "answered"
    assert sorted((one.wants, one.count) for one in brain.gaps().recurring) == [("page", 3), ("skill", 3)]


def test_the_command_that_a_miss_prints_answers_it(brain, garner):
    printed = garner("ask", "Who services the boiler?", "--keyword").stdout
    question = printed.partition("garner gaps answer ")[2].split()[0]
    assert brain.answer_gap(question, "Tidewell does.").gap.status == "closed"


def test_an_answer_that_the_reporter_has_just_read_closes_nothing(vault, brain, agent):
    vault.write("Boiler.md", CONTRACT + "The boiler is serviced when someone gets round to it.")
    assert agent.ask(BOILER, keyword=True).status == "answered"
    agent.record_gap("What date is the boiler serviced?")
    assert brain.gaps().gaps[0].status == "open"
    vault.write("Boiler.md", SERVICED)
    assert brain.gaps().gaps[0].status == "closed"


def test_a_report_closes_if_the_reporter_never_saw_the_answer(vault, brain, agent):
    vault.write("Boiler.md", SERVICED)
    brain.ask(BOILER, keyword=True)
    agent.record_gap(BOILER)
    assert shown(brain) == [(BOILER, "closed", 1)]


@pytest.mark.parametrize("verdict", ["unhelpful", "wrong"])
def test_a_verdict_against_the_answer_reopens_its_gap(vault, brain, verdict):
    missed(brain)
    vault.write("Boiler.md", SERVICED)
    assert shown(brain) == [(BOILER, "closed", 1)]
    brain.ask(BOILER, keyword=True)
    noted = brain.feedback(verdict)
    assert shown(brain) == [(BOILER, "open", 1)]
    brain.undo(noted.id)
    assert shown(brain) == [(BOILER, "closed", 1)]


def test_a_person_overrules_an_agents_doubt(vault, brain, agent):
    vault.write("Boiler.md", SERVICED)
    agent.ask(BOILER, keyword=True)
    agent.record_gap(BOILER)
    agent.feedback("helpful")
    assert shown(brain) == [(BOILER, "open", 1)]
    brain.feedback("helpful")
    assert shown(brain) == [(BOILER, "closed", 1)]


def test_a_verdict_on_what_was_only_near_keeps_no_gap_open(vault, brain):
    vault.write("Boiler.md", "The boiler is in the loft.")
    brain.adopt(["."])
    vault.write("Boiler.md", "The boiler is in the loft.\n\nThe boiler is serviced every October.")
    assert brain.ask(BOILER, keyword=True).status == "related"
    brain.feedback("unhelpful")
    brain.adopt(["."])
    assert shown(brain) == [(BOILER, "closed", 1)]


def test_restating_a_why_closes_no_gap(vault, brain):
    question = "Why is the boiler serviced?"
    missed(brain, question)
    vault.write("Boiler.md", CONTRACT + "The boiler is serviced in October, so keep a day free.")
    assert shown(brain) == [(question, "open", 1)]
    vault.write("Boiler.md", CONTRACT + "The boiler is serviced because the warranty demands it.")
    assert shown(brain) == [(question, "closed", 1)]
