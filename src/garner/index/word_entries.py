"""What the word index is given of each passage."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec
from tantivy import Document, IndexWriter

from garner.index.documents import PASSAGE_BITS, passage_range
from garner.index.glossary import Glossary
from garner.index.passages import HEADING_SEPARATOR
from garner.progress import counted


class Entries:
    """Adds passages through a writer. It analyses them itself, so the index must only split at spaces."""

    def __init__(self, writer: IndexWriter, language: str) -> None:
        self.writer = writer
        self._glossary = Glossary(language)

    def add_stored(self, db: sqlite3.Connection, numbers: list[int]) -> None:
        names = "SELECT path, title, aliases FROM documents WHERE id = ?"
        texts = "SELECT heading, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
        for number in counted("Indexing words", numbers):
            for path, title, aliases in db.execute(names, (number,)):
                self.add(number, path, title, msgspec.json.decode(aliases), db.execute(texts, passage_range(number)))

    def add(self, number: int, path: str, title: str, aliases: Sequence[str], texts: Iterable[tuple[str, str]]) -> None:
        """`texts` has each passage's heading and text. The note's other names go with the first only."""
        spaced_terms, add_entry = self._glossary.spaced_terms, self.writer.add_document
        stem = path.rpartition("/")[2].removesuffix(".md")
        names = spaced_terms("\n".join(name for name in (stem, *aliases) if name != title))
        title_terms = spaced_terms(title)
        for passage, (heading, text) in enumerate(texts, number << PASSAGE_BITS):
            entry = Document()
            entry.add_text("text", f"{names} {title_terms} {spaced_terms(f'{_below(title, heading)} {text}')}")
            entry.add_integer("passage", passage)
            entry.add_integer("document", number)
            entry.add_boolean("entry", True)
            add_entry(entry)
            names = ""


def _below(title: str, heading: str) -> str:
    """The headings, less a first one that repeats the title."""
    top, _, rest = heading.partition(HEADING_SEPARATOR)
    return rest if top == title else heading
