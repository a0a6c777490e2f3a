"""Answers from claims, with predicates that a person made up."""

import pytest

from garner import Brain
from garner.errors import InputError
from garner.recall.results import Filters

TODAY = "2026-10-30"


def said(brain, question, **options):
    """The answer, if claims gave one."""
    answer = brain.ask(question, keyword=True, today=TODAY, **options)
    return answer.answer if answer.mode == "compiled" else None


@pytest.fixture
def ada(brain):
    brain.remember("Ada", "lives_in", "Oslo", since="2020-03-01")
    brain.remember("Ada", "lives_in", "Lima", since="2026-06-01")
    for predicate, value in {"works_at": "Acme", "manager": "Bo", "favourite_tea": "sencha", "coaches": "Cy"}.items():
        brain.remember("Ada", predicate, value, since="2020-01-01")
    brain.remember("Bo", "desk", "4F", since="2020-01-01")
    return brain


def test_an_attribute_is_answered_for_the_time_asked(ada):
    now, then = "Ada lives in Lima (since 2026-06-01). [1]", "Ada lives in Oslo (from 2020-03-01 until 2026-05-31). [1]"
    assert said(ada, "Where does Ada live?") == said(ada, "Which city does Ada live in?") == now
    assert said(ada, "Where does Ada live?", as_of="2021-01-01") == then
    assert said(ada, "Where did Ada live in 2021?") == said(ada, "Where did Ada live before Lima?") == then
    assert said(ada, "Where does Ada live?", as_of="2019-01-01") is None
    assert said(ada, "What is Ada's favourite tea?") == "Ada, favourite tea: sencha (since 2020-01-01). [1]"


def test_a_relation_is_answered_from_either_end(ada):
    for questions, answer in [
        (("Who works at Acme?", "Who employs Ada?", "Who are Acme's employees?"), "Ada works at Acme"),
        (("Who manages Ada?", "Who does Bo manage?", "Who reports to Bo?", "Who is Ada's boss?"), "Ada, manager: Bo"),
        (("Who coaches Cy?", "Who does Ada coach?"), "Ada, coaches: Cy"),
    ]:
        assert {said(ada, question) for question in questions} == {f"{answer} (since 2020-01-01). [1]"}


def test_a_second_hop_cites_both_claims(ada):
    answer = "Ada, manager: Bo (since 2020-01-01). [1]\nBo, desk: 4F (since 2020-01-01). [2]"
    assert said(ada, "What is Ada's manager's desk?") == answer


def test_what_claims_do_not_cover_is_not_answered(ada):
    questions = [
        "Who does Ada manage?", "Who manages Bo?", "Who coaches Ada?", "Who does Cy coach?", "Who lives in Oslo?",
        "Where does Ada's mother live?", "Why does Ada live in Lima?", "Who doesn't work at Acme?",
        "What does Ada work on?", "Who lives with Ada?", "What is Ada's favourite coffee?", "What is Ada's desk?",
        "Where does Ada Quill live?", "How much tea does Ada drink?", "When does Ada work?", "Who works at Acme Labs?",
    ]  # fmt: skip
    assert [q for q in questions if ada.ask(q, keyword=True, today=TODAY).status == "answered"] == []


def test_what_changed_is_what_began_or_ended(ada):
    assert said(ada, "What changed for Ada this year?") == (
        "Ada lives in Oslo (from 2020-03-01 until 2026-05-31). [1]\nAda lives in Lima (since 2026-06-01). [2]"
    )
    assert said(ada, "What changed for Ada this month?") is None


def test_an_answer_names_the_page_and_claims_that_it_is_from(vault, brain):
    vault.write("Ada.md", "---\nemployer: Acme\n---\n")
    brain.adopt(["."])
    answer, page = brain.ask("Where does Ada work?", keyword=True), brain.page("Ada")
    [source] = answer.compiled_from
    assert (source.page, source.revision, source.claims) == ("Ada", page.revision, [page.claims[0].id])
    assert [(hit.path, hit.text, hit.lines) for hit in answer.citations] == [("Ada.md", "employer: Acme", (2, 2))]
    vault.delete("Ada.md")
    vault.write("Other.md", "Nothing here.")
    assert brain.ask("Where does Ada work?", keyword=True).status == "none"


def test_a_contested_claim_says_so(vault, brain, tmp_path):
    vault.write("Ada Quill.md", "---\nemployer: Acme\n---\n")
    brain.adopt(["."])
    (tmp_path / "ada.vcf").write_text("BEGIN:VCARD\nVERSION:3.0\nFN:Ada Quill\nORG:Initech\nEND:VCARD\n")
    brain.ingest(tmp_path / "ada.vcf", trust=True)
    warning = "This is contested: a card about it is waiting."
    assert said(brain, "Where does Ada work?") == f"Ada Quill, employer: Acme. {warning} [1]"


def test_filters_apply_to_the_evidence(vault, brain):
    vault.write("Staff/Ada.md", "---\nemployer: Acme\n---\n")
    vault.write("Friends/Bo.md", "---\nemployer: Acme\n---\n")
    brain.adopt(["."])
    assert said(brain, "Who works at Acme?") == "Bo, employer: Acme. [1]\nAda, employer: Acme. [2]"
    assert said(brain, "Who works at Acme?", filters=Filters(folder="Staff")) == "Ada, employer: Acme. [1]"


def test_an_agent_gets_nothing_private_or_unvetted(vault, brain, agent):
    vault.write("Ada.md", "---\nemployer: Acme\n---\n")
    vault.write("Bo.md", "---\nemployer: Acme\nvisibility: private\n---\n")
    brain.adopt(["."])
    vault.write("Cy.md", "---\nemployer: Acme\n---\n")
    brain.remember("Di", "works at", "Acme", since="2020-01-01", private=True)
    assert said(agent, "Who works at Acme?") == "Ada, employer: Acme. [1]"
    assert said(brain, "Who works at Acme?").count("Acme") == 3


def test_spaces_are_pooled(tmp_path):
    stores = []
    for name in ("Ada", "Bo"):
        (tmp_path / name).mkdir()
        with Brain.init(tmp_path / name) as one:
            one.remember(name, "works at", "Acme", since="2020-01-01")
            stores.append((name, one._store))
    with Brain(one.actor, stores) as both:
        answer = both.ask("Who works at Acme?", keyword=True)
    assert answer.answer == "Ada works at Acme (since 2020-01-01). [1]\nBo works at Acme (since 2020-01-01). [2]"
    assert [hit.space for hit in answer.citations] == ["Ada", "Bo"]


def test_a_bad_day_is_refused(brain):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        brain.ask("Where does Ada live?", as_of="soon")
