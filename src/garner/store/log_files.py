"""The log as files: journal shards and record packs, each a line of checksummed JSON per item."""

import os
import time
import zlib
from collections.abc import Mapping
from functools import lru_cache

import msgspec
from msgspec import Raw, Struct

from garner.store.listing import folder_stamp
from garner.store.protocol import Event, Record, Segment
from garner.store.tree import UNSETTLED, Stamp

JOURNAL = "journal"
RECORDS = "records"
LOST = " (lost)"  # ends the name of a segment that stands for lines gone from a shard


class _Line(Struct):
    crc: int
    data: Raw


class Position(Struct, frozen=True, array_like=True):
    """How much of a file has been read, and how to tell that this part is unchanged."""

    stamp: int
    offset: int
    crc: int


def encode_line(item: Event | Record) -> bytes:
    data = msgspec.json.encode(item)
    return b'{"crc":%d,"data":%b}\n' % (zlib.crc32(data), data)


def stamps(garner_folder: str, device: int | None = None) -> dict[str, int]:
    """Shards are listed before packs, the reverse of how they are written, so an event's records are seen.

    A folder on the trusted `device` is listed again only if it has changed, as each listing wakes the watcher.
    """
    found: dict[str, int] = {}
    for part in (JOURNAL, RECORDS):
        _collect(garner_folder + os.sep + part, part, device, found)
    return found


def _collect(folder: str, prefix: str, device: int | None, found: dict[str, int]) -> None:
    stamp = folder_stamp(folder, device, time.time_ns())
    for name, is_folder in _entries(folder) if stamp == UNSETTLED else _unchanged_entries(folder, stamp):
        if is_folder:
            _collect(folder + os.sep + name, f"{prefix}/{name}", device, found)
        else:
            status = os.lstat(folder + os.sep + name)
            found[f"{prefix}/{name}"] = hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=256)
def _unchanged_entries(folder: str, _stamp: Stamp) -> list[tuple[str, bool]]:
    return _entries(folder)


def _entries(folder: str) -> list[tuple[str, bool]]:
    """The names of its folders and log files, and which are folders."""
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return []
    return [
        (entry.name, is_folder)
        for entry in entries
        if (is_folder := entry.is_dir(follow_symlinks=False))
        or (entry.name.endswith(".jsonl") and entry.name[0] != "." and entry.is_file(follow_symlinks=False))
    ]


def read_news(garner_folder: str, known: Mapping[str, Position]) -> tuple[dict[str, Position], list[Segment]]:
    """Raises FileNotFoundError if a pack is merged away meanwhile."""
    present = stamps(garner_folder)
    segments = [Segment(name, replaces=True) for name in known if name not in present]
    positions: dict[str, Position] = {}
    for name, stamp in present.items():
        before = known.get(name)
        if before and before.stamp == stamp:
            positions[name] = before
            continue
        with open(os.path.join(garner_folder, name), "rb") as file:
            data = file.read()
        start = before.offset if before and zlib.crc32(memoryview(data)[: before.offset]) == before.crc else 0
        if name.startswith(JOURNAL):
            events, damaged, end = _decode(data, start, Event)
            segments.append(Segment(name, start == 0, events=events, damaged_lines=damaged))
        else:
            records, damaged, end = _decode(data, start, Record)
            segments.append(Segment(name, start == 0, records=records, damaged_lines=damaged))
        positions[name] = Position(stamp, end, zlib.crc32(memoryview(data)[:end]))
    return positions, segments


def _decode[Item: (Event, Record)](data: bytes, start: int, kind: type[Item]) -> tuple[list[Item], list[int], int]:
    """The items from `start` on, the damaged lines, and where to go on from.

    An unfinished last line is no damage: a writer was killed, or the rest is yet to be synced.
    """
    lines = data[start:].split(b"\n")
    items: list[Item] = []
    damaged: list[int] = []
    first = data.count(b"\n", 0, start) + 1
    for number, line in enumerate(lines, first):
        if item := decode_line(line, kind):
            items.append(item)
        elif line.strip() and number < first + len(lines) - 1:
            damaged.append(number)
    return items, damaged, len(data) - len(lines[-1])


def decode_line[Item: (Event, Record)](line: bytes, kind: type[Item]) -> Item | None:
    try:
        sealed = msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf"), type=_Line)
        return msgspec.json.decode(sealed.data, type=kind) if zlib.crc32(sealed.data) == sealed.crc else None
    except ValueError, RecursionError:
        return None
