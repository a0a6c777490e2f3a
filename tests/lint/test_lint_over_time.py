import os
import shutil
import subprocess
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from support import CONTRACT, Vault, needs_program, stored

from garner.errors import InputError, NotFoundError, RefusedError, VaultError
from garner.store.folder import FolderStore
from garner.upkeep import lint
from garner.upkeep.lint import ledger


def days_on(days):
    return time_machine.travel(datetime.now(UTC) + timedelta(days))


def news(brain):
    space = brain._spaces[0]
    space.refresh()
    return lint.summary(space, date.today()).counts


def test_what_was_there_at_adoption_is_listed_and_not_counted(vault, brain):
    vault.write("a.md", "[[Ghost]] and [[Kiln]]\n\n- [ ] call Ada\n\nIt leaks (speculation)\n\n![[x.png]]\n")
    vault.write("Kiln.md", "The kiln fires to cone six.\n")
    vault.write("x.png", b"")
    vault.write("Daily/2021-01-01.md", "- [ ] water the fern\n")
    brain.adopt(["."])
    with days_on(91):
        assert brain.lint().counts == {"dead-link": 1, "stale-mark": 1, "stale-task": 2}
        assert news(brain) == {}
    vault.move("Kiln.md", "Oven.md")
    vault.delete("x.png")
    vault.append("a.md", "\n- [ ] buy clay\n")
    assert [one.fix for one in brain.lint(new=True).findings] == ["Oven.md", None]
    brain.adopt(["a.md"])
    with days_on(91):
        assert news(brain) == {"dead-link": 2, "stale-task": 1}


def test_ages_survive_a_rename_and_a_copy_to_another_machine(vault, brain, tmp_path, monkeypatch):
    vault.write("a.md", "- [ ] call Ada\n")
    brain.lint()
    before = stored(vault)
    brain.lint()
    assert stored(vault) == before
    copy = Vault(shutil.copytree(vault.path, tmp_path / "copy"))
    copy.move("a.md", "b.md")
    monkeypatch.setenv("GARNER_HOME", str(tmp_path / "other home"))
    today = date.today().isoformat()
    with days_on(50), copy.open() as other:
        os.utime(copy.path / "b.md", (datetime.now().timestamp(),) * 2)
        assert [(one.path, one.since) for one in other.lint().findings] == [("b.md", today)]
    assert len(stored(copy)) == len(before)


def test_git_dates_each_line(vault, brain):
    needs_program("git")

    def git(*arguments):
        identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=vault.path, check=True, capture_output=True)

    git("init")
    vault.write("a.md", "- [ ] call Ada\n")
    git("add", "a.md")
    git("commit", "-m", "Plan", "--date", "2021-03-04T23:30:00-0500")
    vault.append("a.md", "- [ ] buy clay\n")
    assert [(one.line, one.since) for one in brain.lint().findings] == [(1, "2021-03-04")]


def test_a_vault_that_refuses_writes_is_still_linted(vault, brain, monkeypatch):
    def refuse(*_):
        raise VaultError("Read-only file system.")

    monkeypatch.setattr(FolderStore, "commit", refuse)  # permissions don't stop root
    vault.write("a.md", "- [ ] call Ada\n")
    assert brain.lint().findings == []
    with days_on(45):
        assert brain.lint().counts == {"stale-task": 1}


def test_an_edit_costs_only_the_notes_that_it_bears_on(vault, brain, monkeypatch):
    for number in range(20):
        vault.write(f"n{number}.md", f"The fee is {number}. See [[t{number}]].\n")
    brain.adopt(["."])
    news(brain)
    examined, examine = [], ledger._examine
    monkeypatch.setattr(ledger, "_examine", lambda *given: (examined.append(given[1]), examine(*given)))
    vault.write("t3.md", "The fee is 99.\n")
    assert brain.lint().counts == {"dead-link": 19}
    assert examined == ["n3.md", "t3.md"]
    after_edits = brain.lint()
    brain._spaces[0].discard_index()
    assert brain.lint() == after_edits


def test_muting_and_taking_it_back(vault, brain):
    vault.write("a.md", "[[Ghost]]\n\n[[Spook]]\n")
    vault.write("Old/b.md", "[[Ghost]]\n")
    one = brain.mute(brain.lint("a.md").findings[0].id[:8])
    vault.write("a.md", "A line above.\n\n" + vault.read("a.md"))
    folder = brain.mute("dead-link", inside="old")
    assert [found.value for found in brain.lint().findings] == ["Spook"]
    rule = brain.mute("dead-link")
    assert (brain.mute("dead-link"), brain.lint().muted, len(brain.mutes())) == (rule, 3, 3)
    for muted in (one, folder, rule):
        brain.undo(muted.id)
    assert (len(brain.lint().findings), brain.mutes()) == (3, [])


def test_bad_input_and_agents_are_refused(brain, agent):
    with pytest.raises(NotFoundError, match="no finding"):
        brain.mute("dead-lnik")
    with pytest.raises(InputError, match="dead-link"):
        brain.lint(rules=["dead-lnik"])
    with pytest.raises(NotFoundError):
        brain.lint("nowhere")
    with pytest.raises(RefusedError):
        agent.lint()


def test_the_command(vault, garner):
    assert garner("lint", "--strict").returncode == 0
    vault.write("a.md", "Text\n\n[[Ghost]]\n")
    before = vault.snapshot()
    (found,) = garner("lint", json=True)["findings"]
    assert (found["rule"], found["path"], found["line"]) == ("dead-link", "a.md", 3)
    strict = garner("lint", "--strict")
    assert (strict.returncode, found["message"] in strict.stdout) == (1, True)
    assert "Muted" in garner("lint", "--mute", "a.md").stdout
    assert "everything in a.md" in garner("lint", "--muted").stdout
    assert vault.snapshot() == before


def test_adopting_a_note_that_was_vetted_already_gives_what_a_new_index_would(vault, brain):
    vault.write("Kiln.md", "It is hot.\n")
    brain.adopt(".")
    vault.write("Wheel.md", CONTRACT + "See [[Ghost]].\n")
    assert news(brain) == {"dead-link": 1}
    brain.adopt("Wheel.md")
    kept = brain.lint().findings
    brain._spaces[0].discard_index()
    assert kept == brain.lint().findings
