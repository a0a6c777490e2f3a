import pytest

from garner.markdown.parse import parse

ID = "64f1c2aa-0b1c-4d2e-8f3a-5b6c7d8e9f00"
LOGBOOK = ":LOGBOOK:\n  CLOCK: [2027-01-02 Sat 10:00:00]--[2027-01-02 Sat 10:05:00] =>  00:05:00\n  :END:"


def keys(text):
    return [block.key for block in parse(text).blocks]


def test_keys_never_change():
    """These are in people's adoption records. If this fails, the change un-vets their notes."""
    note = "---\nUp: [a, {b: c}]\n---\n# Kiln\nCafé 预算\n会议\n\n- [x] fire\n\n|a|b|\n|-|-|\n\n```sh\nls\n```"
    assert keys(note) == [
        "b6b4f8a1a25b5c07",
        "093aedacc5ab34bb",
        "ce42802209c0201c",
        "0cbabe2a26170d95",
        "6c7f6a634216cb89",
        "63410031500ef6e1",
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("fire the kiln", "  fire\nthe   kiln"),
        ("明天开预算会议ABC", "明天开\n预算会议\nABC"),
        ("> fire the kiln", "> fire\n> the kiln"),
        ("- fire", "12) fire"),
        ("# Kiln", "### Kiln ###"),
        ("# Kiln", "Kiln\n---"),
        ("Café", "Cafe\u0301"),
        ("|a|b|\n|-|-|\n|1|2|", "| a  | b |\n|:--|--|\n 1 | 2"),
        ("- [ ] fire 📅 2027-01-01", "* [x] fire 📅 2027-01-01 ✅ 2027-01-02 ^a1"),
        ("- TODO fire", f"- DONE fire\n  id:: {ID}\n  collapsed:: true\n  {LOGBOOK}"),
        ("- TODO a", '- DONE a\n  :LOGBOOK:\n  * State "DONE" from "TODO" [2027-01-02 Sat 10:00]\n  :END:'),
        ("- # Kiln", f"- # Kiln\n  id:: {ID}"),
        ("a b", "a %%x%%\n<!-- y -->\nb ^id"),
        ("---\na: [b, c]\n---", "---\nA:\n  - 'b' # x\n  - \"c\"\n---"),
        ("---\nup: [[Kiln]]\n---", '---\nup:\n- "[[Kiln]]"\n---'),
        ("---\na: b c\n---", "---\na: >-\n  b\n  c\n---"),
    ],
)
def test_layout_keeps_the_key(one, other):
    assert keys(one) == keys(other) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("fire", "Fire"),
        ("a part", "apart"),
        ("5 mg", "-5 mg"),
        ("- 5 mg", "- >5 mg"),
        ("- fire", "- [x] fire"),
        ("- fire", "- fire\n  id:: the pin is 1234"),
        ("- fire", "- fire\n  :LOGBOOK:\n  the pin is 1234\n  :END:"),
        ("- [x] fire", "- [x] fire ✅ never"),
        ("|a b|c|\n|-|-|", "|a|b c|\n|-|-|"),
        ("```\na\n```", "```words\na\n```"),
        ("---\na: b\n---", "a: b"),
        ("---\na: b\n---", "---\na: &words b\n---"),
        ("---\na: {b: c}\n---", "---\na: {d: c}\n---"),
        ("---\na: [b, c]\n---", "---\na: b c\n---"),
    ],
)
def test_rewording_changes_the_key(one, other):
    assert keys(one) != keys(other)
