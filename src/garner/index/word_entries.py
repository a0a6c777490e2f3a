"""What the word index is given of each passage: its terms, spaced, so that tantivy only has to split them."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec
from tantivy import Document, IndexWriter

from garner.index.documents import PASSAGE_BITS, passage_range
from garner.index.glossary import Glossary
from garner.index.passages import HEADING_SEPARATOR
from garner.progress import counted


def add_stored(writer: IndexWriter, db: sqlite3.Connection, numbers: list[int], language: str) -> None:
    glossary = Glossary(language)
    for number in counted("Indexing words", numbers):
        for path, title, aliases in db.execute("SELECT path, title, aliases FROM documents WHERE id = ?", (number,)):
            query = "SELECT heading, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
            texts = db.execute(query, passage_range(number))
            add(writer, number, analyse(glossary, path, title, msgspec.json.decode(aliases), texts))


def analyse(
    glossary: Glossary, path: str, title: str, aliases: Sequence[str], texts: Iterable[tuple[str, str]]
) -> list[str]:
    """`texts` has each passage's heading and text. The note's other names go with the first only."""
    spaced_terms = glossary.spaced_terms
    stem = path.rpartition("/")[2].removesuffix(".md")
    names = spaced_terms("\n".join(name for name in (stem, *aliases) if name != title))
    title_terms = spaced_terms(title)
    entries = [f"{title_terms} {spaced_terms(f'{_below(title, heading)} {text}')}" for heading, text in texts]
    return [f"{names} {first}" for first in entries[:1]] + entries[1:]


def add(writer: IndexWriter, number: int, entries: Iterable[str]) -> None:
    for passage, terms in enumerate(entries, number << PASSAGE_BITS):
        entry = Document()
        entry.add_text("text", terms)
        entry.add_integer("passage", passage)
        entry.add_integer("document", number)
        entry.add_boolean("entry", True)
        writer.add_document(entry)


def _below(title: str, heading: str) -> str:
    """The headings, less a first one that repeats the title."""
    top, _, rest = heading.partition(HEADING_SEPARATOR)
    return rest if top == title else heading
