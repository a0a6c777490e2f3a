import pytest

from garner.rules.sensitive import classify


@pytest.mark.parametrize(
    ("predicate", "value", "expected"),
    [
        ("allergies", "peanuts", "health"),
        ("bloodType", "A", "health"),
        ("event", "Diagnosed with asthma", "health"),
        ("takes", "20 mg at night", "health"),
        ("salary", "61,000", "money"),
        ("fact", "She owes Bo $400", "money"),
        ("pays with", "4111 1111 1111 1111", "money"),
        ("passport_number", "X123", "identity"),
        ("fact", "It is 000-12-3456", "identity"),
        ("wifi password", "open sesame", "credentials"),
        ("fact", "The door code is 4821", "credentials"),
        ("daughter's school", "Elm Primary", "child"),
        ("fact", "Our 7-year-old goes to Elm Primary", "child"),
        ("fact", "My son has asthma", "child"),
        ("arr", "$4M", None),
        ("revenue", "$4M", None),
        ("net income", "$1M", None),
        ("project health", "green", None),
        ("condition", "used", None),
        ("advice", "Reset your password monthly", None),
        ("isbn", "9780000000002", None),
        ("phone", "+44 20 7946 0000", None),
        ("birthday", "1980-01-01", None),
        ("child", "Mia", None),
        ("handled by", "Sam", None),
    ],
)
def test_classes(predicate, value, expected):
    assert classify(predicate, value, about_child=False) == expected


@pytest.mark.parametrize(
    ("predicate", "value", "expected"),
    [
        ("dateOfBirth", "2019-01-01", "child"),
        ("school", "Elm Primary", "child"),
        ("lives in", "Lima", "child"),
        ("place", "the pool", "child"),
        ("reach at", "+44 20 7946 0000", "child"),
        ("maths grade", "B", "child"),
        ("allergy", "peanuts", "child"),
        ("passport", "X123", "identity"),
        ("favourite colour", "green", None),
        ("member of", "the Parks", None),
    ],
)
def test_a_childs_details(predicate, value, expected):
    assert classify(predicate, value, about_child=True) == expected
