"""Streaming the containers that logs come in, and reading fields whose shape may have drifted."""

import json
import sqlite3
import zipfile
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import closing, contextmanager
from fnmatch import fnmatch
from functools import partial
from io import BufferedReader, BytesIO
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import msgspec

from garner.errors import InputError
from garner.intake.formats.common import MB
from garner.intake.transcripts.events import Damaged, Event, Json, Sample

MAX_LINE_MB = 64
MAX_DEPTH = 200
SQLITE = b"SQLite format 3\0"

_HEAD = 256 * 1024
_SAMPLED_RECORDS = 20
_ABSURD = 10**12  # tokens; sums of larger counts would overflow the index's integers
_READ_AT_ONCE = MB
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_decode = msgspec.json.Decoder().decode


def sample(path: Path) -> Sample:
    head = next((file.read(_HEAD) for file in _streams(path)), b"")
    lines = BytesIO(head) if ".jsonl" in map(str.lower, path.suffixes) or head.lstrip().startswith(b"{") else ()
    return Sample(path, head, list(islice(filter(None, map(parsed, lines)), _SAMPLED_RECORDS)))


def each_line(path: Path, read: Callable[[Json], Iterable[Event]]) -> Iterator[Event]:
    """The events that `read` finds in each record. A last line that is still being written is no damage."""
    limit = MAX_LINE_MB * MB
    for file in _streams(path):
        for number, line in enumerate(iter(partial(file.readline, limit), b""), 1):
            if len(line) == limit:
                raise InputError(f"line {number} is over the limit of {MAX_LINE_MB} MB. Take it out of a copy.")
            if (record := parsed(line)) is not None:
                yield from read(record)
            elif line.endswith(b"\n") and line.strip():
                yield Damaged(f"line {number}")


def each_object(path: Path) -> Iterator[Json]:
    """The objects of a JSON array, one at a time, or the file's only object."""
    import ijson

    for file in _streams(path):
        events = ijson.basic_parse(metered := _Metered(file), use_float=True, buf_size=_READ_AT_ONCE)
        try:
            for found in _objects(events, int(file.peek(_HEAD).lstrip().startswith(b"["))):
                metered.size = 0
                yield found
        except ijson.JSONError:  # its message quotes the text, which may be off limits
            raise InputError("it is cut short or isn't valid JSON. Export it again.") from None


class _Metered:
    """Counts the bytes of one conversation. The parser holds all of a string, and rescans it after each read."""

    def __init__(self, file: BufferedReader) -> None:
        self._file, self.size = file, 0

    def read(self, size: int) -> bytes:
        if self.size > MAX_LINE_MB * MB + size:
            raise InputError(f"a conversation is over the limit of {MAX_LINE_MB} MB. Take it out of a copy.")
        self.size += len(data := self._file.read(size))
        return data


def _objects(events: Iterable[tuple[str, Any]], level: int) -> Iterator[Json]:
    """The objects at this depth. `ijson.items` spells out the path to every value, which is quadratic in the depth."""
    from ijson import ObjectBuilder

    depth, builder = 0, ObjectBuilder()
    for event, value in events:
        if (depth := depth + _NESTING.get(event, 0)) > MAX_DEPTH:
            raise InputError(f"it is nested over the limit of {MAX_DEPTH} levels. Export it again.")
        if depth > level:
            builder.event(event, value)
        elif depth == level and event == "end_map":
            yield builder.value
        if depth <= level:
            builder = ObjectBuilder()


def _streams(path: Path) -> Iterator[BufferedReader]:
    if path.suffix.lower() != ".zip":
        with zstd.open(path) if path.suffix.lower() == ".zst" else path.open("rb", buffering=0) as file:
            yield _without_bom(cast("IO[bytes]", file))
        return
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            if fnmatch(PurePosixPath(name).name, "conversations*.json"):
                with archive.open(name) as member:
                    yield _without_bom(member)


def _without_bom(file: IO[bytes]) -> BufferedReader:
    buffered = BufferedReader(cast("Any", file), _HEAD)
    if buffered.peek(3).startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise InputError("it isn't UTF-8 text. Save it as UTF-8.")
    if buffered.peek(3).startswith(BOM_UTF8):
        buffered.read(3)
    return buffered


@contextmanager
def database(path: Path) -> Iterator[sqlite3.Connection]:
    """Read-only and in place: the host may be running, and its database may hold keys."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
        db.row_factory = lambda cursor, row: {name: value for (name, *_), value in zip(cursor.description, row)}  # noqa: B905
        yield db


def tables(path: Path) -> set[str]:
    with database(path) as db:
        return {row["name"] for row in db.execute("SELECT name FROM sqlite_master")}


def decompressed(data: bytes) -> bytes:
    return zstd.ZstdDecompressor().decompress(data, MAX_LINE_MB * MB)


def parsed(data: bytes | str) -> Json | None:
    found = any_json(data)
    return found if isinstance(found, dict) else None


def any_json(data: bytes | str) -> Any:
    try:
        try:
            return _decode(data)
        except msgspec.DecodeError:
            return json.loads(data)  # hosts cut text within an emoji, and only this takes half of one
    except ValueError, RecursionError:
        return None


def inner(record: Json, name: str) -> Json:
    return found if isinstance(found := record.get(name), dict) else {}


def string(record: Json, name: str) -> str:
    return found if isinstance(found := record.get(name), str) else ""


def numbers(record: Json, *names: str) -> list[int]:
    values = map(record.get, names)
    return [int(value) if isinstance(value, int | float) and 0 < value < _ABSURD else 0 for value in values]


def blocks(content: object) -> list[Json]:
    """A message's content as typed blocks, whether it came as those, as strings or as one string."""
    parts = content if isinstance(content, list) else [content]
    return [{"type": "text", "text": p} if isinstance(p, str) else p for p in parts if isinstance(p, str | dict)]


def texts(content: object) -> list[str]:
    kinds = ("text", "Text", "output_text", "audio_transcription")
    return [text for block in blocks(content) if block.get("type") in kinds and (text := string(block, "text"))]


def prose(content: object) -> str:
    return "\n\n".join(texts(content))
