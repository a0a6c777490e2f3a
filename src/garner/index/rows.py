"""The file of a space's index: opening it, taking turns to write, and what is kept while it stays the same."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from garner.home import local_folder
from garner.index import database, documents, files, log
from garner.store.lock import Lock
from garner.store.protocol import Store


class Rows:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.cache: dict[str, Any] = {}  # handles that other modules keep for as long as this index lasts
        self._db: sqlite3.Connection | None = None
        self._file_number = 0
        self._version: int | None = None

    @cached_property
    def local(self) -> Path:
        return local_folder(self.store.identity)

    @cached_property
    def folder(self) -> Path:
        return self.local / "index"

    @cached_property
    def _file(self) -> Path:
        return self.folder / "rows.sqlite"

    @cached_property
    def _lock(self) -> Lock:
        return Lock(self.local / "index.lock")

    @property
    def db(self) -> sqlite3.Connection:
        if self._db is None:
            if not self._file.exists():
                self._create()
            self._file_number = self._file.stat().st_ino
            self._db = database.connect(self._file)
        return self._db

    def _create(self) -> None:
        import shutil

        from garner.index import evidence, marked

        with self._lock:
            if not self._file.exists():
                shutil.rmtree(self.folder, ignore_errors=True)  # word indexes of lost rows would name wrong ids
                self.folder.mkdir(parents=True, exist_ok=True)
                database.create(self._file, [part.SCHEMA for part in (log, files, marked, evidence, documents)])

    @property
    def generation(self) -> int:
        """Changes whenever the documents do."""
        return int(database.get(self.db, "generation") or 0)

    def remembered[Fact](self, key: str, work_out: Callable[[], Fact]) -> Fact:
        """Worked out again only once this process or another has written to the rows."""
        return self.kept(key, (self.db.total_changes, self._data_version()), work_out)

    def _data_version(self) -> int:
        """Changes whenever another connection has written."""
        return int(self.db.execute("PRAGMA data_version").fetchone()[0])

    def kept[Fact](self, key: str, state: object, work_out: Callable[[], Fact]) -> Fact:
        """Worked out again only once `state` differs."""
        if self.cache.get(key, (None,))[0] != state:
            self.cache[key] = state, work_out()
        fact: Fact = self.cache[key][1]
        return fact

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One writer at a time, across processes, for the rows and the word indexes."""
        db = self.db
        if db.in_transaction:
            yield
            return
        with self._lock:
            db.execute("BEGIN IMMEDIATE")
            try:
                yield
                db.execute("COMMIT")
            except BaseException:
                self._version = None
                db.rollback()
                raise

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep other writers out from one transaction to the next."""
        with self._lock:
            yield

    def _reopen_if_replaced(self) -> None:
        try:
            if self._db and os.stat(self._file).st_ino != self._file_number:
                self.close()
        except FileNotFoundError:
            self.close()
            self.local.mkdir(mode=0o700, parents=True, exist_ok=True)

    def discard_index(self) -> None:
        """The next use builds a new one. Other processes notice on their next call."""
        self.close()
        with self._lock:
            self._file.unlink(missing_ok=True)

    def close(self) -> None:
        for handle in self.cache.values():
            if hasattr(handle, "close"):
                handle.close()
        self.cache.clear()
        if self._db:
            self._db.close()
        self._db = self._version = None
