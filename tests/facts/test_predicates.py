import pytest

from garner.knowledge import findings
from garner.knowledge.predicates import canonical, holds_one, spellings
from garner.rules.policy import Policy


@pytest.mark.parametrize(
    "same",
    [
        ("employer", "Works_At", "worksAt", "works-for"),
        ("birthday", "dateOfBirth", "DOB"),
        ("phone", "Phone Numbers", "tel"),
        ("allergy", "allergies", "allergic to"),
        ("kiln size", "kilnSize"),
    ],
)
def test_spellings_of_one_predicate(same):
    assert set(map(canonical, same)) == {same[0]}


def test_different_meanings_stay_apart():
    words = ("owner", "owners", "handled by", "company", "employer", "address", "lives in", "place", "born", "birthday")
    assert tuple(map(canonical, words)) == words


def test_the_constants_are_canonical():
    for name in ("EVENT", "HANDLED_BY", "ATTENDEE", "TIME", "PLACE", "CANCELLED", "MEMBER_OF"):
        assert canonical(getattr(findings, name)) == getattr(findings, name)


def test_what_holds_one_value():
    keys = ("handled by", "time", "place", "employer", "phone", "email", "attendee", "kiln size", "glaze")
    policy = Policy(single_valued=("kilnSize",))
    assert [key for key in keys if holds_one(key, policy)] == ["handled by", "time", "place", "employer", "kiln size"]


def test_spellings_lead_back_to_their_key():
    assert "works at" in spellings("employer")
    assert set(map(canonical, spellings("employer"))) == {"employer"}
    assert spellings("glaze") == ("glaze",)
