import os
import sqlite3
from contextlib import closing

import pytest

from garner.errors import ModelError
from garner.index import embedding, vectors


@pytest.fixture
def space(model, vault, brain):
    vault.write("Notes/Kiln.md", "Heat the oven slowly.")
    brain.adopt(["Notes"], standing=True)
    brain.sync()
    return brain._spaces[0]


@pytest.fixture
def embedded(model, monkeypatch):
    """The passages that the real model is given from now on."""
    encoder, texts = embedding.load(model), []
    embed = encoder.passage
    monkeypatch.setattr(encoder, "passage", lambda text: texts.append(text) or embed(text))
    return texts


def test_new_mtimes_a_move_and_a_new_index_embed_nothing(vault, brain, space, embedded):
    os.utime(vault.path / "Notes/Kiln.md", (1, 1))
    brain.sync()
    vault.move("Notes/Kiln.md", "Notes/Old/Kiln.md")
    space.discard_index()
    brain.sync()
    assert (brain.search("stove").mode, embedded) == ("hybrid", [])


def test_a_search_embeds_a_few_new_passages_and_no_unvetted_ones(vault, brain, space, embedded):
    vault.write("Notes/Dog.md", "The puppy needs a [walk](https://example.org).")
    vault.write("Inbox/Cat.md", "The kitten needs food.")
    assert brain.search("canine exercise").hits[0].path == "Notes/Dog.md"
    assert embedded == ["Dog: The puppy needs a walk."]


def test_a_half_filled_set_is_not_used_and_filling_resumes(vault, brain, space, embedded):
    vault.write("Notes/Long.md", "".join(f"## Shelf {n}\n\nBowls.\n\n" for n in range(200)))
    brain.sync(keyword=True)
    vectors.fill(space, stop=lambda: True)
    assert vectors.coverage(space) == (65, 201)
    result = brain.search("bowls")
    assert (result.mode, result.hits) == ("keyword", brain.search("bowls", keyword=True).hits)
    assert "garner sync" in result.notice
    steps = []
    vectors.fill(space, progress=lambda *step: steps.append(step))
    assert (steps[0], steps[-1], len(embedded)) == ((65, 201), (201, 201), 200)
    assert brain.search("bowls").mode == "hybrid"


def test_dead_vectors_stay_bounded(model, vault, brain, space):
    for edit in range(50):
        vault.write("Notes/Kiln.md", f"Firing number {edit}.")
        brain.search("firing")
    assert len(vectors.cache_for(space, model).stored()) <= 33


@pytest.mark.parametrize("whole_file", [True, False])
def test_a_damaged_cache_mends_itself(brain, space, whole_file):
    before = brain.search("stove")
    [file] = space.local.glob("vectors-*")
    brain.close()
    if whole_file:
        file.write_bytes(b"junk" * 1000)
    else:
        with closing(sqlite3.connect(file)) as db, db:
            db.execute("UPDATE vectors SET vector = x'00'")
    assert brain.search("stove").hits == before.hits


def test_without_a_model_results_say_that_they_are_keyword_only(brain, space, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    for result in brain.search("oven"), brain.ask("oven"):
        assert result.mode == "keyword"
        assert "keyword-only" in result.notice
    assert brain.search("oven").hits
    assert brain.search("oven", keyword=True).notice is None


def test_a_model_in_a_folder_is_used_with_its_own_pooling(model, vault, brain, space, tmp_path):
    before = brain.search("stove").hits[0].score
    folder = tmp_path / "model"
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    (folder / "model.onnx").write_bytes(model.weights.read_bytes())
    (folder / "tokenizer.json").write_bytes(model.tokenizer.read_bytes())
    brain.use_embedding_model(str(folder))
    assert (embedding.current_model(), vectors.coverage(space)) == (str(folder), (0, 1))
    assert brain.search("stove").hits[0].score != before


@pytest.mark.parametrize("files", [(), ("model.onnx", "tokenizer.json")])
def test_a_model_that_does_not_load_is_not_chosen(brain, tmp_path, files):
    for name in files:
        (tmp_path / name).write_text("junk")
    with pytest.raises(ModelError):
        brain.use_embedding_model(str(tmp_path))
    assert embedding.current_model() == embedding.DEFAULT_MODEL


def test_a_model_that_cannot_be_downloaded_is_an_error_that_says_what_to_do(vault, garner, tmp_path):
    done = garner("sync", "--model", "some/model", env={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")})
    assert done.returncode != 0
    assert "local folder" in " ".join(done.stderr.split())
