"""When the nightly jobs last ran on this machine. What went wrong isn't kept, since it may name what is forgotten."""

import time
from pathlib import Path

import msgspec

from garner.store.disk import write_atomically

_FILE = "last-night.json"


class LastNight(msgspec.Struct, frozen=True):
    at: float
    failed: bool


def record(local: Path, *, failed: bool) -> None:
    write_atomically(str(local / _FILE), msgspec.json.encode(LastNight(time.time(), failed)))


def read(local: Path) -> LastNight | None:
    try:
        return msgspec.json.decode((local / _FILE).read_bytes(), type=LastNight)
    except OSError, msgspec.DecodeError:
        return None
