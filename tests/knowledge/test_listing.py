"""The kept content index equals one made from scratch, and a change costs only the entries that it bears on."""

import contextlib
import random
from unittest import mock

import pytest

from garner.errors import GarnerError
from garner.knowledge import views

NAMES = ["Ada", "Ada Quill", "Bo", "Cy", "Acme", "Acme Works", "Zed"]
PATHS = ["Ada.md", "Ada Quill.md", "Old/Ada.md", "Bo.md", "Private/Cy.md", "Acme Works.md", "a.md", "b.md", "c.md"]


def note(pick):
    properties = [f"aliases: [{pick(NAMES)}]", f"employer: '[[{pick(NAMES)}]]'", f"friend: {pick(NAMES)}"]
    prose = [f"We had lunch with {pick(NAMES)} on the pier.", f"The plan was sent to [[{pick(NAMES)}]] for review."]
    head, body = ("\n\n".join(line for line in lines if pick([0, 1])) for lines in (properties, prose * 2))
    return f"---\n{head}\n---\n{body}\n"


def with_one_section_changed(text, pick):
    sections = text.split("\n# Part\n")
    said = pick(["", f"They wrote to {pick(NAMES)} about it.", f"It was [[{pick(NAMES)}]] who found the key."])
    place = pick(range(1, len(sections) + 1))
    sections[place : place + pick([0, 1])] = [f"\n{said}\n"]
    return "\n# Part\n".join(sections)


def change(vault, brain, pick):
    file = vault.path / (path := pick(PATHS))
    match pick(
        ["write", "edit"] * 4 + ["delete", "rename", "demote", "remember", "merge", "approve", "reject", "undo"]
    ):
        case "write":
            vault.write(path, note(pick))
        case "edit" if file.exists():
            vault.write(path, with_one_section_changed(file.read_text(), pick))
        case "delete":
            file.unlink(missing_ok=True)
        case "rename" if file.exists():
            (target := vault.path / pick(PATHS)).parent.mkdir(exist_ok=True)
            file.replace(target)
        case "demote":
            brain.demote(path)
        case "remember":
            brain.remember(pick(NAMES), "employer", pick(NAMES))
        case "merge":
            brain.merge(pick(NAMES), pick(NAMES))
        case "approve" | "reject" as decision:
            getattr(brain, decision)(brain.review().cards[:1])
        case "undo":
            query = "SELECT id FROM events WHERE action IN ('merge', 'decide', 'demote')"
            if events := brain._spaces[0].db.execute(query).fetchall():
                brain.undo(pick(events)[0])


def from_scratch(brain, stubs):
    library = brain._library(brain._spaces[0])
    found = [
        views.entry(library, views.Mentions(library, entity), row, stubs, lambda one=entity: library.incoming(one))
        for handle, row in views.compiled_subjects(library, stubs)
        for entity in [library.entities.get(handle)]
    ]
    return sorted(filter(None, found), key=lambda entry: entry.name.casefold())


@pytest.mark.parametrize("seed", range(3))
def test_after_any_change_the_list_equals_one_from_scratch(vault, brain, seed):
    pick, seen = random.Random(seed).choice, set()
    brain.adopt(".", standing=True)
    for _ in range(60):
        with contextlib.suppress(GarnerError):
            change(vault, brain, pick)
        for stubs in pick([(True, False), (False, True), (True,), (False,), ()]):
            listed = brain.pages(stubs=stubs)
            assert listed == from_scratch(brain, stubs)
            seen.add(tuple(listed))
    assert len(seen) > 10


def test_a_new_process_works_out_only_the_entries_that_an_edit_bears_on(vault, brain):
    for name in ("Ada", "Bo", "Cy"):
        vault.write(f"{name}.md", "---\nemployer: Acme\n---\n")
    brain.adopt(".", standing=True)
    brain.pages(stubs=True)
    vault.write("Bo.md", "---\nemployer: Acme\ncity: Oslo\n---\n")
    with vault.open() as other, mock.patch.object(views, "entry", wraps=views.entry) as entry:
        assert [one.claims for one in other.pages(stubs=True)] == [1, 2, 1]
    assert [call.args[1].entity.name for call in entry.call_args_list] == ["Bo"]


def test_an_edit_costs_only_the_names_in_the_passage_that_changed(vault, brain):
    for name in ("Ada", "Bo", "Cy"):
        vault.write(f"{name}.md", "---\nemployer: Acme\n---\n")
    diary = "# Monday\n\nWe had lunch with [[Ada]] on the pier.\n\n# Tuesday\n\nWe took the ferry with {} at noon.\n"
    vault.write("Diary.md", diary.format("Bo"))
    brain.adopt(".", standing=True)
    assert [one.mentions for one in brain.pages(stubs=True)[:3]] == [2, 2, 1]
    vault.write("Diary.md", diary.format("Cy"))
    with mock.patch.object(views, "entry", wraps=views.entry) as entry:
        assert [one.mentions for one in brain.pages(stubs=True)[:3]] == [2, 1, 2]
    assert "Ada" not in [call.args[1].entity.name for call in entry.call_args_list]
    (vault.path / "Diary.md").unlink()
    assert [one.mentions for one in brain.pages(stubs=True)] == [1, 1, 1]


def test_a_first_list_is_made_in_batches_that_survive_an_edit(vault, brain, monkeypatch):
    monkeypatch.setattr("garner.knowledge.listing._BATCH", 1)
    monkeypatch.setattr("garner.facade.knowledge._BRIEF_SECONDS", -1)
    for name in ("Ada", "Bo", "Cy"):
        vault.write(f"{name}.md", "---\nemployer: Acme\n---\n")
    brain.adopt(".", standing=True)
    assert brain.prepare_pages(stubs=True, briefly=True) == 2
    vault.write("Ada.md", "---\nemployer: Acme\ncity: Oslo\n---\n")
    assert brain.prepare_pages(stubs=True) == 0
    assert [one.claims for one in brain.pages(stubs=True)] == [2, 1, 1]


def test_forgetting_erases_the_kept_entry(brain):
    brain.remember("Zedekiah", "employer", "Acme")
    assert [entry.name for entry in brain.pages()] == ["Zedekiah"]
    brain.forget("Zedekiah")
    assert brain.pages() == []
    files = [file for file in brain._spaces[0].local.rglob("*") if file.is_file()]
    assert files
    assert not any(b"zedekiah" in file.read_bytes().lower() for file in files)
