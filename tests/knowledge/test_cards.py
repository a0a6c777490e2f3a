import json
import shutil
from datetime import timedelta

import pytest
import time_machine
from support import CONTRACT, Vault, at_a_terminal, claims, stored

from garner import Actor, Brain, Role
from garner.errors import InputError, NotFoundError, StaleError
from garner.review import cards


@pytest.fixture
def card(vault, brain, contact):
    vault.write("Ada.md", "employer:: Acme")
    brain.adopt(".", standing=True)
    contact("Ada", "ORG:Globex")
    [only] = brain.review().cards
    return only


def test_a_contradiction_waits_while_the_old_claim_is_served_as_contested(brain, agent, card):
    assert (card.kind, card.text) == ("contradiction", "- employer: Acme\n+ employer: Globex")
    assert [hit.way for hit in card.evidence] == ["trusted", "standing"]
    assert claims(brain, "Ada") == claims(agent, "Ada") == ["employer: Acme ?"]
    assert (brain.page("Ada").cards, agent.page("Ada").cards) == ([card.id], [])


@pytest.mark.parametrize(
    ("decide", "served"),
    [
        (lambda brain, card: brain.approve(card), "employer: Globex"),
        (lambda brain, card: brain.approve(card, edit="Initech"), "employer: Initech"),
        (lambda brain, card: brain.reject(card), "employer: Acme"),
        (lambda brain, card: brain.reject(card, mute=True), "employer: Acme"),
    ],
)
def test_a_decision_holds_is_not_asked_again_and_can_be_undone(vault, brain, contact, card, decide, served):
    decide(brain, card.id)
    contact("Ada", "ORG:Globex", "TEL:555-0100")
    vault.move("Ada.md", "People/Ada.md")
    assert (claims(brain, "Ada")[0], brain.review().cards) == (served, [])
    with pytest.raises(StaleError, match="already"):
        brain.approve(card.id)
    brain.undo(card.id)
    assert (claims(brain, "Ada")[0], [c.id for c in brain.review().cards]) == ("employer: Acme ?", [card.id])


def test_muting_also_silences_other_values(brain, contact, card):
    brain.reject(card, mute=True)
    contact("Ada", "ORG:Initech")
    queue = brain.review()
    assert (queue.cards, queue.muted) == ([], 1)


def test_a_persons_later_word_beats_their_rejection(brain, card):
    brain.reject(card)
    brain.remember("Ada", "employer", "Globex")
    assert claims(brain, "Ada") == ["employer: Globex"]


def test_a_card_whose_cause_has_gone_closes_itself(vault, brain, card):
    vault.write("Ada.md", "employer:: Globex")
    with pytest.raises(NotFoundError):
        brain.approve(card.id)
    assert (claims(brain, "Ada"), brain.review().cards) == (["employer: Globex"], [])


def test_values_of_a_many_valued_predicate_never_contradict(brain, contact):
    contact("Ada", "TEL:555-0100")
    contact("Ada", "TEL:555-0199")
    assert (len(claims(brain, "Ada")), brain.review().cards) == (2, [])


def test_rival_decisions_converge_on_the_narrower(vault, brain, card, tmp_path):
    other = Vault(shutil.copytree(vault.path, tmp_path / "other"))
    with other.open() as there:
        there.reject(card.id)
        brain.approve(card.id)
    for file in stored(other).keys():  # noqa: SIM118
        if not (copy := vault.path / file.relative_to(other.path)).exists():
            vault.write(copy, file.read_bytes())
    assert claims(brain, "Ada") == ["employer: Acme"]


def test_two_contacts_with_one_address_are_offered_as_a_merge(brain, contact):
    contact("Bob Stone", "EMAIL:bob@example.com", "TEL:555-0100")
    contact("Robert Stone", "EMAIL:bob@example.com")
    [card] = brain.review().cards
    brain.approve(card)
    assert (brain.page("Bob Stone").name, brain.review().cards) == ("Robert Stone", [])
    brain.undo(card.id)
    assert brain.page("Bob Stone").name == "Bob Stone"


def test_a_proposal_only_ever_makes_a_card_and_approval_vets_just_its_quote(brain, agent, mail):
    source = mail("canary before. Ada has moved\nto Lima for good. canary after.")
    arguments = ("Ada", "lives in", "Lima")
    proposed = agent.propose(*arguments, evidence=source, quote="Ada has moved to Lima")
    assert agent.propose(*arguments, evidence=source, quote="moved to Lima for good") == proposed
    [card] = brain.review().cards
    assert (card.id, card.producer, card.evidence[0].vetted) == (proposed.card, "agent Scout", False)
    assert claims(brain, "Ada") == []

    brain.approve(card.id)

    [cited] = agent.page("Ada").claims[0].evidence
    assert (cited.text, cited.way, cited.path) == ("Ada has moved\nto Lima", "approved", source)
    assert "canary" not in repr(agent.page("Ada")) + repr(agent.search("Ada Lima canary", keyword=True))
    assert agent.propose(*arguments, evidence=source, quote="Ada has moved to Lima").status == "settled"


def test_an_approval_is_refused_when_its_target_changed_since_it_was_shown(brain, agent, mail):
    brain.remember("Ada", "lives in", "Oslo")
    agent.propose("Ada", "lives in", "Lima", evidence=mail("Ada moved to Lima."), quote="Ada moved to Lima")
    [card] = brain.review().cards
    brain.remember("Ada", "lives in", "Rome")
    for shown in (card, card.id):
        with pytest.raises(StaleError, match="since you saw it"):
            brain.approve(shown)
    assert brain.review().cards[0].text == "- lives in: Rome\n+ lives in: Lima"
    brain.approve(card.id)
    assert (claims(brain, "Ada"), brain.review().cards) == (["lives in: Lima"], [])


def test_a_storm_fills_only_its_own_cap_and_bulk_is_recorded(vault, brain, agent, mail, card):
    vault.set_policy("cards_per_producer: 3")
    source = mail("A long list of things that Bo likes.")
    for number in range(7):
        agent.propose("Bo", "likes", f"thing {number}", evidence=source, quote="things that Bo likes")
    with Brain.open(vault.path, actor=Actor("agent", Role.AGENT, name="Quiet")) as quiet:
        quiet.propose("Bo", "likes", "lists", evidence=source, quote="A long list")
    queue = brain.review()
    assert sorted(card.producer for card in queue.cards) == ["agent Quiet", *["agent Scout"] * 3, "contradictions"]
    assert queue.held == [cards.Held("agent Scout", "proposal", 4)]

    brain.reject([card for card in queue.cards if card.producer == "agent Scout"])
    brain.approve(card)

    assert (len(brain.review().cards), brain.review().held[0].cards) == (4, 1)
    recorded = [(said.outcome, said.bulk) for _, said in cards.decisions(brain._spaces[0].db)]
    assert sorted(recorded) == [("approved", False), *[("rejected", True)] * 3]


def test_two_values_for_one_thing_cannot_be_approved_together(brain, agent, mail):
    source = mail("Ada is in Lima or Oslo.")
    for city in ("Lima", "Oslo"):
        agent.propose("Ada", "lives in", city, evidence=source, quote="in Lima or Oslo")
    with pytest.raises(InputError, match="one at a time"):
        brain.approve(brain.review().cards)


def test_sixty_days_of_sweeps_over_seven_contradictions(vault, brain, contact):
    names = [f"Zed{letter}" for letter in "abcdefg"]
    for name in names:
        vault.write(f"{name}.md", CONTRACT + "employer:: Acmezz")
        contact(name, "ORG:Globexx")
    brain.nightly(keyword=True)

    with time_machine.travel(timedelta(1), tick=False) as clock:
        brain.nightly(keyword=True)  # which digests the day of the imports
        before, seen = stored(vault), set()
        # Hourly for two days. Steps of five hours then fall on every day, and on every hour of the clock.
        for number, hours in enumerate([1] * 48 + [5] * 280, 1):
            clock.shift(timedelta(hours=hours))
            if number % 82 == 0:  # `review` sweeps too, and builds no scratch brains for the evals
                assert brain.nightly(keyword=True).revisions == 0
            seen.update(card.id for card in brain.review().cards)

    assert (len(seen), stored(vault)) == (7, before)
    assert [len(brain.page_history(name).history) for name in names] == [1] * 7
    events = [
        json.loads(line)["data"]
        for file, data in before.items()
        if "journal" in file.parts
        for line in data.splitlines()
    ]
    assert {key for event in events for key in event} == {"id", "at", "actor", "role", "surface", "action", "records"}
    assert not any(word in json.dumps(events).lower() for word in ("zed", "acmezz", "globexx", "employer", *seen))


def test_review_is_a_keyboard_walk(vault, brain, contact):
    for name in ("Ada", "Bo", "Cy", "Di"):
        vault.write(f"{name}.md", CONTRACT + "employer:: Acme")
        contact(name, "ORG:Globex")
    order = [card.change["subject"] for card in brain.review().cards]
    keys = [("[q]uit", key) for key in "ruase"] + [("Value", "Initech\n"), ("[q]uit", "R"), ("these 1?", "y\n")]

    shown = at_a_terminal(vault, ["review"], keys)

    assert "+ employer: Globex" in shown and "Reopened" in shown and "Decided 3 cards; 1 left." in shown
    assert [claims(brain, name)[0].split(": ")[1] for name in order] == ["Globex", "Acme ?", "Initech", "Acme"]


def test_the_command_line(vault, garner, card):
    [listed] = garner("review", json=True)["cards"]
    assert {"id", "kind", "title", "text"} <= listed.keys()
    assert "Approved: Ada" in garner("approve", card.id[:6]).stdout
    garner("undo", card.id, json=True)
    garner("reject", card.id, json=True)
    assert garner("remember", "Ada", "low", "-5", "--from", "2026-01-01", json=True)["id"]
    page = garner("page", "Ada", json=True)
    assert [(claim["predicate"], claim["value"]) for claim in page["claims"]] == [("employer", "Acme"), ("low", "-5")]
    assert "low: -5 (since 2026-01-01) [2]" in garner("page", "Ada").stdout
    assert garner("page", "Ada", "--history", json=True)["revision"] == page["revision"]
    garner("rollback", "Ada", "1", json=True)
    assert "(served now, pinned)" in garner("page", "Ada", "--history").stdout
    assert garner("pages").stdout.split() == ["Ada", "person", "page", "1", "claim"]
    assert "Garner: " in garner("nightly", "--keyword").stdout


def test_the_cards_of_one_import_come_a_subject_at_a_time(brain, tmp_path):
    names, book = ("Ada", "Bo", "Cy"), tmp_path / "book.vcf"
    lines = "BDAY:2020-04-17\nTEL:555-0100\nTEL:555-0101"
    book.write_text("".join(f"BEGIN:VCARD\nFN:{name}\n{lines}\nEND:VCARD\n" for name in names))
    brain.ingest(book, trust=True)
    assert [card.change["subject"] for card in brain.review().cards] == [name for name in names for _ in range(3)]
