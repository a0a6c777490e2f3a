"""A scan that starts from the last listing finds what a scan from nothing does."""

import os
import shutil
import time
from pathlib import Path

import platformdirs
import pytest

from garner import forks
from garner.home import home, local_folder
from garner.store import listing, tree

NOTES = ("top.md", "a/one.md", "a/deep/two.md", "a b/three.md", "b/deep/two.md", "logseq/x.md", "Cafe\u0301/n.md")


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A scanned folder, in which everything counts as settled at once."""
    for name in NOTES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Text.\n")
    (tmp_path / "empty").mkdir()
    local_folder(str(tmp_path))
    time.sleep(0.02)  # one tick of the file system's clock
    monkeypatch.setattr(tree, "_TICK_NS", 0)
    listing.Scan(str(tmp_path))
    return tmp_path


def kept(root):
    return local_folder(str(root)) / "listing"


def from_nothing(root):
    kept(root).unlink()
    return listing.Scan(str(root)).files()


def swap(root):
    for old, new in ("a", "c"), ("b", "a"), ("c", "b"):
        (root / old).rename(root / new)


def link_in_its_place(root):
    (root / "a").rename(root / ".moved")
    (root / "a").symlink_to(root / ".moved")


CHANGES = {
    "edit": lambda root: (root / "a/deep/two.md").write_text("Next.\n"),
    "new note": lambda root: (root / "empty/new.md").write_text(""),
    "new note under a decomposed name": lambda root: (root / "Cafe\u0301/new.md").write_text(""),
    "new folder": lambda root: shutil.copytree(root / "b", root / "a/deep/copy"),
    "deleted note": lambda root: (root / "a b/three.md").unlink(),
    "deleted folder": lambda root: shutil.rmtree(root / "a"),
    "swapped folders": swap,
    "folder that became a link": link_in_its_place,
    "folder that became Logseq's": lambda root: (root / "logseq/config.edn").write_text(""),
}


def test_a_root_that_had_not_settled_is_listed_without_the_folders_below(root, monkeypatch):
    listing_id, (paths, stamps) = listing._load(str(root))
    if listing.folder_stamp(str(root), listing.trusted_device(str(root)), 0) == tree.UNSETTLED:
        pytest.skip("folder times aren't trusted here")
    listing._save(str(root), listing_id, (paths, [tree.UNSETTLED, *stamps[1:]]))
    listed, list_folder = [], tree.list_folder
    monkeypatch.setattr(tree, "list_folder", lambda folder, at: listed.append(at) or list_folder(folder, at))
    listing.Scan(str(root))
    assert listed[0] == ""
    assert "a/" not in listed


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_every_change_is_found(root, change):
    before = listing.Scan(str(root))
    files = before.files()
    change(root)
    after = listing.Scan(str(root))
    assert after.id != before.id
    assert files != after.files() == from_nothing(root)


@pytest.mark.skipif(os.name != "posix", reason="folder times aren't trusted")
def test_only_changed_folders_and_those_above_are_listed(root, monkeypatch):
    shutil.rmtree(root / "Cafe\u0301")
    before, listed, list_folder = listing.Scan(str(root)), [], tree.list_folder
    monkeypatch.setattr(
        tree, "list_folder", lambda folder, prefix: listed.append(prefix) or list_folder(folder, prefix)
    )
    assert (listing.Scan(str(root)).id, listed) == (before.id, [])
    (root / "a/new.md").write_text("")
    listing.Scan(str(root))
    assert listed == ["", "a/"]


def test_on_another_disk_a_note_is_found_though_its_folder_looks_the_same(root, monkeypatch):
    monkeypatch.setattr(listing, "trusted_device", lambda root: -1)
    monkeypatch.setattr(tree, "signature", lambda status: 1)
    from_nothing(root)
    (root / "a/new.md").write_text("")
    assert "a/new.md" in listing.Scan(str(root)).files()


def test_a_torn_listing_is_not_used(root):
    files = listing.Scan(str(root)).files()
    kept(root).write_bytes(kept(root).read_bytes().replace(b"one.md", b"own.md"))
    assert listing.Scan(str(root)).files() == files


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_scan_made_ahead_serves_once(root, monkeypatch):
    monkeypatch.setattr(forks, "available", lambda: True)
    (root / "first.md").write_text("")
    with listing.scanning_ahead(str(root)):
        assert "first.md" in listing.Scan(str(root)).files()
        (root / "second.md").write_text("")
        assert "second.md" in listing.Scan(str(root)).files()


def test_the_default_home_is_where_platformdirs_puts_it(monkeypatch):
    monkeypatch.delenv("GARNER_HOME")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    assert home() == Path(platformdirs.user_data_dir("garner", appauthor=False))


def test_a_file_that_is_not_the_one_scanned_is_not_read_by_the_short_way(root):
    stamps = listing.Scan(str(root)).files()
    assert tree.read_as_scanned(str(root), "a/one.md", stamps["a/one.md"]) == (root / "a/one.md").read_bytes()
    (root / "b/one.md").write_text("Another's text.\n")
    shutil.rmtree(root / "a")
    (root / "a").symlink_to(root / "b")
    (root / "top.md").write_text("Edited text.\n")
    for path in "a/one.md", "top.md":
        assert tree.read_as_scanned(str(root), path, stamps[path]) is None
