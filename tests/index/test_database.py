from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from garner import forks
from garner.index import database


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(forks, "_allowed", True)
    database.create(tmp_path / "rows.sqlite", [])
    return tmp_path / "rows.sqlite"


def modes(db):
    return [db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")]


def test_only_the_first_load_leaves_the_log(file):
    with closing(database.connect(file)) as db:
        for expected in ["delete", 2], ["wal", 1]:
            with database.first_load(db, "cursor"):
                assert modes(db) == expected
                database.put(db, "cursor", b"there")
            assert modes(db) == ["wal", 1]


def test_a_first_load_beside_another_connection_keeps_the_log(file):
    with closing(database.connect(file)) as db, closing(database.connect(file)) as other:
        with database.first_load(db, "cursor"):
            assert modes(db) == ["wal", 1]
            database.put(db, "cursor", b"there")
        assert database.get(other, "cursor") == b"there"


def test_a_connection_made_during_a_first_load_sees_it_whole(file):
    def look():
        with closing(database.connect(file)) as other:
            return modes(other), database.get(other, "cursor")

    with closing(database.connect(file)) as db, ThreadPoolExecutor() as pool:
        with database.first_load(db, "cursor"):
            db.execute("BEGIN IMMEDIATE")
            database.put(db, "cursor", b"there")
            seen = pool.submit(look)
            with pytest.raises(TimeoutError):
                seen.result(0.1)
            db.execute("COMMIT")
        assert seen.result() == (["wal", 1], b"there")


def test_a_first_load_that_never_ended_is_put_right(file):
    with closing(database.connect(file)) as db:
        db.execute("PRAGMA journal_mode = DELETE")
    with closing(database.connect(file)) as db:
        assert modes(db) == ["wal", 1]


@pytest.mark.parametrize("count", [0, 1, 50, 123])
def test_every_row_is_inserted(file, count):
    rows = [(f"{number:03}", [b"bytes", None, True][number % 3]) for number in range(count)]
    with closing(database.connect(file)) as db:
        database.insert(db, "INSERT INTO meta", rows)
        assert db.execute("SELECT * FROM meta ORDER BY name").fetchall() == rows
