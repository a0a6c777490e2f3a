"""The log as files: journal shards and record packs, each a line of checksummed JSON per item."""

import os
import zlib
from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from garner.store.protocol import Event, Record, Segment

JOURNAL = "journal"
RECORDS = "records"

Item = TypeVar("Item", Event, Record)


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


def stamps(garner_folder: str) -> dict[str, int]:
    """Shards are listed before packs, the reverse of how they are written, so an event's records are seen."""
    found: dict[str, int] = {}
    for part in (JOURNAL, RECORDS):
        _collect(os.path.join(garner_folder, part), part, found)
    return found


def _collect(folder: str, prefix: str, found: dict[str, int]) -> None:
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            _collect(entry.path, f"{prefix}/{entry.name}", found)
        elif entry.name.endswith(".jsonl") and entry.name[0] != "." and entry.is_file(follow_symlinks=False):
            status = entry.stat()
            found[f"{prefix}/{entry.name}"] = hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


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


def _decode(data: bytes, start: int, kind: type[Item]) -> tuple[list[Item], list[int], int]:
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


def decode_line(line: bytes, kind: type[Item]) -> Item | None:
    try:
        sealed = msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf"), type=_Line)
        return msgspec.json.decode(sealed.data, type=kind) if zlib.crc32(sealed.data) == sealed.crc else None
    except (ValueError, RecursionError):
        return None
