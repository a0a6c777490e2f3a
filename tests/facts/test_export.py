import pytest

from garner import Brain
from garner.errors import InputError, RefusedError
from garner.markdown.edits import yaml_scalar
from garner.markdown.links import Resolver
from garner.markdown.parse import parse


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def notes_in(folder):
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in sorted(folder.rglob("*.md"))}


def assert_links_resolve(notes):
    resolver = Resolver(notes)
    for path, text in notes.items():
        note = parse(text)
        assert not note.problems
        assert not [tag for block in note.blocks for tag in block.tags]
        for link in (link for block in note.blocks for link in block.links):
            assert resolver.candidates(link, path) == [f"{link.target}.md"]
            assert not link.anchor or f"\n{link.anchor}\n" in notes[f"{link.target}.md"]


def test_pages_cite_their_evidence(vault, brain, out):
    vault.write("Ada.md", "---\ndate: 2026-01-02\n---\nShe throws pots.\n\nemployer:: [[Acme]]\n\nRich (speculation)\n")
    brain.adopt("Ada.md")
    vault.append("Ada.md", "\nA scribble.\n")
    before = vault.snapshot()
    done = brain.export(out)
    notes = notes_in(out)
    assert (done.pages, done.evidence, done.private) == (2, 1, 0)
    assert list(notes) == ["Evidence/Ada.md", "Index.md", "Pages/Acme.md", "Pages/Ada.md"]
    assert notes["Pages/Ada.md"] == (
        "---\ngarner: page\npage-type: entity\nrevision: REVISION\n---\n\n# Ada\n\n"
        "She throws pots. ([[Evidence/Ada#^line-4|Ada, 2026-01-02]])\n\n"
        "## Claims\n\n- employer: [[Pages/Acme|Acme]] ([[Evidence/Ada#^line-6|Ada, 2026-01-02]])\n\n"
        "## Related\n\n- [[Pages/Acme|Acme]]\n"
    ).replace("REVISION", yaml_scalar(brain.page("Ada").revision))
    assert notes["Evidence/Ada.md"].partition("# Ada\n\n")[2] == (
        "```text\ndate: 2026-01-02\n```\n\n^line-2\n\n```text\nShe throws pots.\n```\n\n^line-4\n\n"
        "```text\nemployer:: [[Acme]]\n```\n\n^line-6\n"
    )
    assert_links_resolve(notes)
    assert vault.snapshot() == before


def test_awkward_names_and_text_stay_names_and_text(brain, out):
    for subject in ("CON", "Q3: plan?", "q3 plan*", "a/../b", "README.md", "README", "`tick", "Đà Lạt 🌱"):
        brain.remember(subject, "motto", "[[Ghost]] #tag <script> %% ``` ![x](y.png) size:: 3")
    assert brain.export(out).pages >= 7
    notes = notes_in(out)
    assert {"Pages/CON_.md", "Pages/Q3 plan.md", "Pages/q3 plan (2).md", "Pages/a .. b.md"} <= set(notes)
    assert_links_resolve(notes)
    assert r"\[\[Ghost\]\] \#tag \<script\> \%\%" in notes["Pages/CON_.md"]


def test_what_is_private_stays_so_in_the_export(vault, brain, out):
    vault.write("Ada.md", "She throws pots.\n")
    vault.write("Bo.md", "He digs clay.\n")
    vault.write("Quarrel.md", "---\nvisibility: private\n---\nI told [[Ada]] about zebras.\n")
    brain.adopt(".")
    brain.remember("Cy", "allergy", "zebras")
    brain.export(out)
    notes = notes_in(out)
    shared = {path: text for path, text in notes.items() if "\nvisibility: private\n" not in text}
    assert list(shared) == ["Evidence/Ada.md", "Evidence/Bo.md", "Index.md", "Pages/Bo.md"]
    assert not [text for text in shared.values() if "zebras" in text or "Quarrel" in text]
    assert_links_resolve(notes)


def test_trusted_imports_are_exported_and_others_are_not(brain, out, tmp_path):
    for name, trust in (("kept", True), ("unread", False)):
        (tmp_path / f"{name}.txt").write_text(f"This one is {name}.")
        brain.ingest(tmp_path / f"{name}.txt", trust=trust)
    brain.export(out)
    everything = "".join(notes_in(out).values())
    assert "This one is kept." in everything
    assert "unread" not in everything


def test_only_the_approved_quote_of_an_unvetted_note_is_exported(vault, brain, out):
    vault.write("Log.md", "Gossip first.\n\nAda moved to Lima. More gossip.\n")
    brain.propose("Ada", "lives in", "Lima", evidence="Log.md", quote="Ada moved to Lima.")
    brain.approve([card.id for card in brain.review().cards])
    brain.export(out)
    notes = notes_in(out)
    assert "Ada moved to Lima." in "".join(notes.values())
    assert "ossip" not in "".join(notes.values())
    assert_links_resolve(notes)


def test_an_adopted_export_states_no_facts(brain, out):
    brain.remember("Ada", "lives in", "Lima")
    brain.export(out)
    with Brain.init(out) as again:
        again.adopt(".")
        assert [entry.name for entry in again.pages(stubs=True) if entry.claims] == []


def test_refusals(vault, brain, agent, out):
    with pytest.raises(RefusedError):
        agent.export(out)
    with pytest.raises(InputError, match="inside the vault"):
        brain.export(vault.path / "new" / "export")
    out.mkdir()
    (out / "mine.txt").write_text("mine")
    for taken in (out, out / "mine.txt"):
        with pytest.raises(InputError, match="not an empty folder"):
            brain.export(taken)
    with pytest.raises(InputError, match="failed"):
        brain.export(out / "mine.txt" / "below")
    assert [file.name for file in out.iterdir()] == ["mine.txt"]


def test_the_command(vault, garner, out):
    assert garner("export", str(out), json=True) == {"folder": str(out), "pages": 0, "evidence": 0, "private": 0}
    assert garner("export", str(out)).returncode == 1


def test_a_page_that_only_a_private_note_names_is_private_in_the_export(vault, brain, out):
    vault.write("Ada Quill.md", "She throws pots.\n")
    vault.write("Quarrel.md", "---\nvisibility: private\n---\nI told Ada Quill all about the zebras.\n")
    brain.adopt(".")
    brain.export(out)
    page = notes_in(out)["Pages/Ada Quill.md"]
    assert "zebras" in page
    assert "\nvisibility: private\n" in page
