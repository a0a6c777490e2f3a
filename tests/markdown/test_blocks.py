import pytest

from garner.markdown.model import Hold, Link, Section, Task
from garner.markdown.parse import parse, vetted_prefix


def outline(text):
    return [(b.kind.value, b.first, b.depth, b.quoted, b.text) for b in parse(text).blocks]


def texts(text):
    return [block.text for block in parse(text).blocks]


def test_every_kind_of_block():
    note = (
        "# Kiln\nFired\ntwice.\n\n- glaze\n\t- blue\n\n  more\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"
        "```query\ntag:x\n\ny\n```\n> [!tip] Title\n> body\n> - point\n\n---\n[r]: a.md\n[s]: b.md\n\n"
        "[^1]: Foot\n\n<div>x</div>\n\nSetext\n===\n"
    )
    assert outline(note) == [
        ("heading", 1, 1, False, "# Kiln"),
        ("paragraph", 2, 0, False, "Fired\ntwice."),
        ("item", 5, 1, False, "- glaze"),
        ("item", 6, 2, False, "\t- blue"),
        ("paragraph", 8, 1, False, "  more"),
        ("table-head", 10, 0, False, "| a | b |"),
        ("row", 12, 0, False, "| 1 | 2 |"),
        ("code", 14, 0, False, "```query\ntag:x\n\ny\n```"),
        ("paragraph", 19, 0, True, "> [!tip] Title"),
        ("paragraph", 20, 0, True, "> body"),
        ("item", 21, 1, True, "> - point"),
        ("paragraph", 24, 0, False, "[r]: a.md"),
        ("paragraph", 25, 0, False, "[s]: b.md"),
        ("paragraph", 27, 0, False, "[^1]: Foot"),
        ("html", 29, 0, False, "<div>x</div>"),
        ("heading", 31, 1, False, "Setext"),
    ]


def test_logseq_outlines():
    assert outline("## Clay\n\t- red\n\t\t- iron\n\t\t\t-\n- #+BEGIN_QUERY\n  [[a]]\n\n  b\n  #+END_QUERY") == [
        ("heading", 1, 2, False, "## Clay"),
        ("item", 2, 1, False, "\t- red"),
        ("item", 3, 2, False, "\t\t- iron"),
        ("code", 5, 1, False, "- #+BEGIN_QUERY\n  [[a]]\n\n  b\n  #+END_QUERY"),
    ]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("", []),
        ("a %%x%% b <!-- x --> c", ["a  b  c"]),
        ("a\n%% x %%\nb", ["a\n\nb"]),
        ("a %% x\n\n# x\n- x %%\n\nb", ["a ", "b"]),
        ("a\n\n%% x\n\nx", ["a"]),
        ("a\n\n<!-- x\n\nx", ["a"]),
        ("`%%` a `<!--` b", ["`%%` a `<!--` b"]),
        ("```\n%% a\n```\nb", ["```\n%% a\n```", "b"]),
        ("%%\n```\n%%\na %% x %%", ["a "]),
        ("%% ` %% a %% x ` %%", ["a "]),
        ("%%\n```mermaid\n%% x\nx\n```\n%%\na", ["a"]),
        ("a %<!-- -->% x", ["a "]),
        ("<!-- x --> `%%` a", ["`%%` a"]),
        ("a ^the-pin-is-1234", ["a"]),
        ("> a\n\n^id", ["> a"]),
    ],
)
def test_comments_and_ids_stay_out(note, expected):
    assert texts(note) == expected


def test_an_unclosed_comment_is_reported():
    assert [problem.line for problem in parse("a\n\nb %% c").problems] == [3]


@pytest.mark.parametrize(
    ("note", "held"),
    [
        ("a (Speculation)\n\nb", [1]),
        ("a ( *needs*\nconfirmation )\n\nb", [1]),
        ("> a (needs\n> confirmation)", [1]),
        ("a `(speculation)` %% (speculation) %% speculation", []),
        ("- a (speculation)\n  - b\n\n  c\n- d", [1, 2, 4]),
        ("-\n  a (speculation)\n\n  - b\n- c", [1, 4]),
        ("- a\n  - b (speculation)\n  - c", [2]),
        ("- a (speculation, 2026-01-01)\n- b (needs confirmation from Sam)\n- c (speculation is trading)", [1, 2]),
        ("## A (speculation)\nb\n> # q\n\n### C\nd\n## E\nf", [1, 2, 3, 5, 6]),
        ("> [!note] A (speculation)\n> b\n>\n> c\n\nd", [1, 2, 4]),
        ("|a|\n|-|\n|b (speculation)|\n|c|", [3]),
        ("---\nsummary: a (speculation)\nb: c\n---", [2]),
    ],
)
def test_how_far_a_mark_reaches(note, held):
    assert [block.first for block in parse(note).blocks if block.hold] == held


def test_private_and_forgotten_facts_are_withdrawn():
    note = (
        "<!--- gbrain:facts:begin -->\n|#|claim|kind|confidence|visibility|\n|-|-|-|-|-|\n"
        "|1|a|fact|1|world|\n|2|b|fact|1|private|\n|3|~~c~~|fact|1|world|\n\n|4|d|fact|1|Private|\n"
        "<!--- gbrain:facts:end -->\n\n|5|~~e~~|"
    )
    assert [block.first for block in parse(note).blocks if block.hold is Hold.WITHDRAWN] == [5, 6, 8]


def test_signed_sections():
    note = (
        "## 2026-06-25 — Codex\n<!-- policy:v1 -->\na\n### Sub\nb\n## 2026-06-26 - Trip to Lima\nc\n"
        "## Plain\n### Found <!-- src:chat:1 -->\nd\n"
    )
    assert parse(note).sections == (
        Section(1, 5, "Codex", "2026-06-25", True),
        Section(6, 7, "Trip to Lima", "2026-06-26", False),
        Section(9, 10, "", "", True),
    )


def test_links():
    note = (
        "[[Cafe\u0301#Menu|eat]] ![[a.png]] [x](../My%20Note.md#part) [[#Top]]\n"
        "`[[Ghost]]` [sic] [^1] [u](https://example.org/a) \\[[no]] %%[[no]]%%\n\n"
        "|a|\n|-|\n|[[Kiln\\|oven]]|\n\n[r]: <b c.md>"
    )
    assert [link for block in parse(note).blocks for link in block.links] == [
        Link("Café", 1, "Menu", "eat"),
        Link("a.png", 1, embed=True),
        Link("../My Note.md", 1, "part", "x", wiki=False),
        Link("", 1, "Top"),
        Link("Kiln", 6, label="oven"),
        Link("b c.md", 8, label="r", wiki=False),
    ]


def test_tags():
    note = "# H #Clay/Red, #12 `#no` http://a.b/#no [[a #no]] [a](#no) C# #[[Two Words]] #预算。 #🌱 **#b**"
    assert parse(note).blocks[0].tags == ("clay/red", "two words", "预算", "🌱", "b")


def test_tasks():
    note = "- [ ] a\n- [x] b\n1. [/] c\n- DONE d\n- TODO e\n- TODOS\n- [x](y)"
    assert [block.task for block in parse(note).blocks] == [
        *(Task(" ", False), Task("x", True), Task("/", False), Task("DONE", True), Task("TODO", False)),
        *(None, None),
    ]


@pytest.mark.parametrize("old", ["Fire [[Kiln]] #a\nslowly.", "- [ ] Fire #a ^id", "> Fire\n> it #a"])
def test_an_appended_scribble_is_split_off(old):
    (adopted,) = parse(old).blocks
    (grown,) = parse(old + "\nmaybe [[Oven]] #b\nor not").blocks
    head, rest = vetted_prefix(grown, {adopted.key})
    assert head == adopted
    assert (rest.text, rest.first, rest.tags) == ("maybe [[Oven]] #b\nor not", head.last + 1, ("b",))
    assert rest.links == (Link("Oven", rest.first),)
    assert vetted_prefix(grown, {"0" * 16}) is None
