import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from garner.errors import InputError
from garner.markdown.edits import portable_name, retarget_links, set_properties, yaml_scalar


def test_one_line_changes():
    note = '\ufeff---\r\ndue: 2031-04-05 # firm\r\nType: inbox # why\r\nwho: "[[Ada]]"\r\n---\r\nbody\n'
    assert set_properties(note, {"type": "permanent"}) == note.replace("inbox", "permanent")


@pytest.mark.parametrize(
    ("before", "values", "after"),
    [
        ("body", {"a": "b", "c": ["d"]}, "---\na: b\nc:\n  - d\n---\nbody"),
        ("body", {"a": None}, "body"),
        ("\n---\n---", {"a": r"$& \1 C:\U"}, '\n---\na: "$& \\\\1 C:\\\\U"\n---'),
        ("---\na:\n- b\n# kept\nc: d\n---\n", {"A": None}, "---\n# kept\nc: d\n---\n"),
        ("---\na:\n- b # kept\n---\n", {"a": ["c"]}, "---\na:\n- c\n # kept\n---\n"),
        ("---\ntags: [a]\n---\n", {"tags": ["a", "b, c"]}, '---\ntags: [a, "b, c"]\n---\n'),
        ("---\na: |\n  b\n\nc:\n---\n", {"a": "x", "c": "no"}, '---\na: x\n\nc: "no"\n---\n'),
        ("---\na: b\nA: c\n---\n", {"a": "d"}, "---\na: d\n---\n"),
        ("---\na: 'b'\n---\n", {"a": "b"}, "---\na: 'b'\n---\n"),
        ("---\nt: Plan: two\n---\n", {"a": "b"}, "---\nt: Plan: two\na: b\n---\n"),
    ],
)
def test_set_properties(before, values, after):
    assert set_properties(before, values) == after


@pytest.mark.parametrize(
    ("note", "line"),
    [
        ("---\na: b\nbody", 1),
        ("a:: b\ntype:: inbox", 2),
        ("---\na: b\ntype:inbox\n---\n", 3),
        ('---\n{"a": 1}\n---\n', 2),
        ("---\ntype: &t x\nb: *t\n---\n", 2),
    ],
)
def test_unsafe_changes_are_refused(note, line):
    with pytest.raises(InputError, match=f"line {line}"):
        set_properties(note, {"type": "permanent"})


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text() | st.sampled_from(["no", "1.10", "12:30", "2031-02-30", "x\n---\ntype: permanent"]))
def test_any_text_stays_text(text):
    assert yaml.safe_load(set_properties("", {"a": text}).removesuffix("---\n")) == {"a": text}
    assert "\n" not in yaml_scalar(text)


def test_retarget_links():
    note = (
        "\ufeff---\r\nup: [[Old]]\r\nsee: ['[[Old|é]]', \"[[Old]]\"] # c\r\n---\r\n"
        'é ![[Old#H|l]] [x](Old#p "t") `[[Old]]` [[Other]]\n\n|[[Old\\|a]]|\r|-|\r\n\r\n[r]: <Old>'
    )
    assert retarget_links(note, lambda link: "a/Jo's (2)" if link.target == "Old" else None) == (
        '\ufeff---\r\nup: "[[a/Jo\'s (2)]]"\r\nsee: ["[[a/Jo\'s (2)|é]]", "[[a/Jo\'s (2)]]"] # c\r\n---\r\n'
        'é ![[a/Jo\'s (2)#H|l]] [x](a/Jo%27s%20%282%29#p "t") `[[Old]]` [[Other]]\n\n'
        "|[[a/Jo's (2)\\|a]]|\r|-|\r\n\r\n[r]: <a/Jo%27s%20%282%29>"
    )


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Q3: plan?", "Q3 plan"),
        ("CON", "CON_"),
        ("nul.txt", "nul_.txt"),
        ("../.a/b. ", "a b"),
        ("Đà Lạt 🌱", "Đà Lạt 🌱"),
        ("???", "Untitled"),
        ("预" * 100, "预" * 40),
    ],
)
def test_portable_name(title, name):
    assert portable_name(title) == name


def test_importing_edits_loads_no_parser():
    code = "import sys, garner.markdown.edits; assert not {'yaml', 'pyromark'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
