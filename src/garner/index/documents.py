"""Documents: what the gate lets through, and the only text that search can reach.

A note yields at most two: its vetted part and its waiting part. A document is never updated. Any
change replaces it under a new id, so a stale word index can name a dead passage but never a wrong one.
"""

import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner.index.database import as_json, column, insert
from garner.rules.constitution import APPROVED, Tier
from garner.rules.receipt import Hit, Mirrored

if TYPE_CHECKING:
    from garner.index.passages import Passage

PASSAGE_BITS = 24  # a passage's id is its document's id, shifted by this, plus its position

SCHEMA = """
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    tier TEXT NOT NULL,
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    type TEXT NOT NULL,
    hash TEXT NOT NULL,
    date TEXT NOT NULL,
    date_from TEXT NOT NULL,
    author TEXT,
    author_from TEXT,
    way TEXT,
    vetted_at TEXT,
    vetted_by TEXT,
    waiting INTEGER NOT NULL,
    aliases TEXT NOT NULL,
    tags TEXT NOT NULL,
    signed TEXT NOT NULL,
    mirrored TEXT NOT NULL,
    passages INTEGER NOT NULL
);
CREATE INDEX documents_by_path ON documents (path);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    vector_key BLOB NOT NULL
);
-- What each path's documents were made from, so that they stay as they are while that does.
CREATE TABLE projected (path TEXT PRIMARY KEY, digest BLOB NOT NULL) WITHOUT ROWID;
-- Documents added or removed since each tier's word index last caught up.
CREATE TABLE word_backlog (tier TEXT, document INTEGER, PRIMARY KEY (tier, document)) WITHOUT ROWID;
"""


class Signature(Struct, frozen=True, array_like=True, gc=False):
    """What the receipt of a signed section says in place of its note's."""

    lines: tuple[int, int]
    signer: str
    date: str
    status: str | None
    at: str | None
    by: str | None

    def on(self, hit: Hit) -> Hit:
        hit = replace(hit, author=self.signer or None, author_from="signature" if self.signer else None)
        hit = replace(hit, date=self.date, date_from="signature") if self.date else hit
        return replace(hit, way=APPROVED, vetted_at=self.at, vetted_by=self.by) if hit.vetted else hit


class Document(Struct, frozen=True, gc=False):
    path: str
    tier: Tier
    title: str
    summary: str
    type: str
    hash: str  # SHA-256 of the source
    date: str  # YYYY-MM-DD
    date_from: str
    author: str | None
    author_from: str | None
    way: str | None  # how it was vetted; None in the waiting tiers
    vetted_at: str | None
    vetted_by: str | None
    waiting: int  # blocks of the same note that wait to be adopted
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    signed: tuple[Signature, ...] = ()
    mirrored: tuple[str, ...] = ()  # of a file from git: its mirror's key, its path and its last commit
    mirror: Mirrored | None = None  # never stored, as it changes with each sync

    def spoken_by(self, speaker: str) -> Document:
        """For a quote from one turn of a conversation."""
        return msgspec.structs.replace(self, author=speaker, author_from="turn") if speaker else self

    def cite(self, space: str, text: str, lines: tuple[int, int], heading: str = "", score: float = 0) -> Hit:
        hit = Hit(
            space=space,
            path=self.path,
            title=self.title,
            summary=self.summary,
            heading=heading,
            text=text,
            lines=lines,
            date=self.date,
            date_from=self.date_from,
            author=self.author,
            author_from=self.author_from,
            hash=self.hash,
            vetted=self.way is not None,
            way=self.way,
            vetted_at=self.vetted_at,
            vetted_by=self.vetted_by,
            edits_waiting=self.waiting,
            score=score,
            mirror=self.mirror,
        )
        begun = reversed(range(bisect_right(self.signed, lines[0], key=lambda one: one.lines[0])))
        around = next((self.signed[place] for place in begun if lines[0] <= self.signed[place].lines[1]), None)
        return around.on(hit) if around else hit


class Indexer(Protocol):
    """Takes the words of each new document."""

    def analyse(self, document: Document, passages: Sequence[Passage]) -> list[str]:
        """May run on another core."""

    def add(self, number: int, tier: Tier, entries: list[str]) -> None: ...


_PASSAGES_AT_ONCE = 1000
_STORED = Document.__struct_fields__[:-1]
COLUMNS = ", ".join(_STORED)
_INSERT = f"INSERT INTO documents ({COLUMNS}, passages) VALUES ({'?, ' * len(_STORED)}?)"


@contextmanager
def adding(db: sqlite3.Connection) -> Iterator[Callable[[Document, Sequence[Passage]], int]]:
    """Gives the way to add a document, which returns its id. Passages are stored many at a time, and all by the end."""
    (before,) = column(db, "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'documents'")
    rows: list[tuple[object, ...]] = []

    def add(document: Document, passages: Sequence[Passage]) -> int:
        *scalars, aliases, tags, signed, mirrored, _ = msgspec.structs.astuple(document)
        row = (*scalars, as_json(aliases), as_json(tags), as_json(signed), as_json(mirrored), len(passages))
        number = db.execute(_INSERT, row).lastrowid
        assert number is not None
        for passage_id, passage in enumerate(passages, number << PASSAGE_BITS):
            rows.append((passage_id, passage.first, passage.last, passage.heading, passage.text, passage.vector_key))
        if len(rows) >= _PASSAGES_AT_ONCE:
            store()
        return number

    def store() -> None:
        insert(db, "INSERT INTO passages", rows)
        rows.clear()

    yield add
    store()
    db.execute("INSERT INTO word_backlog SELECT tier, id FROM documents WHERE id > ?", (before,))


def remove(db: sqlite3.Connection, path: str) -> None:
    for number, tier in db.execute("DELETE FROM documents WHERE path = ? RETURNING id, tier", (path,)).fetchall():
        db.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", passage_range(number))
        db.execute("INSERT OR IGNORE INTO word_backlog VALUES (?, ?)", (tier, number))


def passage_range(document: int) -> tuple[int, int]:
    return document << PASSAGE_BITS, ((document + 1) << PASSAGE_BITS) - 1


def by_id(db: sqlite3.Connection, ids: Iterable[int], tiers: Iterable[Tier]) -> dict[int, Document]:
    """Those of the documents that still exist in one of the tiers."""
    return _select(db, "id IN (SELECT value FROM json_each(?))", as_json(ids), tiers)


def by_path(db: sqlite3.Connection, path: str, tiers: Iterable[Tier]) -> dict[int, Document]:
    return _select(db, "path = ?", path, tiers)


def with_signatures(db: sqlite3.Connection) -> set[str]:
    return set(column(db, "SELECT path FROM documents WHERE signed != '[]'"))


def _select(db: sqlite3.Connection, where: str, value: str, tiers: Iterable[Tier]) -> dict[int, Document]:
    rows = db.execute(
        f"SELECT id, {COLUMNS} FROM documents WHERE {where} AND tier IN (SELECT value FROM json_each(?))",
        (value, as_json(tiers)),
    )
    return {number: _read(db, row) for number, *row in rows}


def _read(db: sqlite3.Connection, row: Sequence[Any]) -> Document:
    values = (*row[:-4], *map(msgspec.json.decode, row[-4:]))
    document = msgspec.convert(dict(zip(_STORED, values, strict=True)), Document)
    if not document.mirrored:
        return document
    from garner.index.mirrors import receipt

    return replace(document, mirror=receipt(db, *document.mirrored))
