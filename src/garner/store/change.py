"""A change, held as data until it is committed: one event with its records and file writes."""

import os
import sys
import time
from collections.abc import Iterable, Sequence
from typing import ClassVar

import msgspec
from msgspec import Raw, Struct

from garner.errors import InputError
from garner.home import light_sha256
from garner.rules.constitution import Action, Actor
from garner.store.protocol import Cursor, Event, FileWrite, Record, Store

_QUICKLY_HASHED_BYTES = 1000  # by the slower of the two, which spares a capture the loading of OpenSSL


class Body(Struct, frozen=True, omit_defaults=True):
    """The content of a record. Subclasses are stored for ever, so their fields may only be added to."""

    kind: ClassVar[str]


class FileEdit(Body, frozen=True):
    """How to take back a write: replace `length` characters at `start` with `removed`."""

    kind = "file-edit"
    path: str
    hash: str | None  # of the file as written; None if it was deleted
    created: bool = False
    start: int = 0
    length: int = 0
    removed: str = ""

    def reverse(self, text: str | None) -> str | None:
        after = text or ""
        return None if self.created else after[: self.start] + self.removed + after[self.start + self.length :]


def timestamp(seconds: float | None = None) -> str:
    """A moment, by default this one, as the journal writes it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() if seconds is None else seconds))


def new_id() -> str:
    return os.urandom(8).hex()


def content_hash(data: bytes) -> str:
    if len(data) < _QUICKLY_HASHED_BYTES and "hashlib" not in sys.modules:
        return str(light_sha256(data).hexdigest())
    import hashlib

    return hashlib.sha256(data).hexdigest()


class Change:
    def __init__(self, actor: Actor, action: Action) -> None:
        actor.require(action)
        self.id = new_id()
        self.actor = actor
        self.action = action
        self.files: list[FileWrite] = []
        self.records: list[Record] = []
        self.superseded: dict[str, None] = {}
        self.erased: dict[str, None] = {}
        self.vitals = ""
        self.earlier: Sequence[Change] = ()  # those that go before it in the same commit
        self._written: dict[str, tuple[str | None, str]] = {}  # by path, the text that was read and the edit's record

    def __bool__(self) -> bool:
        return bool(self.files or self.records or self.superseded or self.erased or self.vitals)

    def add(self, body: Body) -> str:
        return self.add_encoded(body.kind, msgspec.json.encode(body))

    def add_encoded(self, kind: str, body: bytes) -> str:
        self.records.append(Record(new_id(), kind, Raw(body)))
        return self.records[-1].id

    def supersede(self, records: Iterable[str]) -> None:
        self.superseded.update(dict.fromkeys(records))

    def erase(self, records: Iterable[str]) -> None:
        self.erased.update(dict.fromkeys(records))

    def write(self, path: str, before: str | None, after: str | None) -> None:
        """Replace the text that was read, and record how to get it back. None stands for no file."""
        if path in self._written:  # one edit a file, or it couldn't be undone
            before, edit = self._written[path]
            self.files = [write for write in self.files if write.path != path]
            self.records = [record for record in self.records if record.id != edit]
        data = None if after is None else after.encode()
        self.files.append(FileWrite(path, data, None if before is None else content_hash(before.encode())))
        old, new = before or "", after or ""
        start = _shared_length(old, new)
        end = _shared_length(old[start:][::-1], new[start:][::-1])
        written = None if data is None else content_hash(data)
        self.add(FileEdit(path, written, before is None, start, len(new) - start - end, old[start : len(old) - end]))
        self._written[path] = before, self.records[-1].id

    def pending(self, path: str) -> str | None:
        """The text that this commit is to write there so far, if any."""
        written = [write.data for change in (*self.earlier, self) for write in change.files if write.path == path]
        return written[-1].decode() if written and written[-1] else None

    def event(self) -> Event:
        return Event(
            self.id,
            timestamp(),
            self.actor.id,
            self.actor.role,
            self.actor.surface,
            self.action,
            tuple(record.id for record in self.records),
            tuple(self.superseded),
            tuple(self.erased),
            self.vitals,
        )


def _shared_length(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 (these are texts, not paths)


def _chained(writes: Iterable[FileWrite]) -> list[FileWrite]:
    """One write a file. A later one must have started from the one before, or it would lose that."""
    last: dict[str, FileWrite] = {}
    for write in writes:
        first = last.get(write.path)
        if first and write.expected_hash != (None if first.data is None else content_hash(first.data)):
            raise InputError(f"Two of these changes write to {write.path}. Make them one at a time.")
        last[write.path] = FileWrite(write.path, write.data, first.expected_hash) if first else write
    return list(last.values())


def commit(store: Store, expected: Cursor | None, *changes: Change) -> None:
    store.commit(
        expected,
        _chained(write for change in changes for write in change.files),
        [record for change in changes for record in change.records],
        [change.event() for change in changes],
    )
