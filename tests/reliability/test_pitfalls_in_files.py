"""Pitfalls in handling people's files, each through the calls that a person or an agent would make."""

import sqlite3
from contextlib import suppress

import pytest
from support import CONTRACT, citable, found

from garner import Promotion
from garner.errors import GarnerError, VaultError
from garner.home import home
from garner.store import tree

ANSWERS = {"summary": "It is settled this way.", "source": "me"}
LITERAL = r"$& \1 \g<0> C:\Users"


@pytest.mark.parametrize("spell", [str, str.lower])
def test_neither_capturing_nor_filing_takes_the_name_of_a_persons_file(vault, brain, spell):
    wanted = brain.capture("Log").path
    vault.delete(wanted)
    theirs = [f"Inbox/{spell(wanted.removeprefix('Inbox/'))}", f"Notes/{spell('Log.md')}"]
    for path in theirs:
        vault.write(path, "Theirs.\n")
    captured = brain.capture("Log").path
    with suppress(GarnerError):
        captured = brain.promote(captured, Promotion(**ANSWERS, folder="Notes", name="Log")).path
    assert captured.casefold() not in map(str.casefold, theirs)
    assert ([vault.read(path) for path in theirs], vault.read(captured)[-4:]) == (["Theirs.\n"] * 2, "Log\n")


def test_text_is_inserted_literally_by_every_edit(vault, brain, agent):
    vault.write("Kiln.md", "It is fired weekly.\n")
    vault.write("Index.md", "See [[Kiln]].\n")
    brain.promote("Kiln.md", Promotion(summary=f"It is kept at {LITERAL}", source="me", folder="Notes", name="$& 1"))
    agent.capture(LITERAL, to="Notes/$& 1.md")
    assert brain.search("weekly", keyword=True).hits[0].summary == f"It is kept at {LITERAL}"
    assert (vault.read("Index.md").startswith("See [[$& 1"), f"\n{LITERAL}\n" in vault.read("Notes/$& 1.md")) == (
        True,
        True,
    )


def test_properties_keep_their_spelling_and_an_unquoted_link_is_a_link(vault, brain):
    top = "aliases: [no, 010, 1.10, 12:30]\nup: [[Kiln]]\ntags:\n" + CONTRACT[4:].replace(
        "type: permanent", "Type: Permanent"
    )
    vault.write("Glaze.md", f"---\n{top}Celadon.\n")
    vault.write("Kiln.md", CONTRACT)
    assert {brain.read(alias).path for alias in ("no", "010", "1.10", "12:30")} == {"Glaze.md"}
    assert (brain.read("Glaze").links, brain.lint(rules=["bad-frontmatter"]).findings) == (["Kiln.md"], [])


def test_a_second_edit_is_seen_though_the_clock_has_not_moved(vault, brain, monkeypatch):
    """As on a disk whose clock ticks once a minute."""
    monkeypatch.setattr(tree, "_TICK_NS", 60 * 10**9)
    monkeypatch.setattr(tree, "signature", lambda status: hash((status.st_size, status.st_ino)))
    for word in ("apple", "melon", "grape"):
        vault.write("A.md", CONTRACT + word)
        assert found(brain, word) == ["A.md"]


def test_an_empty_mount_point_costs_the_index_no_row_and_gains_no_file(vault, brain, tmp_path):
    def notes():
        [file] = home().rglob("rows.sqlite")
        db = sqlite3.connect(file)
        try:
            return db.execute("SELECT path FROM documents").fetchall()
        finally:
            db.close()

    vault.write("A.md", "kiln")
    brain.adopt(".")
    brain.sync(keyword=True)
    vault.path.rename(tmp_path / "unmounted")
    vault.path.mkdir()
    for call in (brain.sync, brain.lint, brain.dream, lambda: brain.adopt("."), lambda: vault.open().sync()):
        with pytest.raises(VaultError):
            call()
    assert (notes(), list(vault.path.iterdir())) == ([("A.md",)], [])


@pytest.mark.parametrize("looked", [True, False])
def test_a_deleted_notes_name_vets_nothing(vault, brain, looked):
    vault.write("Kiln.md", "# Kiln\n\nIt is gas.\n")
    brain.adopt(".")
    vault.delete("Kiln.md")
    if looked:
        brain.sync(keyword=True)
    vault.write("Kiln.md", "# Kiln\n\nIt is a canary.\n")
    assert (found(brain, "canary"), found(brain, "canary", unvetted=True)) == ([], ["Kiln.md"])


@pytest.mark.parametrize(
    "text", ["# Heading\ncanary", "## Heading\ncanary", "Heading\n===\ncanary", CONTRACT + "canary"]
)
def test_a_capture_into_a_trusted_note_is_unvetted_to_its_end(vault, brain, agent, text):
    vault.write("Wiki/Kiln.md", "It is fired weekly.\n")
    brain.adopt("Wiki", standing=True)
    agent.capture(text, to="Wiki/Kiln.md")
    assert (citable(brain, "Wiki/Kiln.md"), found(brain, "canary", unvetted=True)) == (
        "It is fired weekly.",
        ["Wiki/Kiln.md"],
    )


@pytest.mark.parametrize("path", ["../outside/A.md", "Link.md", "Linked/A.md"])
def test_no_call_reads_or_writes_outside_the_vault(vault, brain, tmp_path, path):
    outside = tmp_path / "outside" / "A.md"
    outside.parent.mkdir()
    outside.write_text(CONTRACT + "canary")
    (vault.path / "Link.md").symlink_to(outside)
    (vault.path / "Linked").symlink_to(outside.parent)
    vault.write("Mine.md", f"Mine.\n\n![[{path}]]\n")
    brain.adopt(".", standing=True)
    folder, _, name = path.removesuffix(".md").rpartition("/")
    calls = [brain.read, brain.adopt, brain.tend, brain.suggest_promotion, brain._store.read]
    calls += [lambda path: brain.capture("Scribble.", to=path), lambda path: brain.promote(path, Promotion(**ANSWERS))]
    for call in calls:
        with pytest.raises(GarnerError):
            call(path)
    assert found(brain, "canary") == found(brain, "canary", unvetted=True) == []
    assert "canary" not in citable(brain, "Mine.md")
    with suppress(GarnerError):
        brain.promote("Mine.md", Promotion(**ANSWERS, folder=folder or ".", name=name if not folder else "New"))
    assert {file: file.read_text() for file in outside.parent.iterdir()} == {outside: CONTRACT + "canary"}
    assert (vault.path / "Link.md").is_symlink()


@pytest.mark.parametrize(("title", "path"), [("Q3: plan?", "Notes/Q3 plan.md"), ("CON", "Notes/CON_.md")])
def test_a_note_is_filed_under_a_portable_name(brain, title, path):
    assert brain.promote(brain.capture(title).path, Promotion(**ANSWERS, folder="Notes", name=title)).path == path
