from hypothesis import given
from hypothesis import strategies as st

from garner.index.passages import LONGEST_CHARS, split
from garner.markdown.parse import parse


def passages(text, without=()):
    blocks = [block for block in parse(text).blocks if block.first not in without]
    return split(blocks, "Kiln", sorted(without))


def test_short_blocks_are_joined_under_their_headings():
    found = passages("# Kiln\n\n## Firing\n\nHeat slowly.\n\nCool slowly.\n\n## Glazes\n")
    assert [(p.first, p.last, p.heading, p.text) for p in found] == [
        (5, 7, "Kiln > Firing", "Heat slowly.\n\nCool slowly."),
        (9, 9, "Kiln > Glazes", "## Glazes"),
    ]


def test_no_passage_spans_a_withheld_block():
    assert [(p.first, p.text) for p in passages("- one\n- two\n- three\n", without=[2])] == [
        (1, "- one"),
        (3, "- three"),
    ]


def test_rows_far_down_a_table_keep_its_head():
    table = "| Glaze | Cone |\n|---|---|\n" + "".join(f"| glaze {n} | {n} |\n" for n in range(60))
    assert passages(table)[-1].heading == "| Glaze | Cone |"


def test_a_key_depends_on_the_text_and_not_on_its_place():
    assert passages("Heat.")[0].vector_key == passages("\n\nHeat.")[0].vector_key != passages("Cool.")[0].vector_key


LINES = ["", "# Top", "- item", "  - child", "```", "> quote", "A long one. " * 90, "字" * 900, "word " * 40, "a | b"]


@given(st.lists(st.sampled_from(LINES), max_size=25))
def test_line_numbers_are_true(lines):
    for passage in passages("\n".join(lines)):
        assert len(passage.text) <= LONGEST_CHARS
        assert passage.last == passage.first + passage.text.count("\n")
        for offset, line in enumerate(passage.text.split("\n")):
            assert not line or line in lines[passage.first + offset - 1]
