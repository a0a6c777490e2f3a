import shutil

import pytest
from forgetting.leftovers import Machine, left, mail
from support import Vault, found

from garner.errors import VaultError
from garner.home import home
from garner.index import erasure
from garner.index.space import Space
from garner.index.vector_cache import VectorCache
from garner.store import repack
from garner.store.folder import FolderStore


@pytest.fixture
def pack(vault, brain, tmp_path):
    """The pack that holds one mail about the subject, and one that isn't."""
    brain.ingest([mail(tmp_path, "code", "It is zebra-417."), mail(tmp_path, "fete", "Jam.")], trust=True)
    brain.sync(keyword=True)
    return next(file for file in (vault.path / "_garner/records").iterdir() if b"zebra" in file.read_bytes())


@pytest.fixture
def other(vault, pack, tmp_path):
    machine = Machine(vault, tmp_path)
    with machine.open() as there:
        there.sync(keyword=True)
    return machine


def warnings(brain):
    return [check.message for check in brain.doctor().checks if check.status == "warning" and check.name != "vectors"]


@pytest.mark.parametrize("deletions", [False, True])
@pytest.mark.parametrize("parts", [("journal", "records"), ("records", "journal")])
def test_either_half_is_enough_on_another_machine(brain, other, parts, deletions):
    brain.forget("zebra-417")
    with other.open() as there:
        for part in parts:
            other.receive(part, deletions)
            assert (found(there, "zebra-417"), len(found(there, "jam"))) == ([], 1)
            assert other.left("zebra") == []
        assert warnings(there) == []


def test_what_a_lagging_machine_sends_is_erased_too(vault, brain, other, tmp_path):
    brain.forget("zebra-417")
    with other.open() as there:
        there.remember("Gate", "code", "zebra-417")
        there.ingest(mail(tmp_path, "late", "Still Zebra 417."), trust=True)
    other.send()
    assert (found(brain, "zebra-417"), len(found(brain, "jam"))) == ([], 1)
    assert (left("zebra", vault), warnings(brain)) == ([], [])
    other.receive("journal")
    other.receive("records")
    with other.open() as there:
        assert (found(there, "zebra-417"), other.left("zebra"), warnings(there)) == ([], [], [])


def test_a_record_that_outruns_the_lifting_of_a_tombstone_is_not_lost(vault, brain, tmp_path):
    brain.forget("zebra-417")
    other = Machine(vault, tmp_path)
    brain.allow("zebra-417")
    brain.remember("Gate", "code", "zebra-417")
    with other.open() as there:
        other.receive("records")
        assert found(there, "zebra-417") == []
        other.receive("journal")
        assert len(found(there, "zebra-417")) == 1


def test_copies_drafts_and_damaged_lines_go(vault, brain, pack):
    data = pack.read_bytes()
    line = next(line for line in data.split(b"\n") if b"zebra" in line)
    for name in (f"{pack.stem} (conflicted copy).jsonl", f"{pack.name}.conflict1", ".garner-0123456789ab.tmp"):
        pack.with_name(name).write_bytes(data)
    pack.with_name("damaged.jsonl").write_bytes(line[50:] + b"\nanother damaged line\n")
    pack.with_name("torn.jsonl").write_bytes(line[50:-3])
    brain.forget("zebra-417")
    assert (left("zebra", vault), len(left("another damaged line", vault)), len(found(brain, "jam"))) == ([], 1, 1)


def test_an_unwritable_vault_serves_nothing_of_it_and_doctor_warns(brain, other, monkeypatch):
    def refuse(*_):
        raise VaultError("Read-only file system")

    brain.forget("zebra-417")
    other.receive("journal")
    other.receive("records")
    with other.open() as there:
        with monkeypatch.context() as patch:
            patch.setattr(FolderStore, "_writing", refuse)
            assert found(there, "zebra-417") == []
            assert ["still in _garner/records/" in message for message in warnings(there)] == [True]
        assert (warnings(there), other.left("zebra")) == ([], [])


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (erasure, "purge"),
        (erasure, "_remove_other_indexes"),
        (Space, "discard_index"),
        (Space, "_create"),
        (repack, "_repack"),
        (repack.Path, "unlink"),
        (erasure, "_prune_vectors"),
    ],
)
def test_the_next_command_finishes_after_a_kill(vault, brain, pack, monkeypatch, owner, step):
    def kill(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, kill)
        brain.forget("zebra-417")
    brain.close()
    with vault.open() as again:
        assert (found(again, "zebra-417"), len(found(again, "jam")), left("zebra", vault)) == ([], 1, [])


def test_a_running_process_copes(vault, agent, pack, garner):
    assert len(found(agent, "zebra-417")) == 1
    garner("forget", "zebra-417", "--yes", json=True)
    assert (found(agent, "zebra-417"), len(found(agent, "jam")), left("zebra", vault)) == ([], 1, [])


def test_only_its_vectors_go(brain, pack):
    space = brain._spaces[0]
    keys = dict(space.db.execute("SELECT vector_key, text FROM passages"))
    cache = VectorCache(space.local, "some-model")
    cache.put({key: text.encode() for key, text in keys.items()})
    brain.forget("zebra-417")
    assert cache.stored() == {key for key, text in keys.items() if "zebra" not in text} != set()
    assert not any(b"zebra" in file.read_bytes() for file in home().rglob("vectors-*"))


def test_the_index_of_a_former_path_goes(vault, brain, pack, tmp_path):
    brain.close()
    moved = Vault(shutil.move(vault.path, tmp_path / "moved"))
    with moved.open() as there:
        there.forget("zebra-417")
    assert left("zebra", moved) == []
