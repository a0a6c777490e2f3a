"""Damage to the journal, the packs and the index: nothing unvetted is served, and `doctor` names and mends it."""

import random
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from support import CONTRACT, claims, found, stored

from garner import Brain
from garner.errors import GarnerError, JournalError
from garner.home import home

VETTED = ["Adopted.md", "Contract.md"]
HARMS = {
    "a changed byte": lambda data, at: data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :],
    "zeros": lambda data, at: (data[:at] + bytes(300))[: len(data)] + data[at + 300 :],
    "cut short": lambda data, at: data[:at],
    "a stray line": lambda data, at: data[:at] + b"\nstray\n" + data[at:],
}


def shard_of(vault):
    (shard,) = vault.path.glob("_garner/journal/*/*.jsonl")
    return shard


def pack_with(vault, text):
    (pack,) = [file for file in vault.path.glob("_garner/records/*") if text in file.read_bytes()]
    return pack


def harm(file, how, at):
    file.write_bytes(HARMS[how](file.read_bytes(), at))


def serves_nothing_unvetted(brain):
    try:
        return set(found(brain, "kiln")) <= set(VETTED)
    except JournalError:
        return True


@pytest.mark.parametrize("how", HARMS)
def test_any_line_of_this_machines_shard_is_restored(stocked, brain, how):
    shard = shard_of(stocked)
    whole = shard.read_bytes()
    ends = [at for at, byte in enumerate(whole) if byte == ord("\n")]
    for at in [ends[-1] - 40, ends[0] - 40, ends[2], ends[-1] - (how in ("cut short", "a stray line"))]:
        harm(shard, how, at)
        assert serves_nothing_unvetted(brain)
        diagnosis = brain.doctor()
        assert (diagnosis.healthy, shard.name in str(diagnosis)) == (True, True)
        assert (shard.read_bytes(), found(brain, "kiln")) == (whole, VETTED)


def test_a_deleted_journal_is_restored_but_not_into_another_vault(stocked, brain, tmp_path):
    shutil.rmtree(stocked.path / "_garner/journal")
    assert serves_nothing_unvetted(brain)
    assert (brain.doctor().healthy, found(brain, "kiln")) == (True, VETTED)
    (tmp_path / "other").mkdir()
    Brain.init(tmp_path / "other").close()
    shutil.rmtree(stocked.path / "_garner")
    shutil.copytree(tmp_path / "other/_garner", stocked.path / "_garner")
    assert found(brain, "kiln") == ["Contract.md", "Demoted.md"]
    brain.doctor()
    assert [entry.action for entry in brain.log()] == ["init"]


def test_another_machine_cites_nothing_until_the_line_is_mended_or_written_off(stocked, tmp_path, monkeypatch):
    harm(shard_of(stocked), "a changed byte", -40)
    monkeypatch.setenv("GARNER_HOME", str(tmp_path / "other home"))
    with stocked.open() as brain:
        with pytest.raises(JournalError, match=rf"{shard_of(stocked).name}:\d+ is damaged"):
            found(brain, "kiln")
        assert not brain.doctor().healthy
        assert brain.doctor(write_off=True).healthy
        assert found(brain, "kiln") == [*VETTED, "Undone.md"]


@pytest.mark.parametrize("how", [*HARMS, "deleted"])
def test_records_are_restored_from_the_index(stocked, brain, how):
    for pack in list(stocked.path.glob("_garner/records/*")):
        pack.unlink() if how == "deleted" else harm(pack, how, 60)
    assert serves_nothing_unvetted(brain)
    diagnosis = brain.doctor()
    assert (diagnosis.healthy, "have been restored" in str(diagnosis)) == (True, True)
    shutil.rmtree(home() / "spaces")
    assert (found(brain, "kiln"), claims(brain, "Ada")) == (VETTED, ["likes: tea"])
    assert [check for check in brain.doctor().checks if check.status == "warning" and check.name != "vectors"] == []


def test_what_was_forgotten_is_not_restored(stocked, brain):
    pack_with(stocked, b'"assertion"').unlink()
    assert found(brain, "tea") == []
    brain.forget("Ada", subject=True)
    brain.doctor()
    assert not any(b"tea" in data for data in stored(stocked).values())


def test_text_that_was_found_wrong_does_not_return_with_damage(vault, brain):
    vault.write("A.md", CONTRACT + "The kiln is fired to cone six.\n")
    brain.ask("What cone is the kiln fired to?", keyword=True)
    brain.feedback("wrong", "It is cone five.")
    brain.approve(brain.review().cards)
    pack = pack_with(vault, b'"strike"')
    harm(pack, "a changed byte", pack.read_bytes().index(b'"strike"') + 2)
    shutil.rmtree(home() / "spaces")
    with pytest.raises(JournalError, match="a decision is missing"):
        found(brain, "cone")
    assert f"{pack.name}:2 is damaged" in str(brain.doctor())


def index_files(pattern):
    return sorted(file for file in home().glob(f"spaces/*/{pattern}") if file.is_file() and file.stat().st_size)


def test_doctor_does_not_call_an_earlier_versions_index_damaged(stocked):
    with stocked.open() as brain:
        assert found(brain, "kiln") == VETTED
    with closing(sqlite3.connect(*index_files("index/rows.sqlite"))) as db:
        db.execute("PRAGMA user_version = 8")
    with stocked.open() as brain:
        assert ("is sound" in str(brain.doctor()), found(brain, "kiln")) == (True, VETTED)


def test_doctor_finds_a_row_that_reads_well_and_is_wrong(stocked):
    with stocked.open() as brain:
        assert (found(brain, "kiln"), "is sound" in str(brain.doctor())) == (VETTED, True)
    with closing(sqlite3.connect(*index_files("index/rows.sqlite"))) as db, db:
        db.execute("UPDATE passages SET text = replace(text, 'kiln', 'kilo')")
    with stocked.open() as brain:
        assert "was damaged in its rows" in str(brain.doctor())
        assert all("kiln" in hit.text for hit in brain.search("kiln", keyword=True).hits)


@pytest.mark.parametrize("pattern", ["index/rows.sqlite", "index/words/shared/[0-9a-f]*"])
def test_random_damage_to_the_index(stocked, pattern, rounds=6, seed=1):
    pick = random.Random(seed)
    with stocked.open() as brain:
        brain.doctor()
    for _ in range(rounds):
        file = pick.choice(index_files(pattern))
        used = [at for at, byte in enumerate(file.read_bytes()) if byte]
        for at in pick.sample(used, 1 + len(used) // 2000):
            harm(file, "a changed byte", at)
        with stocked.open() as brain:
            if pick.random() < 0.5:
                with suppress(GarnerError):
                    assert serves_nothing_unvetted(brain)
                    brain.ask("What does Ada like?", keyword=True)
                assert brain.doctor().healthy
            else:
                assert "words" not in pattern or "was damaged" in str(brain.doctor())
                assert brain.doctor().healthy
            assert (found(brain, "kiln"), claims(brain, "Ada")) == (VETTED, ["likes: tea"])


def test_damaged_vectors_are_named_and_made_again(stocked, brain, model):
    brain.sync()
    best = brain.search("pottery oven").hits
    with closing(sqlite3.connect(*index_files("vectors-*.sqlite"))) as db, db:
        db.execute("UPDATE vectors SET vector = zeroblob(length(vector)) WHERE rowid = 1")
    assert "1 were damaged" in str(brain.doctor())
    assert brain.search("pottery oven").hits == best


def test_the_doctors_comparison_grows_in_step_with_the_vault(vault, brain):
    from garner.upkeep.doctor_index import _digest

    def steps_with(notes):
        for number in range(notes):
            vault.write(f"Note {number}.md", CONTRACT + f"Kiln {number} is hot.\n")
        brain.sync(keyword=True)
        db, steps = brain._spaces[0].db, []
        db.set_progress_handler(lambda: steps.append(1), 100)
        _digest(db)
        db.set_progress_handler(None, 0)
        return len(steps)

    few = steps_with(50)
    assert steps_with(200) < 5 * few
