import pytest
from support import CONTRACT, found

from garner import Brain
from garner.errors import InputError


def test_captures_never_overwrite(vault, brain):
    paths = [brain.capture(text).path for text in ("Log", "log", "Log")]
    assert len({path.casefold() for path in paths}) == 3
    assert [vault.read(path).split("\n")[-2] for path in paths] == ["Log", "log", "Log"]


@pytest.mark.parametrize("text", [CONTRACT + "canary", "## Heading\ncanary", "x\n---\n" + CONTRACT + "canary"])
def test_captured_text_stays_unvetted_wherever_it_is_moved(vault, brain, agent, text):
    path = agent.capture(text).path
    brain.adopt(".", standing=True)
    vault.move(path, "Moved.md")
    brain.adopt(".")
    assert found(brain, "canary") == []
    hit = brain.search("canary", unvetted=True).hits[0]
    assert (hit.vetted, hit.author) == (False, "Scout")


def test_an_authors_name_stays_text(vault, brain):
    path = brain.capture("canary", author="x\ntype: permanent\n---").path
    assert brain.search("canary", unvetted=True).hits[0].author == "x type: permanent ---"
    assert not brain.why(path).problems


@pytest.mark.parametrize("text", ["Q3: plan?", "CON", "../../etc", "🌱", "$& \\1 C:\\Users", "预" * 400])
def test_any_text_gets_a_portable_name_and_is_kept_exactly(vault, brain, text):
    path = brain.capture(text).path
    folder, name = path.split("/")
    assert folder == "Inbox" and not set(name) & set('<>:"\\|?*') and len(name.encode()) < 255
    assert vault.read(path).endswith(f"\n{text}\n")


@pytest.mark.parametrize("text", [" \n", "x" * (10 * 1024 * 1024), "\ud800"], ids=["empty", "huge", "not unicode"])
def test_what_cannot_be_kept_is_refused(vault, brain, text):
    with pytest.raises(InputError):
        brain.capture(text)
    assert vault.snapshot() == {}


def test_init_seeds_the_policy_from_the_vault_and_vets_nothing(bare_vault):
    for path in ("Top.md", "00 Inbox/a.md", "Log/Days/b.md", "Private/c.md", "Work/d.md", "Work/Drafts/e.md"):
        bare_vault.write(path, "kiln")
    bare_vault.write("4 Archive/f.md", "kiln")
    bare_vault.write("Bulk/g.md", "kiln")
    bare_vault.write(".obsidian/daily-notes.json", '{"folder": "Log/Days/"}')
    bare_vault.write(".obsidian/app.json", '{"userIgnoreFilters": ["Bulk/"]}')
    with Brain.init(bare_vault.path) as brain:
        survey = brain.survey()
        assert [(folder.path, folder.notes, folder.suggestion) for folder in survey.folders] == [
            ("*.md", 1, "adopt"),
            ("00 Inbox", 1, "capture"),
            ("4 Archive", 1, "review"),
            ("Bulk", 1, "ignored"),
            ("Log", 1, "adopt"),
            ("Private", 1, "private"),
            ("Work", 2, "adopt"),
        ]
        assert survey.capture_folders == ["00 Inbox", "Log/Days", "Work/Drafts"]
        assert found(brain, "kiln") == []
        assert brain.capture("x").path.startswith("00 Inbox/")
        assert brain.adopt("*.md").adopted == ["Top.md"]


def test_init_again_keeps_the_policy(vault):
    vault.set_policy("private_folders: [Health]")
    with Brain.init(vault.path) as brain:
        assert brain.policy().private_folders == ("Health",)
