"""A space kept in PostgreSQL. Row-level security, not this code, keeps it from every other."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, LiteralString

import msgspec
from msgspec import Raw, Struct

from garner.errors import IndexDamagedError, InputError, NotFoundError, StaleError, VaultError
from garner.rules.constitution import GARNER_FOLDER
from garner.store.change import content_hash, new_id
from garner.store.paths import is_note, vault_path
from garner.store.postgres.access import Connection, Database
from garner.store.protocol import Authorship, Changes, Cursor, Event, FileInfo, FileWrite, Record, Segment

_POLL_SECONDS = 0.25


class _Place(Struct, frozen=True, array_like=True):
    """What a cursor holds. The stamp tells a commit from the one with its number after a backup was restored."""

    number: int = 0
    stamp: str = ""


class PostgresStore:
    def __init__(self, database: Database, space: str) -> None:
        self.database = database
        self.space = space

    @property
    def identity(self) -> str:
        return f"postgres:{self.space}"

    def create(self) -> None:
        with self.database.transaction() as db:
            db.execute("INSERT INTO heads (space) VALUES (%s) ON CONFLICT DO NOTHING", (self.space,))

    def check(self) -> None:
        with self.database.transaction() as db:
            self._head(db)

    def _head(self, db: Connection, lock: LiteralString = "") -> _Place:
        if row := db.execute("SELECT number, stamp FROM heads WHERE space = %s " + lock, (self.space,)).fetchone():
            return _Place(*row)
        raise VaultError("This space is gone, or out of your reach. Sign in again, or ask its owner.")

    def changes(self, cursor: Cursor | None) -> Changes:
        with self.database.transaction() as db:
            head, seen = self._head(db), _place(cursor)
            if cursor and head == seen:
                return Changes(cursor)
            # What lands after the head was read has a higher number, and is told next time.
            span = {"space": self.space, "seen": seen.number, "stamp": seen.stamp, "head": head.number}
            files = db.execute(
                """SELECT path, octet_length(data), modified::text FROM files
                WHERE space = %(space)s AND number > %(seen)s ORDER BY path""",
                span,
            ).fetchall()
            segments = _segments(db, span)
            if seen.number and not db.execute(_CAN_CONTINUE, span).fetchone():
                raise IndexDamagedError("The index is of a history that the database no longer has.")
        notes = [FileInfo(*row) for row in files if row[1] is not None and _is_scanned(row[0])]
        removed = [path for path, size, _ in files if size is None and cursor and _is_scanned(path)]
        return Changes(msgspec.msgpack.encode(head), notes, removed, segments)

    def is_current(self, cursor: Cursor, paths: Iterable[str]) -> bool:
        with self.database.transaction() as db:
            return self._head(db) == _place(cursor)

    def read(self, path: str) -> bytes:
        for data in self._column("SELECT data FROM present WHERE space = %s AND path = %s", vault_path(path)):
            return bytes(data)
        raise NotFoundError(f"{path} doesn't exist.")

    def conflict_copies(self, path: str) -> list[str]:
        from garner.rules.copies import original_of

        alike = self._paths_starting(path.rpartition(".")[0])
        return [other for other in alike if other != path and original_of(other) == path]

    def names_in(self, folder: str) -> list[str]:
        prefix = f"{vault_path(folder)}/".lstrip("/")
        return sorted({path.removeprefix(prefix).partition("/")[0] for path in self._paths_starting(prefix)})

    def has_folder(self, path: str) -> bool:
        return not vault_path(path) or bool(self.names_in(path))

    def is_taken(self, path: str) -> bool:
        with self.database.transaction() as db:
            return self._is_taken(db, vault_path(path))

    def _is_taken(self, db: Connection, path: str) -> bool:
        query = """SELECT 1 FROM present WHERE space = %(space)s AND folded >= %(name)s AND folded < %(name)s || '0'
            AND (folded = %(name)s OR starts_with(folded, %(name)s || '/')) LIMIT 1"""
        return bool(db.execute(query, {"space": self.space, "name": path.casefold()}).fetchall())

    def versions(self, path: str) -> Iterator[bytes]:
        return iter(())

    def authorship(self, paths: Sequence[str]) -> Mapping[str, Authorship]:
        return {}

    def line_dates(self, path: str) -> Sequence[str]:
        return []

    def attachments(self) -> list[str]:
        return [path for path in self._paths_starting("") if not (is_note(path) or path.startswith(GARNER_FOLDER))]

    def _paths_starting(self, prefix: str) -> list[str]:
        query = "SELECT path FROM present WHERE space = %s AND path >= %s AND path < %s ORDER BY path"
        return self._column(query, prefix, prefix + "\U0010ffff")

    def _column(self, query: LiteralString, *values: object) -> list[Any]:
        with self.database.transaction() as db:
            found = [row[0] for row in db.execute(query, (self.space, *values), binary=True)]
            if not found:
                self._head(db)  # a space out of reach is not an empty one
        return found

    def commit(
        self,
        expected: Cursor | None,
        files: Sequence[FileWrite],
        records: Sequence[Record],
        events: Sequence[Event],
    ) -> None:
        with self.database.transaction() as db:
            before, number = self._advance(db)
            if expected is not None and before != _place(expected):
                raise StaleError("The space's history moved on while this was being prepared. Try again.")
            for write in files:
                self._write(db, number, vault_path(write.path), write)
            db.cursor().executemany(
                "INSERT INTO records VALUES (%s, %s, %s, %s, %s, %b) ON CONFLICT DO NOTHING",
                [(self.space, one.id, number, place, one.kind, bytes(one.body)) for place, one in enumerate(records)],
            )
            db.cursor().executemany(
                "INSERT INTO events VALUES (%s, %s, %s, %s, %s::jsonb) ON CONFLICT DO NOTHING",
                [
                    (self.space, one.id, number, place, msgspec.json.encode(one).decode())
                    for place, one in enumerate(events)
                ],
            )

    def _advance(self, db: Connection) -> tuple[_Place, int]:
        """Number a commit. The lock on the head orders them: a serial number would skip one that lands late."""
        before = self._head(db, "FOR UPDATE")
        made = {"space": self.space, "number": before.number + 1, "stamp": new_id()}
        db.execute(
            """WITH moved AS (UPDATE heads SET number = %(number)s, stamp = %(stamp)s WHERE space = %(space)s)
            INSERT INTO commits VALUES (%(space)s, %(number)s, %(stamp)s, %(number)s)""",
            made,
        )
        return before, before.number + 1

    def _write(self, db: Connection, number: int, path: str, write: FileWrite) -> None:
        present = "SELECT data FROM present WHERE space = %s AND path = ANY(%s)"
        if write.expected_hash is not None:
            found = db.execute(present, (self.space, [path]), binary=True).fetchone()
            if not found or content_hash(found[0]) != write.expected_hash:
                raise StaleError(f"{path} changed since it was read. Look at it and try again.")
        elif self._is_taken(db, path):
            raise StaleError(f"{path} already exists. Choose another name.")
        elif db.execute(present, (self.space, [path[:at] for at, sign in enumerate(path) if sign == "/"])).fetchone():
            raise InputError(f"{path} would be inside a file. Choose another folder.")
        db.execute(
            """INSERT INTO files (space, path, folded, number, data) VALUES (%s, %s, %s, %s, %b)
            ON CONFLICT (space, path)
            DO UPDATE SET number = excluded.number, data = excluded.data, modified = DEFAULT""",
            (self.space, path, path.casefold(), number, write.data),
        )

    def purge(self, records: Collection[str]) -> None:
        """The names of deleted files go too, so an index that hasn't heard of those deletions must start afresh."""
        with self.database.transaction() as db:
            made = {"space": self.space, "number": self._advance(db)[1], "records": list(records)}
            db.execute(
                """WITH erased AS (
                    DELETE FROM records WHERE space = %(space)s AND id = ANY(%(records)s) RETURNING number)
                UPDATE commits SET revised = %(number)s WHERE space = %(space)s AND number IN (TABLE erased)""",
                made,
            )
            db.execute(
                """WITH unnamed AS (DELETE FROM files WHERE space = %(space)s AND data IS NULL RETURNING number)
                UPDATE heads SET floor = greatest(floor, (SELECT max(number) FROM unnamed)) WHERE space = %(space)s""",
                made,
            )

    def watch(self, stopped: Callable[[], bool]) -> Iterator[bool]:
        seen = None
        while not stopped():
            with self.database.transaction() as db:
                head = self._head(db)
            yield head != seen
            seen = head
            time.sleep(_POLL_SECONDS)


_CAN_CONTINUE = """SELECT 1 FROM commits c JOIN heads h USING (space)
    WHERE space = %(space)s AND c.number = %(seen)s AND c.stamp = %(stamp)s AND h.floor <= c.number"""
_NEWS = "SELECT number FROM commits WHERE space = %(space)s AND revised > %(seen)s AND number <= %(head)s"


def _segments(db: Connection, span: Mapping[str, object]) -> list[Segment]:
    """A commit is a segment, told again whole when a purge has revised it."""
    numbers = [number for (number,) in db.execute(_NEWS + " ORDER BY number", span)]
    within = " WHERE space = %s AND number = ANY(%s) ORDER BY number, place"
    records, events = defaultdict[int, list[Record]](list), defaultdict[int, list[Event]](list)
    values = span["space"], numbers
    for number, name, kind, body in db.execute(
        "SELECT number, id, kind, body FROM records" + within, values, binary=True
    ):
        records[number].append(Record(name, kind, Raw(body)))
    for number, body in db.execute("SELECT number, body::text FROM events" + within, values):
        events[number].append(msgspec.json.decode(body, type=Event))
    return [Segment(str(number), True, records[number], events[number]) for number in numbers]


def _place(cursor: Cursor | None) -> _Place:
    try:
        return msgspec.msgpack.decode(cursor, type=_Place) if cursor else _Place()
    except ValueError as error:
        raise IndexDamagedError("The index's place in the space is unreadable.") from error


def _is_scanned(path: str) -> bool:
    """As in a folder: notes, less hidden ones and those below the folders of `_garner/`."""
    is_below = path.startswith(f"{GARNER_FOLDER}/") and path.count("/") > 1
    return is_note(path) and not is_below and "/." not in f"/{path}"
