import shutil
import subprocess
import sys
import time

import pytest
from support import found

from garner.index import words
from garner.index.first_words import first_build
from garner.rules.constitution import Tier


@pytest.fixture
def space(vault, brain):
    for number in range(12):
        vault.write(f"Notes/{number}.md", f"Shelf {number} holds bowls.")
    brain.adopt(["Notes"], standing=True)
    brain.sync(keyword=True)
    return brain._spaces[0]


def test_dead_entries_are_never_returned_and_stay_bounded(vault, brain, space):
    for edit in range(50):
        vault.write("Notes/Kiln.md", f"Firing zebra{edit}.")
        assert [hit.text for hit in brain.search("firing", keyword=True).hits] == [f"Firing zebra{edit}."]
    vault.delete("Notes/Kiln.md")
    assert found(brain, "firing") == []
    reader = words.reader(space, Tier.SHARED)
    assert reader.size == 12
    assert reader.dead <= 3


def test_renames_and_swaps_rank_as_a_fresh_index_does(vault, brain, space):
    vault.move("Notes/0.md", "Notes/swap.md")
    vault.move("Notes/1.md", "Notes/0.md")
    vault.move("Notes/swap.md", "Notes/1.md")
    vault.move("Notes/2.md", "Notes/Mugs.md")
    vault.write("Notes/Mugs.md", "Shelf 2 holds mugs.")
    brain.sync(keyword=True)
    vault.move("Notes/Mugs.md", "Notes/mugs.md")
    before = [(hit.path, hit.text) for hit in brain.search("shelf mugs", keyword=True, limit=20).hits]
    space.discard_index()
    assert [(hit.path, hit.text) for hit in brain.search("shelf mugs", keyword=True, limit=20).hits] == before


def test_a_backlog_that_was_applied_but_not_cleared_does_no_harm(brain, space):
    space.db.execute("INSERT INTO word_backlog SELECT tier, id FROM documents LIMIT 1")
    assert words.reader(space, Tier.SHARED).size == 12


@pytest.mark.parametrize("after_the_rows", [False, True])
def test_an_interrupted_first_build_is_done_again(brain, space, after_the_rows, monkeypatch):
    def interrupt(done, total):
        if done == total and not after_the_rows:
            raise KeyboardInterrupt

    def interrupt_writing(*_):
        raise KeyboardInterrupt

    space.discard_index()
    space.catch_up()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), first_build(space) as added:
        patch.setattr("pathlib.Path.write_bytes", interrupt_writing)  # of the tier's state
        space.project(interrupt, added)
    assert bool(space.generation) == after_the_rows
    assert len(brain.search("bowls", keyword=True, limit=20).hits) == words.reader(space, Tier.SHARED).size == 12


def test_words_indexed_with_the_first_documents_rank_as_those_indexed_later(vault, brain, space):
    vault.write("Notes/Kiln.md", "---\naliases: [Shelf]\n---\n# Kiln\n\nHot.\n\n## Bowls\n\nFire them twice.")
    space.discard_index()
    brain.sync(keyword=True)
    assert space.db.execute("SELECT * FROM word_backlog").fetchall() == []
    early = brain.search("shelf bowls", keyword=True, limit=20).hits
    space.discard_index()
    assert brain.search("shelf bowls", keyword=True, limit=20).hits == early


def test_one_brain_sees_what_another_indexed(vault, brain, agent, space):
    assert found(agent, "glaze") == []
    vault.write("Notes/Glaze.md", "Stir well.")
    assert found(brain, "glaze") == found(agent, "glaze") == ["Notes/Glaze.md"]


def test_another_language_rebuilds_the_index(vault, brain, space):
    vault.write("Notes/Post.md", "Die Zeitungen kommen morgen.")
    vault.set_policy("language: german")
    assert found(brain, "Wo ist die Zeitung?") == ["Notes/Post.md"]


@pytest.mark.parametrize("pattern", ["meta.json", "*.term", "*.idx", "*.fast", "*.pos"])
@pytest.mark.parametrize("content", [None, b"", b"junk" * 100])
def test_damaged_files_are_rebuilt(vault, brain, space, pattern, content):
    folder = space.folder / "words" / Tier.SHARED
    brain.close()
    for file in folder.glob(pattern):
        file.unlink() if content is None else file.write_bytes(content)
    assert len(found(brain, "holds bowls")) == 12


def test_a_missing_index_is_rebuilt(brain, space):
    shutil.rmtree(space.folder / "words")
    assert len(found(brain, "bowls")) == 12


def test_a_search_of_a_built_index_loads_nothing_that_only_indexing_needs(vault, brain, space):
    time.sleep(0.05)  # until the notes have settled
    brain.sync(keyword=True)
    script = "import sys, garner; garner.Brain.open(sys.argv[1]).search('bowls', keyword=True); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, vault.path], capture_output=True, text=True, check=True)
    assert {"hashlib", "yaml", "pyromark", "garner.index.marks"}.isdisjoint(done.stdout.split())
