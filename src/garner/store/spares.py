"""This machine's second copy of the shards that it wrote, to mend them from. Events hold nothing to forget."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from garner.rules.constitution import Action
from garner.store.log_files import JOURNAL, RECORDS, decode_line
from garner.store.protocol import Event

_FOLDER = "spare-shards"


class Spares:
    def __init__(self, garner_folder: Path, local: Path) -> None:
        self._vault = garner_folder
        self._folder = local / _FOLDER

    def shards(self) -> list[str]:
        try:
            return [f"{JOURNAL}/{name.replace('-', '/')}" for name in os.listdir(self._folder)]
        except OSError:
            return []

    def follow(self, shard: str, size_before: int, added: bytes) -> None:
        """A spare is always the start of its shard, so one that has fallen behind is copied afresh."""
        spare = self._spare(shard)
        with contextlib.suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            with open(spare, "ab") as file:
                if file.tell() != size_before:
                    file.truncate(0)
                    added = (self._vault / shard).read_bytes()
                file.write(added)

    def discard(self) -> None:
        for shard in self.shards():
            self._spare(shard).unlink()

    def lost_undoing(self, shard: str) -> int | None:
        """The line of an `undo` that has gone from the journal. It leaves no record to be missed by."""
        for number, event in self._lost(shard).items():
            if event.action is Action.UNDO and self._holds(RECORDS, event.supersedes):
                return None if self._holds(JOURNAL, [event.id]) else number
        return None

    def mended(self) -> Iterator[tuple[str, bytes]]:
        """Each shard that is damaged, cut short or gone, with what it should hold."""
        for shard in self.shards():
            spare, found = _whole_lines(_read(self._spare(shard))), _read(self._vault / shard)
            lines = found.replace(b"\r\n", b"\n")
            if lines.startswith(spare) or not all(decode_line(line, Event) for line in spare.splitlines()):
                continue
            named = [record for event in self._lost(shard).values() for record in (*event.records, *event.supersedes)]
            if found or self._is_missed(spare, named):
                yield shard, spare + _beyond(spare, lines)

    def _is_missed(self, spare: bytes, records: list[str]) -> bool:
        """Whether a shard that has gone is this vault's, and not that of another that had this path before."""
        begins = b'"action":"%b"' % Action.INIT.encode()
        return self._holds(RECORDS, records) or (begins in spare and not self._holds(JOURNAL, [begins.decode()]))

    def _lost(self, shard: str) -> dict[int, Event]:
        spare = _read(self._spare(shard))  # first, as it is written last
        if (found := _read(self._vault / shard)).startswith(spare):
            return {}
        present = set(found.splitlines())
        absent = ((number, line) for number, line in enumerate(spare.splitlines(), 1) if line not in present)
        return {number: event for number, line in absent if (event := decode_line(line, Event))}

    def _holds(self, part: str, texts: Collection[str]) -> bool:
        wanted = {text.encode() for text in texts}
        for file in (self._vault / part).rglob("*.jsonl"):
            data = _read(file)
            if part == JOURNAL:
                if any(text in line and decode_line(line, Event) for line in data.splitlines() for text in wanted):
                    return True
            elif not wanted.isdisjoint(re.findall(rb"[0-9a-f]{16}", data)):
                return True
        return False

    def _spare(self, shard: str) -> Path:
        return self._folder / shard.removeprefix(f"{JOURNAL}/").replace("/", "-")


def _beyond(spare: bytes, found: bytes) -> bytes:
    """What a shard holds besides its spare. Damage after the spare's end stays, as nothing makes up for it."""
    known = spare.splitlines(keepends=True)
    end = at + len(known[-1]) if (at := found.find(known[-1])) >= 0 else len(spare)
    if at < 0 and not re.search(rb'"crc"|\x00', found[end:]):
        end = len(found)  # something was put into the last line, and this is the rest of it
    others = set(found[:end].splitlines(keepends=True)).difference(known)
    return b"".join(sorted(line for line in others if line.endswith(b"\n") and decode_line(line, Event))) + found[end:]


def _whole_lines(data: bytes) -> bytes:
    return data[: data.rfind(b"\n") + 1]


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""
