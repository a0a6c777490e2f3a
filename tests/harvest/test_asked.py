import os

import pytest
from support import CONTRACT, stored

from garner.errors import RefusedError
from garner.home import ASKED_FILES
from garner.recall import asked
from garner.rules.secrets import redact


def local(brain):
    return brain._spaces[0].local


def kept(brain):
    return b"".join(file.read_bytes() for file in local(brain).glob("asked*"))


def test_a_search_and_a_question_are_recorded_with_what_they_were_served(vault, brain, agent, garner):
    vault.write("Kiln.md", CONTRACT + "The kiln fires at dawn.")
    vault.write("Inbox/Kiln.md", "The kiln is cracked.")
    brain.remember("Ada", "lives in", "Oslo")
    before = stored(vault)
    result, answer = agent.search("kiln", keyword=True), brain.ask("Where does Ada live?", keyword=True)
    question, search = brain.asked()
    assert (search.id, search.name, search.status, search.unvetted_matches) == (result.id, "Scout", "found", 1)
    assert search.served == {"Kiln.md": result.hits[0].hash[:16]}
    assert (question.id, question.status, list(question.pages)) == (answer.id, "answered", answer.compiled_from)
    assert question.pages[0].claims
    assert stored(vault) == before
    assert "Where does Ada live?" in garner("log", "--asked").stdout
    with pytest.raises(RefusedError):
        agent.asked()


def test_only_what_was_cited_to_a_caller_counts_as_served_and_it_outlives_the_index(vault, brain):
    vault.write("Kiln.md", CONTRACT + "The kiln fires at dawn.")
    vault.write("Glaze.md", CONTRACT + "The glaze is blue.")
    vault.write("Inbox/Idea.md", "The glaze is blue.")
    brain.search("kiln", keyword=True)
    brain.search("glaze", unvetted=True)
    brain.suggest_promotion("Inbox/Idea.md")
    brain._spaces[0].discard_index()
    assert asked.served_paths(brain._spaces[0]) == {"Kiln.md"}


@pytest.mark.parametrize(
    "text",
    ["my Password is FAKEpw1", "pg://u:pw1@h/x", "AKIA" + "FAKE" * 4, "Authorization: Basic ZmFrZTpw", "a?pwd=fake1"],
)
def test_secrets_are_redacted(brain, text):
    brain.search(text, keyword=True)
    assert brain.asked()[0].question == redact(text) != text


def test_an_off_limits_question_is_not_kept(vault, brain):
    vault.set_policy("off_limits: [divorce]")
    brain.search("the divorce", keyword=True)
    assert b"divorce" not in kept(brain)


def test_forgetting_reaches_it_and_asking_again_writes_nothing_back(brain):
    fact = brain.remember("Ada", "drives", "a Quagga")
    brain.remember("Zebra-417", "lives in", "Oslo")
    for query in ("Where does zebra-417 live?", "Quagga", "kiln"):
        brain.search(query, keyword=True)
    brain.forget("Zebra-417")
    brain.forget(fact.id)
    brain.search("zebra-417", keyword=True)
    assert [one.question for one in brain.asked()] == ["(forgotten)", "kiln"]


def test_it_is_bounded_and_survives_a_torn_line(brain, monkeypatch):
    monkeypatch.setattr(asked, "FILE_BYTES", 1000)
    for number in range(40):
        brain.search(f"kiln {number}", keyword=True)
    with (local(brain) / ASKED_FILES[0]).open("ab") as file:
        file.write(b'\n{"id": "\xe2')
    brain.search("last", keyword=True)
    assert len(kept(brain)) < 2700
    assert [one.question for one in brain.asked(limit=2)] == ["last", "kiln 39"]


def test_a_search_works_where_nothing_can_be_recorded(vault, brain):
    vault.write("Kiln.md", CONTRACT + "The kiln fires at dawn.")
    os.mkdir(local(brain) / ASKED_FILES[0])
    result = brain.search("kiln", keyword=True)
    assert (result.hits[0].path, result.id) == ("Kiln.md", None)
