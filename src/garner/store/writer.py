"""This machine's pen. It appends to a shard of its own, and never changes a pack once written."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, field

from garner.store import disk
from garner.store.change import new_id
from garner.store.log_files import JOURNAL, RECORDS, encode_line
from garner.store.protocol import Event, Record
from garner.store.spares import Spares

ROLL_OVER_BYTES = 4_000_000  # Obsidian Sync's smallest plan stops at 5 MB a file
SMALL_PACK_BYTES = 250_000
MAX_SMALL_PACKS = 16


class _State(Struct):
    """What the writer left behind, so that it can tell when someone else has used its name."""

    id: str = field(default_factory=new_id)
    shard: str = ""
    shard_size: int = 0
    small_packs: dict[str, int] = {}


class Writer:
    """Use under the store's lock."""

    def __init__(self, garner_folder: Path, local: Path) -> None:
        self._folder = garner_folder
        self._state_file = local / "writer.json"
        self._spares = Spares(garner_folder, local)
        try:
            self._state = msgspec.json.decode(self._state_file.read_bytes(), type=_State)
        except FileNotFoundError, ValueError:
            self._state = _State()

    def packs_for(self, records: Sequence[Record]) -> list[tuple[str, bytes]]:
        """The paths and bytes of new packs, for the caller to write."""
        return list(self._packs(map(encode_line, records)))

    def write_events(self, events: Sequence[Event]) -> None:
        state, data = self._state, b"".join(map(encode_line, events))
        if state.shard and self._size(state.shard) != state.shard_size:
            state.id, state.shard = new_id(), ""
        if state.shard and state.shard_size + len(data) <= ROLL_OVER_BYTES:
            disk.append(str(self._folder / state.shard), data)
            state.shard_size += len(data)
        else:
            state.shard, state.shard_size = f"{JOURNAL}/{state.id}/{new_id()}.jsonl", len(data)
            disk.write_atomically(str(self._folder / state.shard), data)
        self._spares.follow(state.shard, state.shard_size - len(data), data)

    def finish(self) -> None:
        """Tidy up after a commit. It has already succeeded, and a failure here only costs a new shard."""
        with contextlib.suppress(OSError):
            if len(self._state.small_packs) > MAX_SMALL_PACKS:
                self._merge_small_packs()
            self._state_file.write_bytes(msgspec.json.encode(self._state))

    def _merge_small_packs(self) -> None:
        whole = [self._folder / name for name, size in self._state.small_packs.items() if self._size(name) == size]
        self._state.small_packs = {}
        # A pack that was damaged in place may have lost its last line break, and would spoil the next one's line.
        for path, data in self._packs(pack.read_bytes().removesuffix(b"\n") + b"\n" for pack in whole):
            disk.write_atomically(path, data)
        for pack in whole:
            pack.unlink()

    def _packs(self, lines: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
        for data in batches(lines):
            name = f"{RECORDS}/{new_id()}.jsonl"
            yield str(self._folder / name), data
            if len(data) < SMALL_PACK_BYTES:
                self._state.small_packs[name] = len(data)

    def _size(self, name: str) -> int | None:
        path = self._folder / name
        return os.path.getsize(path) if path.exists() else None


def batches(lines: Iterable[bytes]) -> Iterator[bytes]:
    batch = bytearray()
    for line in lines:
        if batch and len(batch) + len(line) > ROLL_OVER_BYTES:
            yield bytes(batch)
            batch.clear()
        batch += line
    if batch:
        yield bytes(batch)
