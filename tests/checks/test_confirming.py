from datetime import date

import pytest
from support import at_a_terminal, citable

from garner.errors import InputError, RefusedError
from garner.upkeep.checks import passing

pytestmark = pytest.mark.usefixtures("home")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("The kiln is gas (speculation).", "The kiln is gas."),
        ("- (Needs confirmation) The kiln is gas\r\n    - So is the hob", "- The kiln is gas\r\n    - So is the hob"),
        ("The kiln is gas *(speculation)* `(speculation)`", "The kiln is gas `(speculation)`"),
        ("The kiln is gas (as of 2020-01, Ada).", "The kiln is gas (as of TODAY, Ada)."),
        ("The kiln is gas ^kiln", "The kiln is gas (as of TODAY) ^kiln"),
    ],
)
def test_confirming_keeps_every_other_byte_and_vets_only_that_line(vault, brain, before, after):
    note = "\ufeffStudio notes.\r\n\r\n{}\r\n\r\nThe wheel is new (speculation).\r\n"
    vault.write("Studio.md", note.format(before))
    brain.adopt("Studio.md")
    vault.append("Studio.md", "\r\nA scribble.\r\n")
    text, was = vault.read("Studio.md"), citable(brain, "Studio.md")
    done = brain.confirm("Studio.md:3")
    assert vault.read("Studio.md") == text.replace(before, after.replace("TODAY", str(date.today())))
    now = citable(brain, "Studio.md")
    assert "kiln is gas" in now and "scribble" not in now and "wheel" not in now and ("hob" in now) == ("hob" in text)
    brain.undo(done.id)
    assert (vault.read("Studio.md"), citable(brain, "Studio.md")) == (text, was)


def test_a_mark_comes_off_by_a_passing_check_and_never_against_a_failing_one(vault, brain, agent, garner):
    lines = [
        "Map",
        "Linked (speculation) %% check: ~/.zshrc exists %%",
        "Gone (speculation) %% check: ~/gone exists %%",
    ]
    vault.write("Map.md", "".join(f"- {line}\n" for line in lines) + "  - Child\n")
    brain.adopt("Map.md")
    brain.check()
    assert [passing(brain._spaces[0], "Map.md", line) for line in (1, 2, 3)] == [False, True, False]
    for actor, place, error in (agent, 2, RefusedError), (brain, 3, RefusedError), (brain, 4, InputError):
        with pytest.raises(error):
            actor.confirm(f"Map.md:{place}")
    assert [line["line"] for line in garner("confirm", "--passing", json=True)["lines"]] == [2]
    assert citable(brain, "Map.md").split() == ["-", "Map", "-", "Linked"]


def test_an_aged_line_is_confirmed_by_id_or_in_one_key(vault, brain):
    vault.write(
        "Club.md", "- Club\n- We have 14 members (as of 2020-01-05).\n- 2020-02-01: Ada may leave (speculation)\n"
    )
    brain.adopt("Club.md")
    first, _ = brain.doubts()
    brain.confirm(first.id)
    at_a_terminal(vault, ["confirm"], [("Does it hold?", "y")])
    assert (
        citable(brain, "Club.md")
        == f"- Club\n- We have 14 members (as of {date.today()}).\n- 2020-02-01: Ada may leave"
    )
