"""What the word index is given of each passage."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec
from tantivy import Document, IndexWriter

from garner.index import analysis
from garner.index.documents import PASSAGE_BITS, passage_range
from garner.index.passages import HEADING_SEPARATOR


def add_stored(writer: IndexWriter, db: sqlite3.Connection, numbers: list[int]) -> None:
    for number in numbers:
        for path, title, aliases in db.execute("SELECT path, title, aliases FROM documents WHERE id = ?", (number,)):
            query = "SELECT heading, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
            texts = db.execute(query, passage_range(number))
            add(writer, number, path, title, msgspec.json.decode(aliases), texts)


def add(
    writer: IndexWriter, number: int, path: str, title: str, aliases: Sequence[str], texts: Iterable[tuple[str, str]]
) -> None:
    """`texts` has each passage's heading and text. The note's other names go with the first only."""
    stem = path.rpartition("/")[2].removesuffix(".md")
    names = "\n".join(name for name in (stem, *aliases) if name != title)
    for passage, (heading, text) in enumerate(texts, number << PASSAGE_BITS):
        entry = Document()
        entry.add_text("text", analysis.prepare(f"{names}\n{title}\n{_below(title, heading)}\n{text}"))
        entry.add_integer("passage", passage)
        entry.add_integer("document", number)
        entry.add_boolean("entry", True)
        writer.add_document(entry)
        names = ""


def _below(title: str, heading: str) -> str:
    """The headings, less a first one that repeats the title."""
    top, _, rest = heading.partition(HEADING_SEPARATOR)
    return rest if top == title else heading
