import pytest
from support import CONTRACT, found

from garner.errors import InputError, NotFoundError, StaleError


def test_adopting_a_folder_passes_over_capture_and_scratch_and_says_so(vault, brain):
    for path in ("A.md", "Work/B.md", "Inbox/C.md", "Work/Untitled 3.md", "scratch.md", "Temperature.md"):
        vault.write(path, f"kiln {path}")
    result = brain.adopt(".")
    assert result.adopted == found(brain, "kiln") == ["A.md", "Temperature.md", "Work/B.md"]
    assert [(note.path, note.reason[:24]) for note in result.passed_over] == [
        ("Inbox/C.md", "It is in Inbox, a captur"),
        ("Work/Untitled 3.md", "It has the name of a scr"),
        ("scratch.md", "It has the name of a scr"),
    ]
    assert brain.adopt("scratch").adopted == ["scratch.md"]


def test_adopting_twice_writes_nothing(vault, brain):
    vault.write("A.md", "kiln")
    brain.adopt(".")
    again = brain.adopt(vault.path)
    assert (again.id, again.adopted, again.already) == (None, [], 1)


def test_a_capture_is_not_adopted_even_by_name(vault, brain):
    vault.write("A.md", "kiln")
    vault.write("Inbox/Late night.md", "kiln")
    with pytest.raises(InputError, match=r"garner promote 'Inbox/Late night\.md'"):
        brain.adopt(["A.md", "Inbox/Late night.md"])
    assert found(brain, "kiln") == []


@pytest.mark.parametrize(("path", "error"), [("Nope", NotFoundError), ("../x.md", InputError), ("", InputError)])
def test_a_path_that_names_nothing_is_an_error(vault, brain, path, error):
    vault.write("A.md", "kiln")
    with pytest.raises(error):
        brain.adopt([path])


def test_filing_in_a_standing_folder_is_the_act(vault, brain):
    (vault.path / "Wiki").mkdir()
    brain.adopt("Wiki", standing=True)
    for path in ("Wiki/Deep/A.md", "Wiki/Untitled.md", "Wikipedia/B.md"):
        vault.write(path, "kiln")
    assert found(brain, "kiln") == ["Wiki/Deep/A.md"]
    vault.move("Wiki/Deep/A.md", "A.md")
    assert found(brain, "kiln") == []


def test_a_demoted_folder_stays_out_of_a_standing_one(vault, brain):
    vault.write("Wiki/Old/A.md", "kiln")
    brain.adopt("Wiki", standing=True)
    brain.demote("wiki/old")
    vault.write("Wiki/Old/B.md", "kiln two")
    vault.write("Wiki/C.md", "kiln three")
    assert found(brain, "kiln") == ["Wiki/C.md"]
    brain.adopt("Wiki/Old", standing=True)
    assert len(found(brain, "kiln")) == 3


def test_a_demotion_follows_a_rename_and_outlasts_a_wider_adoption(vault, brain):
    vault.write("Work/A.md", CONTRACT + "kiln")
    brain.demote("Work/A.md")
    vault.move("Work/A.md", "Work/B.md")
    assert brain.adopt(".").passed_over[0].reason == "It was demoted."
    assert found(brain, "kiln") == []
    brain.adopt("Work/B.md")
    assert found(brain, "kiln") == ["Work/B.md"]


def test_adopting_one_of_two_swapped_notes_leaves_the_other_demoted(vault, brain):
    vault.write("A.md", CONTRACT + "canary")
    vault.write("B.md", CONTRACT + "kiln")
    brain.demote("A.md")
    for old, new in (("A.md", "x"), ("B.md", "A.md"), ("x", "B.md")):
        vault.move(old, new)
    brain.adopt("A.md")
    assert found(brain, "kiln canary") == ["A.md"]


def test_undo_restores_what_was_before(vault, brain):
    vault.write("A.md", "kiln")
    first = brain.adopt(".")
    vault.append("A.md", "\n\nglaze")
    second = brain.adopt(".")
    with pytest.raises(StaleError, match="later decision"):
        brain.undo(first.id)
    undone = brain.undo(second.id[:8])
    assert (found(brain, "kiln"), found(brain, "glaze")) == (["A.md"], [])
    with pytest.raises(StaleError, match="already undone"):
        brain.undo(second.id)
    brain.undo(undone.id)
    assert found(brain, "glaze") == ["A.md"]
    brain.undo(brain.demote(".").id)
    assert found(brain, "glaze") == ["A.md"]
