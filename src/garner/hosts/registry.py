"""What Garner has put into each host on this machine, kept so that exactly that can be taken out again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from garner.home import connected_hosts as connected
from garner.hosts import files

__all__ = ["Entry", "Receipt", "connected", "keeping_its_date", "read", "rewrite"]


class Entry(Struct, frozen=True):
    """A server under its name, an item of a list, or a whole file. A rule is an item that all vaults share."""

    kind: Literal["server", "item", "rule", "file"]
    file: str
    keys: tuple[str, ...]
    value: Any


class Receipt(Struct):
    entries: list[Entry] = []
    empty: list[tuple[str, ...]] = []  # a file and keys: containers that were there, and stay even when empty
    blank: dict[str, str] = {}  # files that were there with no settings in them, and their text


def read(local: Path, host: str) -> Receipt | None:
    try:
        return msgspec.json.decode(files.read(_path(local, host)) or b"", type=Receipt)
    except msgspec.DecodeError:
        return None


def rewrite(local: Path, host: str, receipt: Receipt | None) -> files.Rewrite:
    path = _path(local, host)
    return files.Rewrite(path, files.read(path), msgspec.json.encode(receipt) if receipt else None)


@contextmanager
def keeping_its_date(receipt: Path) -> Iterator[None]:
    """Its mtime says when the host was first connected. Logs from before that are the backlog."""
    before = receipt.stat() if receipt.exists() else None
    yield
    if before and receipt.exists():
        os.utime(receipt, ns=(before.st_atime_ns, before.st_mtime_ns))


def _path(local: Path, host: str) -> Path:
    return local / "hosts" / f"{host}.json"
