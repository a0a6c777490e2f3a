"""Contacts of one name."""

import pytest
from import_samples import card
from support import claims, stored

from garner.errors import InputError

ACME = ("ORG:Acme", "TEL:555-0100")
GLOBEX = ("ORG:Globex", "TEL:555-0199")


def test_two_in_one_address_book_are_two_people(brain, tmp_path):
    book = tmp_path / "book.vcf"
    book.write_text(card("FN:Mike", "TEL:555-0100") + card("FN:Mike", "TEL:555-0199"))
    brain.ingest(book, trust=True)
    assert claims(brain, "Mike (555-0199)") == ["phone: 555-0199"]
    with pytest.raises(InputError, match=r"Mike \(555-0100\) or Mike \(555-0199\)"):
        brain.page("Mike")


def test_a_namesake_parts_the_page_for_as_long_as_it_is_trusted(brain, contact):
    contact("Sam Lee", *ACME)
    alone = claims(brain, "Sam Lee")
    other = contact("Sam Lee", *GLOBEX, trust=False)
    assert claims(brain, "Sam Lee") == alone
    brain.trust(other)
    assert claims(brain, "Sam Lee (Acme)") == alone and brain.review().cards == []
    brain.forget(other)
    assert (brain.page("Sam Lee").name, claims(brain, "Sam Lee")) == ("Sam Lee", alone)


def test_a_changed_card_stays_the_same_person(brain, contact):
    contact("Sam Lee", *ACME, "EMAIL:sam@acme.example")
    contact("Sam Lee", "ORG:Globex", "TEL:+1 (202) 555 0100", "EMAIL:sam@globex.example")
    assert brain.page("Sam Lee").name == "Sam Lee"


def test_two_can_be_merged(brain, contact):
    contact("Sam Lee", *ACME)
    contact("Sam Lee", *GLOBEX)
    brain.merge("Sam Lee (Globex)", "Sam Lee (Acme)")
    assert {"phone: 555-0100", "phone: 555-0199"} <= set(claims(brain, "Sam Lee"))


def test_a_private_namesake_changes_nothing_for_agents(agent, contact):
    contact("Sam Lee", *ACME)
    before = agent.page("Sam Lee")
    contact("Sam Lee", *GLOBEX, "CLASS:PRIVATE")
    assert agent.page("Sam Lee") == before


def test_forgetting_one_leaves_the_other(vault, brain, contact):
    contact("Sam Lee", *ACME)
    contact("Sam Lee", *GLOBEX)
    brain.pages()
    brain.forget("Sam Lee (Globex)")
    assert claims(brain, "Sam Lee") == ["employer: Acme", "phone: 555-0100"]
    assert not any(b"555-0199" in data for data in stored(vault).values())
