"""Remembered facts, asked for in other words than they were told in."""

from datetime import date

import pytest


def said(brain, question, **options):
    answer = brain.ask(question, keyword=True, **options)
    return answer.answer if answer.status == "answered" else None


def ingest_card(brain, tmp_path, *fields):
    (tmp_path / "card.vcf").write_text("\n".join(["BEGIN:VCARD", "VERSION:3.0", *fields, "END:VCARD"]))
    brain.ingest(tmp_path / "card.vcf", trust=True)


@pytest.mark.parametrize(
    ("fact", "question", "answer"),
    [
        (("Cy", "married to", "Ann"), "Who is Ann's spouse?", "Ann, spouse: Cy."),
        (("Cy", "married to", "Ann"), "Who is married to Cy?", "Cy is married to Ann."),
        (("Ann", "sister", "Di"), "Who are Di's siblings?", "Di, sibling: Ann."),
        (("Ann", "sister", "Di"), "Who is Di's sister?", None),
        (("Drill", "is in", "the garage"), "Where is the drill?", "Drill is in the garage."),
        (("Tyre", "kept in", "the shed"), "Where do we keep the tyre?", "Tyre is kept in the shed."),
        (("Ann", "interested in", "Peru"), "Where is Ann?", None),
        (("Will", "lives in", "Bath"), "Where does Will live?", "Will lives in Bath."),
        (("May Ito", "desk", "4F"), "What is May's desk?", "May Ito, desk: 4F."),
        (("Ann", "drives", "a Fiat"), "What car does Ann drive?", "Ann, drives: a Fiat."),
        (("Ann", "likes", "tea"), "What car does Ann like?", None),
        (("Ann", "favourite colour", "red"), "What is Ann's favorite color?", "Ann, favourite colour: red."),
        (("Ann", "lives in", "Lima"), "Does Ann live in Oslo?", "Ann lives in Lima."),
        (("Ann", "lives in", "Lima"), "Does Ann Quill live in Oslo?", None),
        (("Emma", "author", "Jane"), "Who wrote Emma?", "Emma, author: Jane."),
        (("Emma", "author", "Jane"), "What did Jane write?", "Emma, author: Jane."),
        (("Alien", "director", "Ridley"), "Who directed Alien?", "Alien, director: Ridley."),
        (("Acme", "founder", "Ann"), "What did Ann found?", "Acme, founder: Ann."),
        (("Bins", "handled by", "Sam"), "What does Sam handle?", "Bins is handled by Sam."),
    ],
)
def test_a_fact_is_found_in_other_words(brain, fact, question, answer):
    brain.remember(*fact)
    assert said(brain, question) == (answer and f"{answer} [1]")


def test_a_successor_holds_from_the_day_that_it_replaced_the_old_value(brain):
    brain.remember("Cy", "lives in", "Oslo")
    brain.remember("Cy", "lives in", "Lima")
    assert f"Cy lives in Lima (since {date.today()})" in said(brain, "What changed about Cy this month?")
    assert said(brain, "Where did Cy live before Lima?").startswith("Cy lives in Oslo (until")


def test_a_value_that_ran_out_dates_no_other(brain):
    brain.remember("Cy", "lives in", "Oslo", since="2019-01-01", until="2020-01-01")
    brain.remember("Cy", "lives in", "Lima")
    assert "2020-01-02" not in said(brain, "Where does Cy live?")


@pytest.mark.parametrize(("decision", "answer"), [("approve", "Globex (since {})"), ("reject", "Acme")])
def test_a_contradiction_is_a_change_only_if_approved(vault, brain, tmp_path, decision, answer):
    vault.write("Ada.md", "---\nemployer: Acme\n---\n")
    brain.adopt(["."])
    ingest_card(brain, tmp_path, "FN:Ada", "ORG:Globex")
    getattr(brain, decision)([card.id for card in brain.review().cards])
    assert said(brain, "Where does Ada work?") == f"Ada, employer: {answer.format(date.today())}. [1]"


def test_when_something_began(brain):
    brain.remember("Ada", "lives in", "Lima", since="2020-06-01")
    brain.remember("Ada", "likes", "Rome", since="2020-06-01")
    answer = "Ada lives in Lima (since 2020-06-01). [1]"
    assert said(brain, "When did Ada move to Lima?") == said(brain, "When did Ada start living in Lima?") == answer
    assert said(brain, "When did Ada move to Rome?") is None


def test_the_question_word_is_about_the_last_hop(brain):
    brain.remember("Bob", "manager", "Ann")
    brain.remember("Ann", "lives in", "Quito")
    assert said(brain, "Where does Bob's manager live?") == "Bob, manager: Ann. [1]\nAnn lives in Quito. [2]"


def test_a_known_page_offers_its_nearest_claims(brain):
    brain.remember("Ada", "desk", "4F")
    brain.remember("Ada", "favourite tea", "sencha")
    answer = brain.ask("What is Ada's favourite coffee?", keyword=True)
    assert answer.status == "related"
    assert "sencha" in answer.citations[0].text


def test_the_nearest_claims_are_never_private(brain, agent):
    brain.remember("Ada", "desk", "4F", private=True)
    assert agent.ask("What is Ada's favourite coffee?", keyword=True).citations == []


def test_a_contact_keeps_its_labels(brain, tmp_path):
    ingest_card(brain, tmp_path, "FN:Pat", "TEL;TYPE=CELL:555-1", "TEL;TYPE=WORK:555-2")
    assert said(brain, "What is Pat's work phone?") == "Pat, work phone: 555-2. [1]"
    assert said(brain, "What is Pat's mobile number?") == "Pat, mobile: 555-1. [1]"
    assert said(brain, "What is Pat's phone?").count("555") == 2
    assert said(brain, "What is Pat's home phone?") is None
