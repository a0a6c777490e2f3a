"""What the nodes that serve a space keep for each other, outside its history. None of it moves the head."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress

from garner.errors import RefusedError
from garner.store.postgres.access import Database
from garner.store.postgres.place import place_of
from garner.store.protocol import Cursor

KEPT_QUESTIONS = 20_000

_TRIMMED_EVERY = 256  # questions, on average
_QUESTIONS_A_PAGE = 1000


class PostgresCommon:
    def __init__(self, database: Database, space: str) -> None:
        self._rows = database.rows
        self._space = space

    def memo(self, name: str) -> bytes | None:
        rows = self._rows("SELECT data FROM memos WHERE space = %s AND name = %s", (self._space, name))
        return rows[0][0] if rows else None

    def put_memo(self, name: str, data: bytes) -> None:
        with suppress(RefusedError):
            self._rows(
                """INSERT INTO memos VALUES (%s, %s, %b) ON CONFLICT (space, name)
                DO UPDATE SET data = excluded.data WHERE memos.data <> excluded.data""",
                (self._space, name, data),
            )

    def add_question(self, line: bytes) -> None:
        """Like the file that a vault has for this, it doesn't wait for the disk."""
        with suppress(RefusedError):
            [(is_due, _)] = self._rows(
                """INSERT INTO questions (space, line) VALUES (%s, %b)
                RETURNING random() * %s < 1, set_config('synchronous_commit', 'off', true)""",
                (self._space, line, _TRIMMED_EVERY),
            )
            if is_due:
                self._rows(
                    """DELETE FROM questions WHERE space = %(space)s AND at <=
                    (SELECT at FROM questions WHERE space = %(space)s ORDER BY at DESC OFFSET %(kept)s LIMIT 1)""",
                    {"space": self._space, "kept": KEPT_QUESTIONS},
                )

    def questions(self) -> Iterator[bytes]:
        query = """SELECT at::text, id::text, line FROM questions
            WHERE space = %s AND (at, id) < (%s::timestamptz, %s::uuid)
            ORDER BY questions.at DESC, questions.id DESC LIMIT %s"""
        after = "infinity", "0" * 32
        while rows := self._rows(query, (self._space, *after, _QUESTIONS_A_PAGE)):
            yield from (line for _, _, line in rows)
            if len(rows) < _QUESTIONS_A_PAGE:
                return
            after = rows[-1][0], rows[-1][1]

    def keep_questions(self, stays: Callable[[bytes], bool]) -> None:
        self.remove_questions([line for line in self.questions() if not stays(line)])

    def remove_questions(self, lines: list[bytes]) -> None:
        if lines:
            self._rows("DELETE FROM questions WHERE space = %s AND line = ANY(%b)", (self._space, lines))

    def tally(self, figure: str, is_good: bool) -> None:
        with suppress(RefusedError):
            self._rows(
                """INSERT INTO tallies VALUES (%s, (now() AT TIME ZONE 'UTC')::date, %s, %s, 1)
                ON CONFLICT (space, day, figure)
                DO UPDATE SET part = tallies.part + excluded.part, whole = tallies.whole + 1
                RETURNING set_config('synchronous_commit', 'off', true)""",
                (self._space, figure, int(is_good)),
            )

    def tallies(self, since: str, until: str) -> dict[str, tuple[int, int]]:
        query = """SELECT figure, sum(part)::bigint, sum(whole)::bigint FROM tallies
            WHERE space = %s AND day BETWEEN %s::date AND %s::date GROUP BY figure"""
        return {figure: (part, whole) for figure, part, whole in self._rows(query, (self._space, since, until))}

    def vector_keys(self, model: str | None = None) -> set[bytes]:
        query = "SELECT key FROM vectors WHERE space = %s AND model = coalesce(%s, model)"
        return {key for (key,) in self._rows(query, (self._space, model))}

    def vector_count(self, model: str) -> int:
        return int(
            self._rows("SELECT count(*) FROM vectors WHERE space = %s AND model = %s", (self._space, model))[0][0]
        )

    def vectors(self, model: str, keys: Collection[bytes]) -> dict[bytes, bytes]:
        query = "SELECT key, vector FROM vectors WHERE space = %s AND model = %s AND key = ANY(%b)"
        return dict(self._rows(query, (self._space, model, list(keys))))

    def put_vectors(self, model: str, vectors: Mapping[bytes, bytes], seen: Cursor) -> None:
        with suppress(RefusedError):
            self._rows(
                """WITH head AS (SELECT space FROM heads WHERE space = %s AND forgot <= %s FOR SHARE)
                INSERT INTO vectors SELECT space, %s, key, vector
                FROM head, unnest(%b::bytea[], %b::bytea[]) AS made (key, vector)
                ORDER BY key ON CONFLICT DO NOTHING""",
                (self._space, place_of(seen).number, model, list(vectors), list(vectors.values())),
            )

    def remove_vectors(self, keys: Collection[bytes]) -> None:
        if keys:
            self._rows("DELETE FROM vectors WHERE space = %s AND key = ANY(%b)", (self._space, list(keys)))
