"""A full disk and a read-only vault: a clear error, nothing half done, and all is well again afterwards."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from support import CONTRACT, Vault, claims, found, stored

from garner import Brain
from garner.errors import GarnerError, VaultError
from garner.upkeep.promotion import Promotion

resource = pytest.importorskip("resource")

NOBODY = 65534
PAGE = 4096
VETTED = ["Adopted.md", "Contract.md"]
WRITES = [
    lambda brain: brain.capture("Another scribble."),
    lambda brain: brain.adopt("Waiting.md"),
    lambda brain: brain.demote("Contract.md"),
    lambda brain: brain.remember("Ada", "likes", "jam"),
    lambda brain: brain.promote("Waiting.md", Promotion(summary="It is fired weekly.", source="me", folder="Notes")),
    lambda brain: brain.forget("Ada"),
]


def faults(brain):
    checks = brain.doctor().checks
    return [check.message for check in checks if check.status in ("warning", "error") and check.name != "vectors"]


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "small"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting isn't allowed here; the test of a size limit stands in")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, but_for=0):
    with open(disk / "filling", "wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(PAGE))
        file.truncate(file.tell() - but_for * PAGE)


def test_a_full_vault_is_searched_and_refuses_each_write_whole(stocked, small_disk):
    vault = Vault(shutil.copytree(stocked.path, small_disk / "vault"))
    before = vault.snapshot(), stored(vault)
    fill(small_disk)
    with vault.open() as brain:
        for write in WRITES:
            with pytest.raises(VaultError, match="No space left"):
                write(brain)
        assert (found(brain, "kiln"), claims(brain, "Ada")) == (VETTED, ["likes: tea"])
        assert (vault.snapshot(), stored(vault)) == before
        assert ["is full" in fault for fault in faults(brain)] == [True]


@contextmanager
def few_pages_left(disk, pages):
    fill(disk, but_for=pages)
    yield
    (disk / "filling").unlink()


@contextmanager
def size_limit(limit):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def work_while_short_of_room(vault, shortages):
    acknowledged, refused = [], 0
    for number, shortage in enumerate(shortages):
        note = f"Shelf {number}.md"
        vault.write(note, f"Glaze number {number}.\n")
        with shortage, vault.open() as brain:
            for act in (
                lambda: acknowledged.append(brain.capture(f"A glaze scribble, {number}.").id),  # noqa: B023
                lambda: acknowledged.append(brain.adopt(note).id),  # noqa: B023
                lambda: found(brain, "kiln") == VETTED or pytest.fail("a wrong result"),
                brain.doctor,
            ):
                try:
                    act()
                except GarnerError:
                    refused += 1
        with vault.open() as brain:
            log = brain.log(limit=1000)
            assert set(acknowledged) <= {entry.id for entry in log}
            adopted = {entry.description for entry in log if entry.action == "adopt" and "Shelf" in entry.description}
            assert set(found(brain, "glaze")) == adopted
            assert len(brain.log(limit=1000, action="capture")) == len(list(vault.path.glob("Inbox/*")))
    with vault.open() as brain:
        assert faults(brain) == []
    assert acknowledged
    assert refused


def test_the_disk_of_vault_and_index_fills_at_any_point(stocked, small_disk, monkeypatch):
    monkeypatch.setenv("GARNER_HOME", str(small_disk / "home"))
    vault = Vault(shutil.copytree(stocked.path, small_disk / "vault"))
    work_while_short_of_room(vault, [few_pages_left(small_disk, pages) for pages in (0, 1, 2, 3, 4, 12, 50, 110, 200)])


def test_a_limit_on_file_size_cuts_a_write_at_any_point(stocked):
    (shard,) = stocked.path.glob("_garner/journal/*/*.jsonl")
    limits = (shard.stat().st_size + 50, 0, 100, 900, 40_000, 300_000)  # the first tears an event
    work_while_short_of_room(stocked, map(size_limit, limits))


def test_doctor_names_a_full_disk_when_the_index_cannot_open(stocked, small_disk, monkeypatch):
    monkeypatch.setenv("GARNER_HOME", str(small_disk / "home"))
    fill(small_disk)
    with stocked.open() as brain:
        diagnosis = brain.doctor()
    assert (diagnosis.healthy, [check.name for check in diagnosis.checks]) == (False, ["disk", "index"])


@contextmanager
def as_a_reader_of(folder, home):
    """Permissions don't bind root, so it becomes another user for the while."""
    subprocess.run(["chmod", "-R", "a+rX,a-w", folder], check=True)
    if is_root := os.geteuid() == 0:
        subprocess.run(["chown", "-R", str(NOBODY), home], check=True)
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def look(brain):
    for call in (brain.review, brain.status, brain.lint, brain.gaps, brain.harvest, brain.log):
        call()
    return found(brain, "kiln"), claims(brain, "Bo"), brain.ask("What does Ada like?", keyword=True).status


def test_a_read_only_vault_is_read_as_usual_and_refuses_each_write(stocked, monkeypatch):
    stocked.write("Bo.md", f"{CONTRACT}employer:: Acme\n")  # whose page has no revision yet
    with tempfile.TemporaryDirectory() as scratch:  # pytest's own folders are closed to other users
        Path(scratch).chmod(0o755)
        vault = Vault(shutil.copytree(stocked.path, Path(scratch, "vault")))
        with stocked.open() as brain:  # this also loads modules from where the reader may not go
            usual = look(brain)
            brain.doctor()
            for write in WRITES:
                write(brain)
        (home := Path(scratch, "home")).mkdir()
        monkeypatch.setenv("GARNER_HOME", str(home))
        before = vault.snapshot(), stored(vault)
        with as_a_reader_of(vault.path, home), Brain.open(vault.path) as brain:
            assert look(brain) == usual == (VETTED, ["employer: Acme"], "answered")
            for write in WRITES:
                with pytest.raises(VaultError, match="Permission denied"):
                    write(brain)
            assert ["read-only" in fault for fault in faults(brain)] == [True]
        assert (vault.snapshot(), stored(vault)) == before
