"""Scanning a vault without listing the folders that haven't changed.

Every note and folder is still looked at on every scan. The last listing, kept on this machine, only
says where they are; a missing or damaged one costs time and nothing else.
"""

import contextlib
import marshal
import os
import stat
import time
import zlib
from bisect import bisect_left
from collections.abc import Iterator

from garner import forks
from garner.home import local_path
from garner.store import tree
from garner.store.tree import UNSETTLED, Stamp

_ID_BYTES = 8
_AHEAD_SECONDS = 1.0  # a command that took longer to get to its scan makes a new one
_COARSE_NS = 10_000_000  # exFAT's clock

# Sorted vault paths, and the stamp of each. A folder's path ends in `/`, and the root's is empty.
_Entries = tuple[list[str], list[Stamp]]

_under_way: dict[str, tuple[forks.Child, float]] = {}


@contextlib.contextmanager
def scanning_ahead(root: str) -> Iterator[None]:
    """Have another core start on the first scan of this vault. Nothing may write to it before that scan."""
    if not (forks.available() and os.path.exists(_file(root))):
        yield
        return
    deadline = time.monotonic() + _AHEAD_SECONDS
    with contextlib.closing(forks.Child(lambda _: [Scan(root).id])) as child:
        _under_way[root] = child, deadline
        try:
            yield
        finally:
            _under_way.pop(root, None)


def drop_scan_made_ahead(root: str) -> None:
    _under_way.pop(root, None)


def folder_stamps(root: str) -> dict[str, Stamp]:
    """As of the last scan."""
    return {path: stamp for path, stamp in zip(*_load(root)[1], strict=True) if path[-1:] in "/"}


class Scan:
    """The vault as it is now. Scans with the same id found the same."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._entries: _Entries | None = None
        child, deadline = _under_way.pop(root, (None, 0))
        self.id = (child and time.monotonic() < deadline and child.wait()) or self._take()[0]

    def files(self) -> dict[str, Stamp]:
        """Notes, the rule files of `_garner/`, and whatever was passed over."""
        entries = self._entries
        if entries is None:
            kept_id, entries = _load(self._root)
            if kept_id != self.id:  # another process has scanned since the child did
                self.id, entries = self._take()
        pairs = zip(*entries, strict=True)
        return {path: stamp for path, stamp in pairs if path[-1:] not in "/" or isinstance(stamp, str)}

    def _take(self) -> tuple[bytes, _Entries]:
        listing_id, before = _load(self._root)
        self._entries = _rescan(self._root, before)
        if self._entries != before or not listing_id:
            listing_id = os.urandom(_ID_BYTES)
            _save(self._root, listing_id, self._entries)
        return listing_id, self._entries


def _rescan(root: str, before: _Entries) -> _Entries:
    """List the folders in which, or below which, something differs, and keep the rest as it was."""
    paths, stamps = before
    device = trusted_device(root)
    # Where no folder's times are trusted, every folder is listed anyway.
    if paths and isinstance(stamps[0], int) and folder_stamp(root, device, now=0) != UNSETTLED:
        unsure = {folder for path in _differing(root, before) for folder in _folders_around(path)}
        if not unsure:
            return before
    else:
        paths, unsure = [], set()
    found: dict[str, Stamp] = {}
    now = time.time_ns()
    folders = [(root, "")]
    while folders:
        folder, prefix = folders.pop()
        start = bisect_left(paths, prefix)
        if prefix not in unsure and paths[start : start + 1] == [prefix] and isinstance(stamps[start], int):
            end = bisect_left(paths, prefix[:-1] + "0")  # the character after `/`
            found.update(zip(paths[start:end], stamps[start:end], strict=True))
            continue
        stamp = folder_stamp(folder, device, now)  # first, so that a later change can't be missed
        entries, inner, names = tree.list_folder(folder, prefix)
        found[prefix] = tree.names_stamp(names) if stamp == UNSETTLED else stamp  # or no attachment would be news
        for path, entry in entries.items():
            found[path] = tree.stamp(entry, now)
        folders += inner
    ordered = sorted(found)
    return ordered, [found[path] for path in ordered]


def _differing(root: str, before: _Entries) -> Iterator[str]:
    """A name that the disk spells in another Unicode form isn't found here, so its folder is always listed."""
    lstat, signature = os.lstat, tree.signature
    try:
        base = os.open(root, os.O_RDONLY)  # so that the path to the vault is walked once
    except OSError:
        yield from before[0]
        return
    try:
        for path, stamp in zip(*before, strict=True):
            try:
                if signature(lstat(path or ".", dir_fd=base)) == stamp:
                    continue
            except OSError, ValueError:
                pass
            if stamp not in tree.SKIPPED_BY_NAME:
                yield path
    finally:
        os.close(base)


def _folders_around(path: str) -> Iterator[str]:
    end = len(path)
    while end >= 0:
        end = path.rfind("/", 0, end)
        yield path[: end + 1]


def trusted_device(root: str) -> int | None:
    """The disk that holds the index, which must be a local one.

    Network drives, FUSE mounts and Windows don't promise that a folder's times change with its names.
    """
    try:
        return os.stat(local_path(root)).st_dev if os.name == "posix" else None
    except OSError:
        return None


def folder_stamp(folder: str, device: int | None, now: int) -> Stamp:
    """It changes whenever the folder's names do, or is UNSETTLED."""
    with contextlib.suppress(OSError):
        if device is not None and (status := os.lstat(folder)).st_dev == device and status.st_ctime_ns % _COARSE_NS:
            return tree.stamp(status, now) if stat.S_ISDIR(status.st_mode) else UNSETTLED
    return UNSETTLED


def _file(root: str) -> str:
    return os.path.join(local_path(root), "listing")


def _load(root: str) -> tuple[bytes, _Entries]:
    with contextlib.suppress(OSError, ValueError, EOFError), open(_file(root), "rb") as file:
        checksum, data = file.read(4), file.read()
        if zlib.crc32(data).to_bytes(4) == checksum:
            listing_id, paths, stamps = marshal.loads(data)
            return listing_id, (paths.split("\0"), stamps)
    return b"", ([], [])


def _save(root: str, listing_id: bytes, entries: _Entries) -> None:
    """In place, which is faster than a rename. The checksum tells a torn one."""
    data = marshal.dumps((listing_id, "\0".join(entries[0]), entries[1]))
    with (
        contextlib.suppress(OSError),
        open(os.open(_file(root), os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "wb") as file,
    ):
        file.write(zlib.crc32(data).to_bytes(4) + data)
        file.truncate()
