"""One model's vectors by content, in a file that outlives the index. If damaged, it starts afresh."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from zlib import crc32

from garner.errors import ModelError

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors (key BLOB NOT NULL UNIQUE, checksum INTEGER NOT NULL, vector BLOB NOT NULL);
"""
_LOCK_SECONDS = 30
_KEYS_A_QUERY = 900
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class VectorCache:
    """Each call opens the file anew, so threads and processes share nothing but SQLite's locks."""

    def __init__(self, folder: Path, model: str) -> None:
        self._path = folder / f"vectors-{model}.sqlite"

    def __len__(self) -> int:
        return self._run(lambda db: int(db.execute("SELECT count(*) FROM vectors").fetchone()[0]))

    def stored(self) -> set[bytes]:
        return self._run(lambda db: {key for (key,) in db.execute("SELECT key FROM vectors")})

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Those of the vectors that are there and intact."""
        rows = self._run(lambda db: _select(db, keys))
        intact = {key: vector for key, checksum, vector in rows if crc32(vector) == checksum}
        if len(intact) < len(rows):
            self.remove({key for key, _, _ in rows} - intact.keys())
        return intact

    def put(self, vectors: dict[bytes, bytes]) -> None:
        rows = [(key, crc32(vector), vector) for key, vector in vectors.items()]
        self._run(lambda db: db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows))

    def remove(self, keys: Iterable[bytes]) -> None:
        rows = [(key,) for key in keys]
        self._run(lambda db: db.executemany("DELETE FROM vectors WHERE key = ?", rows))

    def remove_other_models(self) -> None:
        for path in self._path.parent.glob("vectors-*.sqlite"):
            if path != self._path:
                path.unlink(missing_ok=True)

    def _run[T](self, work: Callable[[sqlite3.Connection], T], mend: bool = True) -> T:
        try:
            with closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS)) as db, db:
                db.executescript(_SCHEMA)
                return work(db)
        except sqlite3.DatabaseError as error:
            if not mend or getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                raise ModelError(f"The vectors in {self._path} can't be used ({error}).") from error
        self._path.unlink(missing_ok=True)
        return self._run(work, mend=False)


def _select(db: sqlite3.Connection, keys: Sequence[bytes]) -> list[tuple[bytes, int, bytes]]:
    rows = []
    for start in range(0, len(keys), _KEYS_A_QUERY):
        some = keys[start : start + _KEYS_A_QUERY]
        marks = ",".join("?" * len(some))
        query = f"SELECT key, checksum, CAST(ifnull(vector, '') AS BLOB) FROM vectors WHERE key IN ({marks})"
        rows += db.execute(query, some).fetchall()
    return rows
