import json

import pytest
from model_server import Fails, ModelServer
from support import CONTRACT

from garner.llm import ledger
from garner.llm.faithful import Fault, problems
from garner.mcp.replies import answer_reply

SOURCE = """Ada lives in Lima (since 2026-06-01).
Bo lives in Oslo. This is contested: a card about it is waiting.
Ada, kilns: 3
The studio uses gas, not wood. See https://kiln.example/gas."""
WHERE = "Where does Ada live?"


@pytest.mark.parametrize(
    ("prose", "fault"),
    [
        ("Ada has lived in Lima since June 1, 2026, and has three kilns.", None),
        ("Ada lives in paris.", Fault.WORD),
        ("Cy lives in Lima.", Fault.WORD),
        ("Ada has 30 kilns.", Fault.NUMBER),
        ("Ada has four kilns.", Fault.NUMBER),
        ("Ada has lived in Lima since 6 January 2026.", Fault.NUMBER),
        ("See https://kiln.example/wood.", Fault.LINK),
        ("Ada lives in [Lima](Oslo).", Fault.LINK),
        ("Ada lives in Lima [3].", Fault.LINK),
        ("Ada lives in Oslo.", Fault.MIXED),
        ("Ada doesn't live in Lima.", Fault.NEGATION),
        ("The studio uses wood, not gas.", Fault.NEGATION),
        ("Bo lives in Oslo.", Fault.CAVEAT),
    ],
)
def test_prose_may_say_only_what_its_source_says(prose, fault):
    rest = " Bo lives in Oslo, which is contested. The studio uses gas and not wood."
    assert next((problem.fault for problem in problems(prose + rest, SOURCE)), None) == fault


@pytest.mark.parametrize(
    ("prose", "fault"),
    [("...", Fault.EMPTY), ("The studio uses gas, not wood.", Fault.CAVEAT), ("Ada lives in Lima.", Fault.NEGATION)],
)
def test_prose_may_not_leave_out_a_negation_or_a_contest(prose, fault):
    assert problems(prose, SOURCE)[0].fault == fault


@pytest.fixture
def server(brain):
    brain.remember("Ada", "lives in", "Lima", since="2026-06-01")
    with ModelServer("Ada lives in Lima.") as running:
        running.name_for(brain)
        yield running


def test_an_answer_keeps_its_claims_beside_the_prose(brain, agent, server):
    plain, answer = brain.ask(WHERE, prose=False), agent.ask(WHERE)
    assert (answer.prose, answer.prose_by, answer.answer) == ("Ada lives in Lima.", "gpt-4o-mini", plain.answer)
    assert json.loads(answer_reply(answer, WHERE, 1000))["model_written"] == answer.prose
    assert brain.ask("Who owns the zeppelin?", keyword=True).prose is None
    assert len(server.requests) == brain.models().today.calls == 1


@pytest.mark.parametrize("step", ["Ada lives in Paris.", Fails(500), ""])
def test_the_template_stands_when_the_model_fails(brain, server, step):
    server.script = [step]
    answer = brain.ask(WHERE)
    assert (answer.status, answer.prose) == ("answered", None)
    assert "without the model's prose" in answer.notice and "Paris" not in repr(answer)


def test_private_sensitive_and_unvetted_text_is_not_sent(vault, brain, agent, server):
    brain.remember("Ada", "hides in", "Cusco", private=True)
    brain.remember("Ada", "allergic to", "walnuts", share=True)
    vault.write("Private/Safe.md", CONTRACT + "The spare key is under the gnome.\n")
    vault.write("Inbox/Ada.md", "Ada lives in Quito.\n")
    for question in ("Where does Ada hide?", "What is Ada allergic to?", "Where is the spare key?"):
        answer = brain.ask(question, keyword=True)
        assert answer.status == "answered" and "without the model's prose" in answer.notice
    assert brain.page("Ada").summary == "Ada lives in Lima."
    assert [word for word in ("Cusco", "walnuts", "gnome", "Quito") if word in str(server.prompts)] == []

    server.script = ["Ada hides in Cusco."]
    server.name_for(brain, allow_private=True)
    assert brain.page("Ada").summary == "Ada hides in Cusco."
    assert agent.page("Ada").summary == "Ada lives in Lima."


@pytest.mark.parametrize("reply", ["Ada lives in Lima.", "Ada is a spy."])
def test_an_unchanged_page_costs_nothing(brain, agent, server, reply):
    server.script = [reply]
    assert brain.page("Ada").summary == brain.page("Ada").summary == agent.page("Ada").summary
    assert len(server.requests) == 1
    brain.remember("Ada", "lives in", "Oslo")
    assert brain.page("Ada").summary is None
    assert len(server.requests) == 2


@pytest.mark.parametrize("read", [lambda brain: brain.ask(WHERE), lambda brain: brain.page("Ada")])
def test_the_vault_can_be_written_during_a_call(brain, server, read):
    def move_meanwhile(prompt):
        brain.remember("Ada", "lives in", "Oslo")
        return "Ada lives in Lima."

    server.script = [move_meanwhile]
    shown = read(brain)
    assert "changed" in shown.notice and "Oslo" in repr(shown) and "'Ada lives in Lima.'" not in repr(shown)


def test_forgetting_erases_a_summary_and_spares_the_ledger(brain, server):
    brain.remember("Claude", "lives in", "Nantes")
    server.script = ["Claude lives in Nantes."]
    server.name_for(brain, provider="anthropic")
    assert brain.page("Claude").summary
    brain.forget("Claude")
    space = brain._spaces[0]
    assert len(ledger.rows(space.db)) == 1
    assert not any(b"Nantes" in file.read_bytes() for file in space.local.rglob("*") if file.is_file())


def test_going_back_to_an_answer_costs_nothing(brain, server):
    assert brain.ask(WHERE, keyword=True).prose == brain.ask(WHERE, keyword=True).prose == "Ada lives in Lima."
    assert len(server.requests) == 1
    brain.remember("Ada", "lives in", "Oslo")
    assert brain.ask(WHERE, keyword=True).prose is None
    assert len(server.requests) == 2
