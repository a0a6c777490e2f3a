"""The one door to a space's files, records and journal."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Protocol

from msgspec import Raw, Struct

from garner.rules.constitution import Action, Role, Surface

Cursor = bytes  # only the store that made it can read it


class Record(Struct, frozen=True):
    """Immutable content under a random id."""

    id: str
    kind: str
    body: Raw


class Event(Struct, frozen=True, omit_defaults=True):
    """Who did what, and when. It holds no content, path, name or content hash."""

    id: str
    at: str
    actor: str
    role: Role
    surface: Surface
    action: Action
    records: tuple[str, ...] = ()  # the records that it puts in force
    supersedes: tuple[str, ...] = ()  # the records that it ends
    erases: tuple[str, ...] = ()  # the records that no machine may keep
    vitals: str = ""  # a checkup's figures as JSON, for a server's operator, who can read nothing else


class Segment(Struct, frozen=True):
    """News of one part of the log. A record or event exists while any segment holds it."""

    name: str
    replaces: bool  # whether this is all that the segment now holds, or only an addition
    records: Sequence[Record] = ()
    events: Sequence[Event] = ()
    damaged_lines: Sequence[int] = ()


class FileInfo(Struct, frozen=True, gc=False):
    path: str  # ends in `/` for a folder that was not entered
    size: int = 0
    modified: str = ""  # YYYY-MM-DD
    skipped: str | None = None
    deliberate: bool = False  # skipped by a rule, rather than for a fault


class Authorship(Struct, frozen=True):
    date: str
    author: str


class Changes(Struct, frozen=True):
    cursor: Cursor
    files: Sequence[FileInfo] = ()  # new, or possibly changed
    removed: Sequence[str] = ()
    segments: Sequence[Segment] = ()

    def __bool__(self) -> bool:
        return bool(self.files or self.removed or self.segments)


class Moved(IntEnum):
    """What a watcher saw change."""

    NOTHING = 0
    LOG = 1  # the journal and records alone
    ANYTHING = 2


class FileWrite(Struct, frozen=True):
    path: str
    data: bytes | None  # None deletes
    expected_hash: str | None  # None: no file may have this name, in any letter case
    modified: str = ""  # YYYY-MM-DD, for a note that a server imports; empty for today


class Common(Protocol):
    """What the machines that serve one space keep for each other. One that may only read it adds nothing."""

    def memo(self, name: str) -> bytes | None: ...

    def put_memo(self, name: str, data: bytes) -> None: ...

    def add_question(self, line: bytes) -> None: ...

    def questions(self) -> Iterator[bytes]:
        """Newest first."""

    def keep_questions(self, stays: Callable[[bytes], bool]) -> None: ...

    def tally(self, figure: str, is_good: bool) -> None:
        """Count one question or vote of today. Neither its words nor who gave it are kept."""

    def tallies(self, since: str, until: str) -> dict[str, tuple[int, int]]:
        """By figure, the good and all, over these days of UTC's."""

    def vector_keys(self, model: str | None = None) -> set[bytes]:
        """Of one model, or of any."""

    def vector_count(self, model: str) -> int: ...

    def vectors(self, model: str, keys: Collection[bytes]) -> dict[bytes, bytes]: ...

    def put_vectors(self, model: str, vectors: Mapping[bytes, bytes], seen: Cursor) -> None:
        """Keeps none if something was forgotten after `seen`, as they may be of that."""

    def remove_vectors(self, keys: Collection[bytes]) -> None:
        """Of every model."""


class Store(Protocol):
    @property
    def common(self) -> Common | None:
        """None where each machine keeps its own, under GARNER_HOME."""

    @property
    def identity(self) -> str:
        """What tells this space from every other on the machine."""

    def check(self) -> None:
        """Raises VaultError unless the space is there, in a format that this release can read."""

    def changes(self, cursor: Cursor | None) -> Changes:
        """All that differs from the cursor, or everything. Raises rather than report a vanished space as empty."""

    def log_changes(self, cursor: Cursor) -> Changes:
        """As `changes`, but it may leave the files for the next call of that."""

    def files_state(self, cursor: Cursor) -> bytes:
        """Differs between cursors that saw different files, and where it can, not for the log alone."""

    def is_current(self, cursor: Cursor, paths: Iterable[str]) -> bool:
        """Whether the log and these files are as the cursor saw them. Far cheaper than `changes`."""

    def read(self, path: str) -> bytes:
        """Raises NotFoundError when there is no such file."""

    def conflict_copies(self, path: str) -> list[str]:
        """The files beside this one that are named as a sync service's copies of it."""

    def names_in(self, folder: str) -> list[str]:
        """The files and folders directly inside one, sorted. For those of `_garner/`, which no scan enters."""

    def has_folder(self, path: str) -> bool:
        """Whether notes can be filed there, even if none is yet."""

    def is_taken(self, path: str) -> bool:
        """Whether a new file can't have this name, in any letter case."""

    def versions(self, path: str) -> Iterator[bytes]:
        """The last few contents of a file that a version history holds, newest first."""

    def authorship(self, paths: Sequence[str]) -> Mapping[str, Authorship]:
        """Who last changed each file and when, where a version history knows its present content."""

    def line_dates(self, path: str) -> Sequence[str]:
        """When each line last changed, where a version history knows. Empty for a line that it doesn't."""

    def attachments(self) -> list[str]:
        """The files that are no notes, which `changes` leaves out."""

    def commit(
        self,
        expected: Cursor | None,
        files: Sequence[FileWrite],
        records: Sequence[Record],
        events: Sequence[Event],
    ) -> None:
        """Write durably, events last.

        Raises StaleError, having written nothing, if the log has moved past `expected` or a file
        is not as its write expects.
        """

    def purge(self, records: Collection[str]) -> None:
        """Remove these erased records for good, whoever wrote them."""

    def watch(self, stopped: Callable[[], bool]) -> Iterator[Moved]:
        """Yield a few times a second, until stopped, what may have changed."""
