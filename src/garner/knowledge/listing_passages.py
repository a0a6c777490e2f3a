"""A checksum of each passage, by which the content index tells what an edit left as it was."""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from zlib import crc32

from msgspec import Struct

from garner.index.database import as_json, column
from garner.index.documents import PASSAGE_BITS, passage_range

TABLE = "listing_passages"
SCHEMA = f"CREATE TABLE {TABLE} (document INTEGER PRIMARY KEY, checksums BLOB NOT NULL)"

_AMONG = "IN (SELECT value FROM json_each(?))"


class Edit(Struct, frozen=True):
    """In passage ids."""

    gone: list[int]
    renumbered: list[tuple[int, int]]
    added: dict[int, list[int]]  # by document


def remember_all(db: sqlite3.Connection) -> None:
    for _ in _remembered(db, column(db, "SELECT id FROM documents")):
        pass


def compare(db: sqlite3.Connection, old: Iterable[str], new: Iterable[str]) -> Edit:
    """The passages of the documents that went, against those of the documents that came."""
    before: defaultdict[int, list[int]] = defaultdict(list)
    query = f"DELETE FROM {TABLE} WHERE document {_AMONG} RETURNING document, checksums"
    for document, checksums in db.execute(query, (as_json(old),)).fetchall():
        for passage, checksum in enumerate(array("I", checksums), document << PASSAGE_BITS):
            before[checksum].append(passage)
    renumbered, added = [], defaultdict[int, list[int]](list)
    for document, checksums in _remembered(db, new):
        for passage, checksum in enumerate(checksums, document << PASSAGE_BITS):
            if before[checksum]:
                renumbered.append((before[checksum].pop(0), passage))
            else:
                added[document].append(passage)
    return Edit([passage for left in before.values() for passage in left], renumbered, added)


def _remembered(db: sqlite3.Connection, documents: Iterable[str]) -> Iterator[tuple[int, array[int]]]:
    heads = f"""SELECT id, CAST(json_array(path, tier, type, title, summary, aliases, tags) AS BLOB)
        FROM documents WHERE id {_AMONG}"""
    texts = "SELECT CAST(heading || char(10) || text AS BLOB) FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
    for document, head in db.execute(heads, (as_json(documents),)).fetchall():
        start = crc32(head)
        checksums = array("I", [crc32(text, start) for text in column(db, texts, *passage_range(document))])
        db.execute(f"INSERT OR REPLACE INTO {TABLE} VALUES (?, ?)", (document, checksums.tobytes()))
        yield document, checksums
