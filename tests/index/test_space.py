import os
import queue
import shutil
import time
from pathlib import Path

import pytest
from support import CONTRACT, Vault, found

from garner import Actor, Brain
from garner.index import space
from garner.store import listing
from garner.store.folder import FolderStore
from garner.store.protocol import Moved
from garner.upkeep.lint import ledger


def index_files(pattern):
    files = [file for file in Path(os.environ["GARNER_HOME"]).glob(f"spaces/*/index/{pattern}") if file.is_file()]
    assert files
    return files


@pytest.mark.parametrize("pattern", ["rows.sqlite", "*/**/meta.json", "*/**/*.term", "**/*"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: b"?" * len(data)]
)
def test_a_damaged_index_rebuilds_itself(vault, pattern, damage):
    vault.write("A.md", "kiln")
    vault.write("B.md", CONTRACT + "kiln")
    with vault.open() as brain:
        brain.adopt("A.md")
        brain.demote("B.md")
        brain.sync(keyword=True)
    for file in index_files(pattern):
        file.write_bytes(damage(file.read_bytes()))
    with vault.open() as brain:
        assert found(brain, "kiln") == ["A.md"]


def test_the_index_can_be_deleted_under_a_running_brain(vault, brain):
    vault.write("A.md", "kiln")
    brain.adopt(".")
    assert found(brain, "kiln") == ["A.md"]
    shutil.rmtree(os.environ["GARNER_HOME"])
    assert found(brain, "kiln") == ["A.md"]


def test_between_scans_each_call_still_checks_the_journal_the_policy_and_its_files(vault, brain, monkeypatch):
    monkeypatch.setattr(space, "_TRIVIAL_SCAN_SECONDS", 0)
    monkeypatch.setattr(space, "_RESCAN_SECONDS", 3600)
    for name in ("A", "B", "C/C", "D"):
        vault.write(f"{name}.md", CONTRACT + "kiln")

    def settled_search():
        time.sleep(0.05)
        found(running, "kiln")

    with Brain.open(vault.path) as running:
        for change, left in [
            (lambda: vault.write("A.md", "kiln, no longer under contract"), ["B.md", "C/C.md", "D.md"]),
            (lambda: brain.demote("B.md"), ["C/C.md", "D.md"]),
            (lambda: vault.set_policy("capture_folders: [C]"), ["D.md"]),
            (lambda: vault.delete("D.md"), []),
        ]:
            settled_search()
            change()
            assert found(running, "kiln") == left


def test_reading_and_indexing_change_no_byte_or_mtime(vault, brain):
    vault.write("A.md", "\ufeff---\r\ntitle: Plan: two\r\n---\r\nkiln\r\n")
    before = vault.snapshot()
    brain.adopt(".")
    brain.sync(keyword=True)
    assert found(brain, "kiln") == ["A.md"]
    brain.demote(".")
    brain.doctor()
    assert vault.snapshot() == before


def test_a_brain_pools_its_spaces(vault, tmp_path):
    other = Vault(tmp_path / "other")
    Brain.init(other.path).close()
    vault.write("A.md", CONTRACT + "kiln")
    other.write("A.md", CONTRACT + "kiln glaze")
    with Brain(Actor(), [("mine", FolderStore(vault.path)), ("ours", FolderStore(other.path))]) as brain:
        assert [hit.space for hit in brain.search("kiln glaze", keyword=True).hits] == ["ours", "mine"]


def test_a_watched_vault_is_not_scanned_for_a_look_after_a_write_to_the_log_alone(vault, monkeypatch):
    vault.write("Kiln.md", CONTRACT + "The kiln is hot.\n")
    scans, scan = [], listing.Scan
    monkeypatch.setattr(listing, "Scan", lambda root: scans.append(root) or scan(root))
    monkeypatch.setattr(space, "WATCHED_RESCAN_SECONDS", 3600)
    monkeypatch.setattr("garner.store.tree._TICK_NS", 0)
    with Brain.open(vault.path) as running:
        running._spaces[0].watched = True
        running.record_gap("Where is the ladder?")
        scans.clear()
        [gap] = running.gaps().gaps
        assert not scans
        running.dismiss_gap(gap.id)
        assert len(scans) == 1  # before deciding
        running.record_gap("Where is the wheel?")
        vault.set_policy("ignore: [Kiln.md]")
        assert found(running, "kiln") == []
        running.capture("A walrus.")
        assert running.status().counts["inbox"] == 1


def test_a_scan_by_the_watchers_thread_spares_a_call_its_own_until_the_next_change(vault, monkeypatch):
    scans, scan = [], listing.Scan
    monkeypatch.setattr(listing, "Scan", lambda root: scans.append(root) or scan(root))
    monkeypatch.setattr(space, "WATCHED_RESCAN_SECONDS", 3600)
    monkeypatch.setattr("garner.store.tree._TICK_NS", 0)
    with Brain.open(vault.path) as running, Brain.open(vault.path) as background:
        (main,), (own,) = running._spaces, background._spaces
        main.watched = own.watched = True
        vault.write("Kiln.md", CONTRACT + "The kiln is hot.\n")
        own.refresh_for(main, scan=True)
        scans.clear()
        assert (found(running, "kiln"), scans) == (["Kiln.md"], [])
        vault.write("Wheel.md", CONTRACT + "The wheel turns.\n")
        main.expire()
        assert found(running, "wheel") == ["Wheel.md"]


def test_attachments_are_followed_through_changes_to_any_folder(vault, monkeypatch):
    monkeypatch.setattr("garner.store.tree._TICK_NS", 0)
    store = FolderStore(vault.path)

    def attachments():
        store.changes(None)
        return store.attachments()

    vault.write("a/b/kiln.png", "")
    vault.write("Cafe\u0301/menu.pdf", "")
    assert attachments() == ["Café/menu.pdf", "a/b/kiln.png"]
    vault.write("a/b/c/wheel.png", "")
    vault.write("Cafe\u0301/bill.pdf", "")
    vault.write("a/.hidden/secret.png", "")
    assert attachments() == ["Café/bill.pdf", "Café/menu.pdf", "a/b/c/wheel.png", "a/b/kiln.png"]
    (vault.path / "a/b").rename(vault.path / "a/d")
    assert attachments()[2:] == ["a/d/c/wheel.png", "a/d/kiln.png"]


def test_an_idle_watcher_looks_for_missing_vectors_only_when_its_scan_finds_a_change(vault, monkeypatch):
    def hearing_nothing(store, stopped):
        while not stopped():
            yield Moved.NOTHING
            time.sleep(0.01)

    scans, fills, scan = queue.SimpleQueue(), queue.SimpleQueue(), listing.Scan
    monkeypatch.setattr(FolderStore, "watch", hearing_nothing)
    monkeypatch.setattr(listing, "Scan", lambda root: scans.put(root) or scan(root))
    monkeypatch.setattr("garner.upkeep.watcher._IDLE_SCAN_SECONDS", 0.01)
    monkeypatch.setattr("garner.index.vectors.fill", lambda own, stop: fills.put(own.generation))
    with Brain.open(vault.path) as running:
        running.watch()
        for _ in range(8):
            scans.get(timeout=30)
        assert 1 <= fills.qsize() <= 2  # at the start, and once the watcher is listening
        vault.write("Kiln.md", CONTRACT + "The kiln is hot.\n")
        while not fills.get(timeout=30):
            pass


def test_the_watcher_tells_the_log_from_other_files(vault):
    deadline = time.monotonic() + 30
    reports = FolderStore(vault.path).watch(lambda: time.monotonic() > deadline)
    with Brain.open(vault.path) as brain:
        next(reports)
        brain.record_gap("Where is the ladder?")
        assert next(filter(None, reports)) is Moved.LOG
        vault.set_policy("version: 2")
        assert Moved.ANYTHING in reports
    reports.close()


def test_a_watched_vaults_attachments_are_listed_again_only_when_files_change(vault, monkeypatch):
    vault.write("Kiln.md", CONTRACT + "![[kiln.png]]\n")
    listings, attachments = [], FolderStore.attachments
    monkeypatch.setattr(FolderStore, "attachments", lambda store: listings.append(store) or attachments(store))
    monkeypatch.setattr("garner.store.tree._TICK_NS", 0)
    with Brain.open(vault.path) as running:
        running._spaces[0].watched = True
        running.record_gap("Where is the wheel?")  # the first record makes a folder
        running._spaces[0].expire()
        assert running.status().counts["findings"] == 1
        listings.clear()
        running.record_gap("Where is the ladder?")
        assert (running.status().counts["findings"], listings) == (1, [])
        vault.write("kiln.png", "")
        running._spaces[0].expire()
        assert running.status().counts["findings"] == 0


def test_an_attachment_is_noticed_on_a_disk_whose_folder_times_are_not_trusted(vault, monkeypatch):
    vault.write("Kiln.md", CONTRACT + "![[kiln.png]]\n")
    monkeypatch.setattr(listing, "trusted_device", lambda root: None)
    monkeypatch.setattr("garner.store.tree._TICK_NS", 0)
    with Brain.open(vault.path) as running:
        (main,) = running._spaces
        main.watched = True  # by a watcher that hears nothing, as on some network drives, and so scans now and then

        def findings():
            main.refresh()
            return running.status().counts["findings"]

        assert [findings(), findings()] == [1, 1]
        picture = vault.write("kiln.png", "")
        assert findings() == 0
        picture.unlink()
        assert findings() == 1


def test_lint_knows_of_a_note_that_another_process_indexed_while_it_waited(vault, monkeypatch):
    vault.write("Kiln.md", CONTRACT + "See [[Kiln]].\n")
    monkeypatch.setattr("garner.store.tree._TICK_NS", 0)
    with Brain.open(vault.path) as running, Brain.open(vault.path) as other:
        (main,) = running._spaces
        main.watched = True
        main.refresh()
        ledger.catch_up(main)
        vault.write("Wheel.md", CONTRACT + "It stands by the [[Shed/Glaze]].\n")
        vault.write("Shed/Glaze.md", CONTRACT + "It is blue.\n")
        other.sync(keyword=True)
        ledger.catch_up(main)
        main.expire()
        assert running.lint().findings == []
