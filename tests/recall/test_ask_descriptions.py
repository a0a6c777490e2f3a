"""What `ask` must not take for an answer, and what "What is X?" needs."""

import sys

import pytest

GUIDE = """# Garden

## Contents

- [Sheet Mulching](#sheet-mulching) ([Ines Roth](https://example.org/roth))
- [Coppicing](#coppicing) (Forestry)

## Sheet Mulching

*Sheet mulching* is a way to smother weeds with cardboard. Sheet mulching is slow in winter.

## Coppicing

We never got round to coppicing.
"""
MANUAL = (
    "---\ntitle: Trim-Log\n---\n# Trim-Log\n\n## Summary\n\nDrops old lines from a journal.\n\n## Syntax\n\n"
    + "".join(f"### Form {n}\n\n```\nTrim-Log -Keep{n} <Int> [-Quiet]\n```\n\n" for n in range(20))
    + "## Remarks\n\nTrim-Log returns nothing for an empty file.\n"
)


@pytest.fixture
def ask(vault, brain):
    def asking(question, **notes):
        for name, text in notes.items():
            vault.write(f"{name}.md", text)
        brain.adopt(["."])
        return brain.ask(question, keyword=True, passages_only=True)

    return asking


@pytest.mark.parametrize("question", ["What is sheet mulching?", "Define sheet mulching", "Explain sheet mulching"])
def test_the_definition_is_quoted_and_not_the_contents_list(ask, question):
    assert ask(question, Garden=GUIDE).answer == "*Sheet mulching* is a way to smother weeds with cardboard."


@pytest.mark.parametrize("question", ["What does Trim-Log do?", "What is Trim-Log?", "What is Trim-Log used for?"])
def test_a_summary_is_quoted_though_other_passages_have_the_name_more(ask, question):
    assert ask(question, **{"Trim-Log": MANUAL}).answer == "Drops old lines from a journal."


def test_a_withheld_summary_stays_withheld(ask):
    answer = ask("What is Trim-Log?", **{"Trim-Log": MANUAL.replace("a journal.", "a journal (speculation).")})
    assert answer.status == "related"
    assert not any("Drops" in hit.text for hit in answer.citations)


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        (
            "What is a kiln?",
            "description:: Oven for firing clay\n\n- TODO add a photo",
            "description:: Oven for firing clay",
        ),
        ("What is a kiln?", "An oven for firing clay.", None),
        ("What is slip?", "- Slip: clay thinned with water", None),
        ("What is slip?", "- [Slip](https://example.org/slip)\n  - used to join two pieces", None),
        ("What is grog?", "Ground pottery is known as grog.", None),
        ("What are cones?", "Cones are markers that bend at a set heat.", None),
        ("What does the damper do?", "The damper slows the draught.", None),
        ("Who is on the rota?", "## Rota\n\n- [[Ines Roth]]\n- [[Bo Lund]]", "- [[Ines Roth]]\n- [[Bo Lund]]"),
        ("How do I clean the shelves?", "Clean the shelves with a wire brush.", None),
        ("How do I clean the shelves?", "The shelves are cleaned by scraping them.", None),
        ("Why did the glaze crack?", "The glaze cracked because it cooled fast.", None),
        ("Why do we wax the feet?", "We wax the feet to keep glaze off them.", None),
        ("How do I run firelog?", "```\nfirelog run --cone 6\n```", "firelog run --cone 6"),
    ],
)
def test_what_does_answer(ask, question, text, answer):
    assert ask(question, Kiln=text).answer == (answer or text)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is coppicing?", GUIDE),
        ("Tell me about the kiln", "- **[[Glazes]]**\n- **[[Shelves]]**"),
        ("What is a kiln?", "---\nrating: 7\n---\n"),
        ("What is a kiln?", "The kiln is slow to cool."),
        ("What is slip?", "We ran out of slip, again."),
        ("What is shrinkage?", "shrinkage = 12 / 100"),
        ("What is the kiln?", "## To do\n\n- Patch lid\n- Order wire"),
        ("What does firelog do?", "```\nfirelog --cone <number> [--quiet]\n```"),
        ("What does firelog do?", "If the file is empty, firelog prints a warning."),
        ("firelog", "```\nfirelog --cone <number> [--quiet]\n```"),
        ("glaze recipes", "- [Glaze recipes](#glaze-recipes) (Ines)"),
        ("How do I load the kiln?", "## Loading\n\n![[leaflet.pdf]]"),
        ("How do I load the kiln?", "- [ ] Load the kiln before Friday"),
        ("How do I load the kiln?", "It was late when we loaded the kiln."),
        ("How do I load the kiln?", "## Loading\n\n### Trouble\n\n#### Fuses\n\nUnplug the kiln first."),
        ("Is the kiln insured?", "This page describes how the kiln is insured."),
        ("Why did the glaze crack?", "The cracked glaze was blue and went back to the shop."),
        ("How do I load the kiln?", "[[Stacking]] is a guide to loading the kiln using props."),
        ("Why did the glaze crack?", "For photos of the cracked glaze."),
    ],
)
def test_a_mention_is_only_related(ask, question, text):
    assert ask(question, Kiln=text).status == "related"


@pytest.mark.parametrize("unit", ["1-", "which 1 "])
def test_the_work_of_a_repetitive_question_grows_with_its_length(vault, brain, unit):
    for number in range(3):
        vault.write(f"{'1 ' * number}1.md", f"---\ntype: place\nfloor: {number}\n---\nRoom 1 has {number} desks.")
    brain.adopt(["."])

    def calls(length):
        count = 0

        def tally(*_):
            nonlocal count
            count += 1

        sys.setprofile(tally)
        try:
            brain.ask(unit * (length // len(unit)), keyword=True)
        finally:
            sys.setprofile(None)
        return count

    calls(16)  # imports and caches
    assert calls(800) < 5 * calls(200)


@pytest.mark.parametrize(
    ("question", "text", "status"),
    [
        ("When is the boiler serviced?", "The boiler is serviced in May.", "answered"),
        ("Who services the boiler?", "The boiler is serviced by Will.", "answered"),
        ("Where is the boiler made?", "The boiler is made in the US.", "answered"),
        ("When is the boiler serviced?", "The boiler may be serviced.", "related"),
        ("When is the boiler serviced?", "May the boiler be serviced.", "related"),
    ],
)
def test_a_name_that_is_spelled_like_a_stop_word_can_be_the_answer(vault, brain, question, text, status):
    vault.write("Boiler.md", text)
    brain.adopt(["."])
    assert brain.ask(question, keyword=True).status == status
