"""Answers from linked sentences and timelines, and what the claims keep passages from saying."""

import subprocess
import sys

import pytest

ACME = """Acme was founded by [[Ada]]. It might be advised by [[Cy]] one day.

## Timeline

- **2024-02-01** | Opened the Oslo office
- **2025-03-01** | [[Di]] joins as advisor
"""


@pytest.fixture
def ask(vault, brain):
    vault.write("Companies/Acme.md", ACME)
    vault.write("People/Bo.md", "Bo is a senior engineer at [[Acme]].")
    vault.write("People/Cy.md", "Previously Cy worked as a designer at [[Acme]].")
    for name in ("Ada", "Di"):
        vault.write(f"People/{name}.md", "Likes tea.")
    brain.adopt(["."])
    return lambda question, **options: brain.ask(question, keyword=True, **options)


def test_a_relation_in_prose_is_quoted_from_either_end(ask):
    assert ask("Who founded Acme?").answer == "Acme was founded by Ada. [1]"
    assert ask("Which company did Ada start?").answer == "Acme was founded by Ada. [1]"
    assert ask("Who works at Acme?").answer == "Bo is a senior engineer at Acme. [1]"
    assert ask("Where does Bo work?").answer == "Bo is a senior engineer at Acme. [1]"
    assert ask("Who advises Acme?").answer == "2025-03-01: Di joins as advisor. [1]"
    assert ask("Who advises Acme?", as_of="2024-12-31").status != "answered"


def test_a_timeline_says_what_happened_and_when(ask):
    assert ask("What happened at Acme in 2024?").answer == "2024-02-01: Opened the Oslo office. [1]"
    assert ask("When did Di join Acme?").answer == "2025-03-01: Di joins as advisor. [1]"


def test_a_passage_is_no_answer_once_its_value_is_replaced(vault, brain):
    vault.write("Commute.md", "Ada lives in Oslo, by the harbour.\n\nThe best museum for Ada is in Oslo.")
    brain.adopt(["."])
    question = "Does Ada live by the harbour?"
    assert brain.ask(question, keyword=True).status == "answered"
    brain.remember("Ada", "lives in", "Oslo", since="2020-01-01", until="2021-01-01")
    assert brain.ask(question, keyword=True).status == "related"
    assert brain.ask("Where is the best museum for Ada?", keyword=True).status == "answered"


def test_an_assertion_is_never_quoted(brain):
    brain.remember("Gym", "door code", "4417", since="2020-01-01", until="2021-01-01")
    for passages_only in (False, True):
        answer = brain.ask("What is the gym door code?", keyword=True, passages_only=passages_only)
        assert (answer.status, answer.citations) == ("none", [])


def test_as_of_quotes_nothing_dated_later(vault, brain):
    vault.write("2026-05-01.md", "The spare key is under the blue pot.")
    brain.adopt(["."])
    days = ("2026-04-30", "2026-05-01")
    assert [brain.ask("Where is the spare key?", keyword=True, as_of=day).status for day in days] == [
        "none",
        "answered",
    ]


def test_search_loads_none_of_this(vault):
    script = f"""import sys, garner.cli.recall, garner
garner.Brain.open({str(vault.path)!r}).search("tea", keyword=True)
print([name for name in sys.modules if name.startswith(("garner.recall.compiled", "garner.knowledge"))])"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
