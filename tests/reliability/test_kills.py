"""A commit lands whole or not at all."""

import os
from pathlib import Path

import pytest
from support import found

from garner.errors import VaultError
from garner.store import disk
from garner.upkeep.promotion import Promotion

ANSWERS = Promotion(summary="The kiln is fired weekly.", source="me", folder="Notes")


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_writers_killed_at_random_points(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from bench import crashes

    table = crashes.run(tmp_path, kills=8, keyword=True)
    no_trace, whole, _ = map(int, table.partition("| All |")[2].split("|")[:3])
    assert no_trace + whole == 8


@pytest.fixture
def interrupted(vault, brain, monkeypatch):
    """Stops a promotion just before it writes this note. It writes Notes/Kiln.md, then Link.md, and deletes last."""
    vault.write("Inbox/Kiln.md", "Fire the kiln weekly.\n")
    vault.write("Link.md", "The glaze is for [it](Inbox/Kiln.md).\n")
    brain.adopt("Link.md")
    replace = os.replace

    def promote_until(path):
        def stopping(draft, target):
            if os.fsdecode(target) == str(brain.root / path):
                raise KeyboardInterrupt
            replace(draft, target)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(os, "replace", stopping)
            brain.promote("Inbox/Kiln.md", ANSWERS)

    return promote_until


@pytest.mark.parametrize("before", ["Notes/Kiln.md", "Link.md"])
def test_the_next_command_finishes_it_and_it_can_be_undone(vault, brain, interrupted, before):
    interrupted(before)
    assert found(brain, "weekly glaze") == ["Link.md", "Notes/Kiln.md"]
    assert sorted(vault.snapshot()) == ["Link.md", "Notes/Kiln.md"]
    brain.undo(brain.log(action="promote")[0].id)
    assert sorted(vault.snapshot()) == ["Inbox/Kiln.md", "Link.md"]


def test_an_edit_made_meanwhile_calls_off_what_had_not_begun(vault, brain, interrupted):
    interrupted("Notes/Kiln.md")
    vault.append("Inbox/Kiln.md", "Or monthly.\n")
    assert (found(brain, "weekly"), brain.log(action="promote")) == ([], [])
    assert sorted(vault.snapshot()) == ["Inbox/Kiln.md", "Link.md"]
    assert "no event" not in str(brain.doctor())


@pytest.mark.parametrize("edited", ["Inbox/Kiln.md", "Link.md"])
def test_an_edit_made_meanwhile_survives_what_had_begun(vault, brain, interrupted, edited):
    interrupted("Link.md")
    vault.append(edited, "\nOr monthly.\n")
    assert (found(brain, "weekly"), found(brain, "monthly")) == (["Notes/Kiln.md"], [])
    assert vault.read(edited).endswith("Or monthly.\n")
    assert sorted(vault.snapshot()) == ["Inbox/Kiln.md", "Link.md", "Notes/Kiln.md"]


def test_a_change_whose_event_cannot_be_written_says_so_and_is_finished_later(vault, brain, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(disk, "append", full)
        for text in ("first", "second"):
            with pytest.raises(VaultError, match=r"No space left on device\. A change is saved in part"):
                brain.capture(text)
        assert found(brain, "first") == []
        assert "saved in part" in str(brain.doctor())
    assert ["first" in entry.description for entry in brain.log(action="capture")] == [True]
    assert len(vault.snapshot()) == 1
