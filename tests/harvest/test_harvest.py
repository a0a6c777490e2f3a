import subprocess
from datetime import date

import pytest
from support import CONTRACT, at_a_terminal, citable, found, needs_program, stored

from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.upkeep.harvest import waiting_count

MAIL = "From: Ada <ada@example.org>\nSubject: Kiln\nDate: Mon, 4 Jan 2027 10:00:00 +0000\n\nThe kiln is sold.\n"


def waiting(brain):
    return [(item.kind, item.path) for item in brain.harvest().items]


def item(brain, path):
    return brain.harvest_show(path).item


def contents(vault):
    return {path: data for path, (data, _) in vault.snapshot().items()}


def edited(vault, brain):
    vault.write("Car.md", "# Car\n\nIt is green.\n\nThe oil is due at 90,000.\n")
    brain.adopt("Car.md")
    vault.write("Car.md", "# Car\n\nIt is green.\n\nThe oil is due at 95,000.\n")


def test_what_waits_and_what_would_only_flood(vault, brain, agent, garner):
    edited(vault, brain)
    for path in (
        "Inbox/Idea.md",
        "New.md",
        "Templates/T.md",
        "Daily/Mon.md",
        "2027-01-01.md",
        "Archive/A.md",
        "Bad.md",
    ):
        vault.write(path, f"Text of {path}.")
    vault.write("Done.md", CONTRACT + "Vetted.\n\nMaybe (speculation)\n")
    brain.demote("Bad.md")
    assert waiting(brain) == [("inbox", "Inbox/Idea.md"), ("edit", "Car.md"), ("new", "New.md")]
    assert brain.harvest().left_out == {"archived or demoted": 2, "daily logs": 2, "templates": 1}
    assert [one.path for one in brain.harvest("inbox").items] == ["Inbox/Idea.md"]
    before = vault.snapshot(), stored(vault)
    assert len(garner("harvest", json=True)["items"]) == waiting_count(brain._spaces[0]) == 3
    assert "1 in the inbox, 1 edited, 1 new" in garner("harvest").stdout
    assert (vault.snapshot(), stored(vault)) == before
    with pytest.raises(RefusedError):
        agent.harvest()
    with pytest.raises(NotFoundError):
        brain.harvest("Nowhere")


def test_a_note_that_would_have_answered_comes_first_even_if_written_later(vault, brain, agent):
    vault.write("Inbox/A.md", "Buy milk.")
    for _ in range(2):
        agent.ask("Where is the spare key?", keyword=True)
    vault.write("Zed.md", "The spare key is under the heron.")
    first = brain.harvest().items[0]
    assert [(first.path, q.text, q.times, q.by) for q in first.questions] == [
        ("Zed.md", "Where is the spare key?", 2, "Scout")
    ]


def test_an_edit_is_a_diff_whose_old_text_comes_from_git_if_at_all(vault, brain):
    edited(vault, brain)
    diff = brain.harvest_show("Car.md").diff
    assert ([line.sign for line in diff.lines], diff.old_text_from, diff.unseen) == ([" ", " ", "+"], None, 1)
    needs_program("git")
    git = ["git", "-C", vault.path, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    for miles in ("80,000", "90,000", "95,000"):
        vault.write("Car.md", f"\ufeff# Car\r\n\r\nIt is green.\r\n\r\nThe oil is due at {miles}.\r\n")
        subprocess.run([*git, "add", "Car.md"], check=True)
        subprocess.run([*git, "commit", "-qm", miles], check=True)
    diff = brain.harvest_show("Car.md").diff
    assert [line.sign + line.text[-7:] for line in diff.lines[2:]] == ["-90,000.", "+95,000."]
    assert (diff.old_text_from, diff.unseen) == ("git", 0)
    brain.harvest_adopt(item(brain, "Car.md"))
    assert "95,000" in citable(brain, "Car.md")


def test_archived_edits_stay_unvetted_and_away_until_there_is_another(vault, brain):
    edited(vault, brain)
    with pytest.raises(InputError):
        brain.harvest_delete(item(brain, "Car.md"))
    brain.harvest_archive(item(brain, "Car.md"))
    assert (waiting(brain), found(brain, "green"), found(brain, "oil")) == ([], ["Car.md"], [])
    vault.append("Car.md", "\nIt was washed.\n")
    assert waiting(brain) == [("edit", "Car.md")]


@pytest.mark.parametrize("act", ["harvest_adopt", "harvest_archive", "harvest_delete"])
def test_nothing_is_done_to_text_that_was_not_shown(vault, brain, act):
    vault.write("A.md", "First.")
    vault.write("B.md", "Second.")
    shown = brain.harvest().items
    vault.append("B.md", " And a scribble.")
    before = vault.snapshot(), stored(vault)
    with pytest.raises(StaleError, match="changed since you saw it"):
        getattr(brain, act)(shown)
    assert (vault.snapshot(), stored(vault)) == before


def test_archiving_a_folder_mends_links_vets_nothing_and_is_undone_exactly(vault, brain):
    vault.write("Home.md", "See [[Inbox/One]] and [two](Inbox/Two.md).\n")
    vault.write("Inbox/One.md", "\ufeffA zebra.\r\n\r\n[two](./Two.md) and [home](../Home.md)\r\n")
    vault.write("Inbox/Two.md", "Another zebra.")
    vault.write("Loose.md", "A third zebra.")
    brain.adopt("Home.md")
    before = contents(vault)
    done = brain.harvest_archive(brain.harvest().items)
    assert vault.read("Home.md") == "See [[Inbox/One]] and [two](Archive/Inbox/Two.md).\n"
    assert vault.read("Archive/Inbox/One.md") == "\ufeffA zebra.\r\n\r\n[two](Two.md) and [home](../../Home.md)\r\n"
    assert (waiting(brain), found(brain, "see")) == ([], ["Home.md"])
    for standing in (False, True):
        adopted = brain.adopt(".", standing=standing)
        assert found(brain, "zebra") == []
        if adopted.id:
            brain.undo(adopted.id)
    brain.undo(done.id)
    assert (contents(vault), len(waiting(brain))) == (before, 3)


def test_archiving_under_a_standing_folder_keeps_scratch_and_private_notes_as_they_were(vault, brain, agent):
    vault.write("PARA/Archive/Old.md", "Old.")
    vault.write("PARA/Projects/Plan.md", "Plan.")
    vault.write("Loose.md", "A zebra.")
    vault.write("Private/Gift.md", "A quagga.")
    brain.adopt("PARA", standing=True)
    assert brain.harvest_archive(brain.harvest().items).paths == {
        "Loose.md": "PARA/Archive/Loose.md",
        "Private/Gift.md": "Private/Archive/Gift.md",
    }
    assert (found(brain, "zebra"), agent.search("quagga", keyword=True).unvetted_matches) == ([], 0)


def test_deleting_overwrites_nothing_in_the_trash_and_names_the_dead_links(vault, brain):
    vault.write(".trash/log.md", "Earlier.")
    vault.write("Inbox/Log.md", "One.")
    vault.write("Inbox/More/Log.md", "Two.")
    vault.write("Home.md", CONTRACT + "[[Inbox/Log]]")
    before = contents(vault)
    done = brain.harvest_delete(brain.harvest().items)
    assert (list(done.paths.values()), done.dangling) == ([".trash/Log 2.md", ".trash/Log 3.md"], ["Home.md"])
    assert waiting(brain) == []
    brain.undo(done.id)
    assert contents(vault) == before


def test_adopting_many_leaves_drafts_and_scratch_files_waiting(vault, brain):
    vault.write("Plan.md", "A plan.")
    vault.write("Untitled.md", "asdf")
    vault.write("Essay.md", "---\ndraft: true\n---\nAn essay.")
    done = brain.harvest_adopt(brain.harvest().items)
    assert (list(done.paths), list(done.passed_over)) == (["Plan.md"], ["Essay.md", "Untitled.md"])


def test_an_import_is_trusted_or_put_away(brain, tmp_path):
    (tmp_path / "kiln.eml").write_text(MAIL)
    brain.ingest(tmp_path / "kiln.eml")
    (mail,) = brain.harvest().items
    assert (mail.folder, brain.harvest_show(mail.path).choices) == ("ada@example.org", ["adopt", "archive"])
    done = brain.harvest_archive(mail)
    assert (waiting(brain), found(brain, "kiln")) == ([], [])
    brain.undo(done.id)
    brain.harvest_adopt(mail)
    assert (waiting(brain), found(brain, "kiln")) == ([], [mail.path])


def test_it_warns_of_a_contradicted_claim_and_shows_vetted_text_on_the_subject(vault, brain):
    brain.remember("Ada", "lives in", "Oslo")
    vault.write("Ada.md", "lives in:: Lima\n\nlikes:: tea\n")
    vault.write("House/Water.md", CONTRACT + "The main shutoff valve is in the garage. It is red.")
    vault.write("Inbox/Drip.md", "Where is it? The main shutoff valve is in the attic.")
    assert [(one.line, "Oslo" in one.message) for one in brain.harvest_show("Ada.md").conflicts] == [(1, True)]
    assert brain.harvest_show("Drip").nearest.text == "The main shutoff valve is in the garage."
    answers = brain.harvest_suggest("Drip").answers
    assert (answers.summary, answers.folder) == ("The main shutoff valve is in the attic.", "House")


def test_a_walk_at_the_terminal(vault, brain):
    vault.write("Inbox/A.md", "The bins go out on Monday. See https://example.org/bins.")
    vault.write("Inbox/B.md", "asdf")
    vault.write("Work/C.md", "A zebra.")
    vault.write("Work/More/D.md", "Another zebra.")
    keys = [("[q]uit", "p"), ("[y]es", "y"), ("[q]uit", "r"), ("[q]uit", "u"), ("[q]uit", "d"), ("[q]uit", "f")]
    shown = at_a_terminal(vault, ["harvest"], [*keys, ("[b]ack", "a"), ("the last", "\r")])
    assert "1 promoted, 1 deleted, 2 adopted" in shown
    assert "example.org/bins" in vault.read("Notes/A.md").split("---")[1]
    assert (found(brain, "zebra bins"), waiting(brain)) == (["Notes/A.md", "Work/C.md", "Work/More/D.md"], [])
    assert brain.harvest().last_harvest == date.today().isoformat()
