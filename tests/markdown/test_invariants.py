"""What must hold for any text, however tangled."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from garner.markdown.edits import retarget_links
from garner.markdown.parse import parse

QUICK = settings(derandomize=True, max_examples=300, deadline=None, database=None)
PLAIN = [
    *("\n", "\n", "\n\n", "word", "word", " ", "  ", "é", "预", "- ", "1. ", "> ", "# ", "|", "|-|", "==="),
    *("[ ] ", "[[a]]", "[b](c)", "[r]: d", "[^1]: ", "#t", "(speculation)", "[!note]", "<div>", "*", "k:: "),
]
TRICKY = [
    *("---\n", "a: ", "`", "```", "\t", "    ", "%%", "<!--", "-->", "[", "]", "{", '"', "\\", " ^id", "&a "),
    *("*a", "\0", "\x0c", "\x85", "\u2028", "\ud800", ": ", "? ", "!", "(", ")", "#+BEGIN_SRC", "#+END_SRC"),
]


def notes(pieces):
    return st.lists(st.sampled_from(pieces), max_size=40).map("".join)


any_note = notes(PLAIN + TRICKY) | notes(PLAIN + TRICKY).map("---\na: {}\n---\nword".format)


@QUICK
@given(any_note)
def test_lines_are_accounted_for(text):
    previous = 0
    for block in parse(text).blocks:
        assert previous < block.first <= block.last <= text.count("\n") + 1
        assert block.text.count("\n") == block.last - block.first
        assert re.fullmatch("[0-9a-f]{16}", block.key)
        assert all(block.first <= link.line <= block.last for link in block.links)
        previous = block.last


@QUICK
@given(notes([*PLAIN, "`", "```", "\t", "    "]))
def test_no_word_is_lost(text):
    assert sum(block.text.count("word") for block in parse(text).blocks) == text.count("word")


@QUICK
@given(any_note, st.sampled_from(["\r\n", "\r"]))
def test_bom_and_line_ends_make_no_difference(text, end):
    spelled = "\ufeff" + text.replace("\n", end)
    assert parse(spelled) == parse(text)
    assert retarget_links(spelled, lambda link: None) == spelled


@QUICK
@given(notes(PLAIN), notes(PLAIN), notes(PLAIN), st.sampled_from([("%%", "%%"), ("<!--", "-->")]))
def test_comments_never_leak(before, inside, after, marks):
    note = parse(f"{before}\n.{marks[0]}secret{inside}#secret [[secret]] {marks[1]}{after}")
    assert "secret" not in repr([block for block in note.blocks if block.kind != "code"])
