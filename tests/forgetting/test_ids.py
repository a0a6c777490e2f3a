import pytest
from forgetting.leftovers import event, holding, left, mail, values
from support import CONTRACT, found

from garner.errors import InputError


def test_an_item_goes_with_what_quotes_it(vault, brain, agent, tmp_path):
    letter = mail(tmp_path, "one", "Ada now keeps a quokka at home.")
    (path,) = brain.ingest(letter, trust=True).paths
    brain.remember("Ada", "likes", "tea")
    brain.approve(agent.propose("Ada", "has", "a marsupial", evidence=path, quote="keeps a quokka").card)
    assert values(brain, "Ada") == ["a marsupial", "tea"]
    brain.forget(path)
    assert (values(brain, "Ada"), brain.ingest(letter).forgotten) == (["tea"], 1)
    assert left("quokka", vault) == left("marsupial", vault) == []
    brain.allow(path)
    assert brain.ingest(letter).added == 1


def test_every_version_of_an_item_goes_and_later_ones_stay_out(vault, brain, tmp_path):
    paths = brain.ingest([event(tmp_path, 1, "Quokka hall"), event(tmp_path, 2, "Wombat hall")], trust=True).paths
    brain.pages()
    brain.forget(paths[-1].rpartition("/")[2][:8])
    assert brain.ingest(event(tmp_path, 3, "Numbat hall"), trust=True).forgotten == 1
    assert left("quokka", vault) == left("wombat", vault) == left("pottery", vault) == []


def test_an_assertion_may_be_made_again(vault, brain):
    said = brain.remember("Wombat", "likes", "quokkas")
    brain.forget(said.id)
    assert left("quokka", vault) == left("wombat", vault) == []
    brain.remember("Wombat", "likes", "quokkas")
    assert (values(brain, "Wombat"), len(brain.page_history("Wombat").history)) == (["quokkas"], 1)


@pytest.mark.parametrize("in_a_note", [False, True])
def test_what_an_assertion_replaced_does_not_return(vault, brain, in_a_note):
    if in_a_note:
        vault.write("Ada.md", CONTRACT + "lives in:: Oslo\n")
    else:
        brain.remember("Ada", "lives in", "Oslo")
    brain.remember("Ada", "likes", "tea")
    brain.forget(brain.remember("Ada", "lives in", "Quokkaville").id)
    assert (values(brain, "Ada"), left("quokka", vault)) == (["tea"], [])
    brain.remember("Ada", "lives in", "Oslo")
    assert values(brain, "Ada") == ["Oslo", "tea"]


@pytest.mark.parametrize(("decide", "winner"), [("reject", "Quokkaville"), ("approve", "Wombatton")])
def test_the_loser_of_a_contradiction_does_not_return(vault, brain, decide, winner):
    vault.write("Ada.md", CONTRACT + "lives in:: Quokkaville\n\nlikes:: tea\n")
    vault.write("Miss Byron.md", CONTRACT + "lives in:: Wombatton\n")
    brain.merge("Miss Byron", "Ada")
    getattr(brain, decide)(brain.review().cards)
    assert values(brain, "Ada") == [winner, "tea"]
    brain.forget(winner)
    assert (values(brain, "Ada"), brain.review().cards) == (["tea"], [])
    assert holding(winner.lower(), vault.path / "_garner") == []


def test_a_rejected_value_stays_rejected(vault, brain, agent, tmp_path):
    (path,) = brain.ingest(mail(tmp_path, "one", "Ada has moved to Lima.")).paths
    proposal = ("Ada", "lives in", "Lima")
    brain.reject(agent.propose(*proposal, evidence=path, quote="moved to Lima", why="Zebra-417 said so").card)
    brain.forget("zebra-417")
    assert agent.propose(*proposal, evidence=path, quote="moved to Lima").status == "settled"
    assert left("zebra", vault) == []


def test_a_rollback_holds_when_its_revision_loses_a_claim(vault, brain):
    brain.remember("Ada", "likes", "tea")
    secret = brain.remember("Ada", "keeps", "quokkas")
    revision = brain.page("Ada").revision
    brain.remember("Ada", "plays", "chess")
    brain.rollback("Ada", revision)
    brain.forget(secret.id)
    assert (values(brain, "Ada"), left("quokka", vault)) == (["tea"], [])


def test_a_claim_goes_with_its_evidence_and_notes_are_listed(vault, brain):
    vault.write("Ada.md", CONTRACT + "likes:: tea\n")
    brain.remember("Ada", "keeps", "quokkas")
    ids = {claim.value: claim.id for claim in brain.page("Ada").claims}
    assert brain.forget(ids["quokkas"]).kind == "claim"
    noted = brain.forget(ids["tea"])
    assert (noted.records, [(place.path, place.line) for place in noted.notes]) == ({}, [("Ada.md", 6)])
    assert (values(brain, "Ada"), left("quokka", vault)) == (["tea"], [])


@pytest.mark.parametrize("decide", ["review", "approve", "reject"])
def test_a_card_goes_and_is_not_asked_again(vault, brain, agent, decide):
    vault.write("Ada.md", CONTRACT + "She keeps an animal.\n\nlikes:: tea\n")
    proposal = {"evidence": "Ada.md", "quote": "keeps an animal", "why": "a wombat told me"}
    card = agent.propose("Ada", "keeps", "quokkas", **proposal).card
    brain.review() if decide == "review" else getattr(brain, decide)(card)
    assert brain.forget(card).kind == "card"
    assert agent.propose("Ada", "keeps", "quokkas", **proposal).status == "settled"
    assert (brain.review().cards, values(brain, "Ada")) == ([], ["tea"])
    assert left("quokka", vault) == left("wombat", vault) == []


def test_a_note_is_not_forgotten_by_its_path(vault, brain):
    vault.write("Gate.md", CONTRACT + "Green.\n")
    with pytest.raises(InputError, match="your own note"):
        brain.forget("Gate.md")
    assert found(brain, "green") == ["Gate.md"]


def test_what_an_item_only_mentions_stays(brain, agent, tmp_path):
    letters = [mail(tmp_path, "one", "Bob is Robert, and he likes jam."), mail(tmp_path, "two", "Robert likes jam.")]
    first, second = brain.ingest(letters).paths
    brain.remember("Bob", "plays", "chess")
    brain.remember("Robert", "plays", "go")
    brain.merge("Bob", "Robert")
    agent.propose("Robert", "likes", "jam", evidence=second, quote="Robert likes jam")
    assert brain.forget(first).records == {"evidence": 1}
