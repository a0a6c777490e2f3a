import pytest

from garner.markdown.model import Link
from garner.markdown.parse import parse


def properties(text):
    return {block.name: block.values for block in parse(text).blocks if block.name}


@pytest.mark.parametrize(
    ("yaml", "expected"),
    [
        ("aliases: [no, 010, 1.10, 12:30]", {"aliases": ("no", "010", "1.10", "12:30")}),
        ("Type: Permanent\ntags:\ndue: 2031-02-30", {"type": ("Permanent",), "tags": (), "due": ("2031-02-30",)}),
        ("tag: a, B c\nalias: One, Two words", {"tags": ("a", "B", "c"), "aliases": ("One", "Two words")}),
        ('aliases: ["Doe, Jo"]\ntags: ["#a"]', {"aliases": ("Doe, Jo",), "tags": ("a",)}),
        ("a:\n  b: [c, {d: e}]", {"a": ("c", "e")}),
        ("a: b # c\u2028type: permanent", {"a": ("b",)}),
        ("a: &t inbox\ntype: *t", {"a": ("inbox",), "type": ("inbox",)}),
        ('{\n "type": "inbox",\n "tags": ["a"]\n}', {"type": ("inbox",), "tags": ("a",)}),
        ('{"type": "inbox", "a": 1}', {"type": ("inbox",), "a": ("1",)}),
        ("title: Plan: two\ntype: decision", {"type": ("decision",)}),
    ],
)
def test_values(yaml, expected):
    assert properties(f"\n---\n{yaml}\n---\n") == expected


def test_text_lines_and_links():
    note = parse("---\n# x\né: b # x\nup:\n  # x\n  - [[Kiln]]\nc: | # x\n  # d %%x%%\n---\nbody")
    assert [(block.first, block.text, block.links) for block in note.blocks] == [
        (3, "é: b", ()),
        (4, "up:\n \n  - [[Kiln]]", (Link("Kiln", 6),)),
        (7, "c: |\n  # d", ()),
        (10, "body", ()),
    ]


@pytest.mark.parametrize("start", ["", "- "])
def test_logseq_page_properties(start):
    note = f"{start}alias:: One, [[Two, too]]\n  tags:: a b, #c\n- body:: text\n  more\n\ntype:: inbox"
    expected = {"aliases": ("One", "Two, too"), "tags": ("a b", "c")}
    assert properties(note) == expected | ({"body": ("text",)} if start else {})


@pytest.mark.parametrize(
    ("yaml", "unclear", "lines"),
    [
        ("a: b\ntitle: Plan: two", {"title"}, [3]),
        ("title: Blood type: A\nmade: {{date}}", {"title", "made"}, [2, 3]),
        ("type: inbox\nType: permanent", {"type"}, [3]),
        ("a: b\n  type: inbox", {"a", "type"}, [2]),
        (" draft: true\na: b", {"draft"}, [2]),
        ("tags:\n  type: inbox", {"tags", "type"}, [2]),
        ("draft:: true", {"draft"}, [2]),
        ("type:inbox", {"type"}, [2]),
        ("a: b\ndraft = true", {"draft"}, [3]),
        ('a: "b\nvisibility: private\nc: d"', {"visibility", "c"}, [2]),
        ("<<: {type: inbox}", {"type", "draft", "visibility"}, [2]),
        ('{"a": "b" "c", "draft": true}', {"a", "draft"}, [2]),
        pytest.param("a: " + "[" * 100_000, {"a"}, [2], id="deep"),
    ],
)
def test_broken_frontmatter(yaml, unclear, lines):
    note = parse(f"---\n{yaml}\n---\nbody")
    assert set(note.unclear) == unclear
    assert [problem.line for problem in note.problems] == lines
    assert [block.text for block in note.blocks if not block.name] == ["body"]


def test_an_alias_bomb_is_a_problem():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    note = parse(f"---\na0: &a0 x\n{levels}type: decision\n---\n")
    assert [block.name for block in note.blocks] == ["a0", "type"]
    assert note.problems


def test_unclosed_frontmatter():
    note = parse("---\na: b\n\ntype: permanent\n\nbody")
    assert (note.unclear, [problem.line for problem in note.problems]) == (("a", "type"), [1])
    assert [block.text for block in note.blocks] == ["a: b", "type: permanent", "body"]
    assert parse("---\nOnly a rule above.").problems == ()
