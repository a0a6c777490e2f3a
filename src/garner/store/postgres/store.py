"""A space kept in PostgreSQL. Row-level security, not this code, keeps it from every other."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, LiteralString

import msgspec
from msgspec import Raw

from garner.errors import (
    GarnerError,
    IndexDamagedError,
    NotFoundError,
    RefusedError,
    StaleError,
    UnavailableError,
    VaultError,
)
from garner.rules.constitution import GARNER_FOLDER, Action
from garner.store.change import new_id
from garner.store.paths import is_note, vault_path
from garner.store.postgres.access import Connection, Database, holds_token
from garner.store.postgres.common import PostgresCommon
from garner.store.postgres.files import NAMED, write
from garner.store.postgres.place import Place, place_of
from garner.store.protocol import Authorship, Changes, Cursor, Event, FileInfo, FileWrite, Moved, Record, Segment

_POLL_SECONDS = 0.25
_HEAD = "SELECT number, stamp FROM heads WHERE space = %s "
# A full space takes none of these, but can still be reviewed, corrected and made to forget.
_ADDING = {
    Action.CAPTURE, Action.APPEND, Action.INGEST, Action.STAGE, Action.REMEMBER,
    Action.PROPOSE, Action.GAP, Action.FEEDBACK, Action.SKILL, Action.REPORT,
}  # fmt: skip


class PostgresStore:
    def __init__(self, database: Database, space: str, most_mb: int | None = None) -> None:
        self.database = database
        self.space = space
        self.common = PostgresCommon(database, space)
        self._most_mb = most_mb

    @property
    def identity(self) -> str:
        return f"postgres:{self.space}"

    def create(self) -> None:
        with self.database.transaction() as db:
            db.execute("INSERT INTO heads (space) VALUES (%s) ON CONFLICT DO NOTHING", (self.space,))

    def check(self) -> None:
        self._head()

    def _head(self) -> Place:
        return self._found(self.database.rows(_HEAD, (self.space,)))

    def _found(self, heads: Sequence[tuple[int, str]], db: Connection | None = None) -> Place:
        if not heads:
            raise self._unreached(db)
        return Place(*heads[0])

    def _unreached(self, db: Connection | None = None) -> GarnerError:
        query = "SELECT 1 FROM grants LIMIT 1"
        if holds_token() and not (db.execute(query).fetchall() if db else self.database.rows(query)):
            return UnavailableError("The database restarted, or this took too long. Try again.")
        return VaultError("This space is gone, or out of your reach. Sign in again, or ask its owner.")

    def changes(self, cursor: Cursor | None) -> Changes:
        head, seen = self._head(), place_of(cursor)
        if cursor and head == seen:
            return Changes(cursor)
        with self.database.transaction() as db:
            # What lands after the head was read has a higher number, and is told next time.
            span = {"space": self.space, "seen": seen.number, "stamp": seen.stamp, "head": head.number}
            files = db.execute(
                """SELECT path, octet_length(data), modified::text FROM files
                WHERE space = %(space)s AND number > %(seen)s AND number > 0 ORDER BY path""",
                span,
            ).fetchall()
            segments = _segments(db, span)
            self._found(db.execute(_HEAD, (self.space,)).fetchall(), db)  # or the token ran out, and hid the rest
            if seen.number and not db.execute(_CAN_CONTINUE, span).fetchone():
                raise IndexDamagedError("The index is of a history that the database no longer has.")
        notes = [FileInfo(*row) for row in files if row[1] is not None and _is_scanned(row[0])]
        removed = [path for path, size, _ in files if size is None and cursor and _is_scanned(path)]
        return Changes(msgspec.msgpack.encode(head), notes, removed, segments)

    def log_changes(self, cursor: Cursor) -> Changes:
        return self.changes(cursor)

    def files_state(self, cursor: Cursor) -> bytes:
        return cursor

    def is_current(self, cursor: Cursor, paths: Iterable[str]) -> bool:
        return self._head() == place_of(cursor)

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
        asked = {"space": self.space, "name": vault_path(path).casefold()}
        return bool(self.database.rows(f"{NAMED} ORDER BY folded LIMIT 1", asked))  # ordered, so by the index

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
        """Through the head, since a space out of reach is not an empty one."""
        rows = self.database.rows(
            f"SELECT ARRAY({query}) FROM heads WHERE space = %s", (self.space, *values, self.space)
        )
        if not rows:
            raise self._unreached()
        return list(rows[0][0])

    def commit(
        self,
        expected: Cursor | None,
        files: Sequence[FileWrite],
        records: Sequence[Record],
        events: Sequence[Event],
    ) -> None:
        with self.database.transaction() as db:
            before, number = self._advance(db)
            if expected is not None and before != place_of(expected):
                raise StaleError("The space's history moved on while this was being prepared. Try again.")
            grown = write(db, self.space, number, files)
            self._account(db, number, grown + sum(len(record.body) for record in records), events)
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

    def _account(self, db: Connection, number: int, grown: int, events: Sequence[Event]) -> None:
        forgets = any(event.erases or event.action is Action.FORGET for event in events)
        [(size,)] = db.execute(
            "UPDATE heads SET size = size + %s, forgot = greatest(forgot, %s) WHERE space = %s RETURNING size",
            (grown, number * forgets, self.space),
        )
        if self._most_mb and size > self._most_mb << 20 and any(event.action in _ADDING for event in events):
            raise RefusedError(
                f"This space is full: it may hold {self._most_mb:,} MB. Forget something, or ask the server's operator."
            )

    def _advance(self, db: Connection) -> tuple[Place, int]:
        """Number a commit. The lock on the head orders them: a serial number would skip one that lands late."""
        # A node that freezes from here on must not hold up the others for ever.
        db.execute("SET LOCAL idle_in_transaction_session_timeout = '60s'")
        before = self._found(db.execute(_HEAD + "FOR UPDATE", (self.space,)).fetchall(), db)
        made = {"space": self.space, "number": before.number + 1, "stamp": new_id()}
        db.execute(
            """WITH moved AS (UPDATE heads SET number = %(number)s, stamp = %(stamp)s WHERE space = %(space)s)
            INSERT INTO commits VALUES (%(space)s, %(number)s, %(stamp)s, %(number)s)""",
            made,
        )
        return before, before.number + 1

    def purge(self, records: Collection[str]) -> None:
        """The names of deleted files go too, so an index that hasn't heard of those deletions must start afresh."""
        asked = {"space": self.space, "records": list(records)}
        if not self.database.rows(_ANYTHING_LEFT, asked):  # every new index asks, on every node
            self.check()
            return
        with self.database.transaction() as db:
            db.execute(
                """WITH erased AS (
                    DELETE FROM records WHERE space = %(space)s AND id = ANY(%(records)s)
                    RETURNING number, octet_length(body) AS size
                ), unnamed AS (
                    DELETE FROM files WHERE space = %(space)s AND data IS NULL RETURNING number
                ), revised AS (
                    UPDATE commits SET revised = %(number)s
                    WHERE space = %(space)s AND number IN (SELECT number FROM erased)
                )
                UPDATE heads SET floor = greatest(floor, (SELECT max(number) FROM unnamed)),
                    size = size - (SELECT coalesce(sum(size), 0) FROM erased)
                WHERE space = %(space)s""",
                asked | {"number": self._advance(db)[1]},
            )

    def watch(self, stopped: Callable[[], bool]) -> Iterator[Moved]:
        seen = None
        while not stopped():
            head = self._head()
            yield Moved.NOTHING if head == seen else Moved.ANYTHING
            seen = head
            time.sleep(_POLL_SECONDS)


_ANYTHING_LEFT = """SELECT 1 FROM records WHERE space = %(space)s AND id = ANY(%(records)s)
    UNION ALL SELECT 1 FROM files WHERE space = %(space)s AND data IS NULL LIMIT 1"""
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


def _is_scanned(path: str) -> bool:
    """As in a folder: notes, less hidden ones and those below the folders of `_garner/`."""
    is_below = path.startswith(f"{GARNER_FOLDER}/") and path.count("/") > 1
    return is_note(path) and not is_below and "/." not in f"/{path}"
