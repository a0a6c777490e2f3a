"""Reading candidates from SQLite, which alone says what exists and in which tier."""

from collections.abc import Sequence

from msgspec.structs import replace

from garner.index import documents
from garner.index.documents import PASSAGE_BITS, Document
from garner.recall.corpus import Source
from garner.recall.results import Hit
from garner.recall.signals import Candidate

_ADJOINING_LINES = 2


def read(candidates: Sequence[Candidate]) -> list[tuple[Candidate, Hit]]:
    """Each candidate that is still there, with its text and receipt."""
    notes = {
        source: documents.by_id(
            source.space.db, {c.passage >> PASSAGE_BITS for c in candidates if c.source is source}, [source.tier]
        )
        for source in {candidate.source for candidate in candidates}
    }
    return [
        (candidate, hit)
        for candidate in candidates
        if (note := notes[candidate.source].get(candidate.passage >> PASSAGE_BITS))
        and (hit := _hit(candidate.source, note, candidate.passage, candidate.score))
    ]


def with_neighbours(candidate: Candidate, hit: Hit) -> tuple[Hit, int]:
    """The hit joined to the passages that adjoin it under the same heading, and where its own text starts."""
    text, (first, last), start = hit.text, hit.lines, 0
    rows = candidate.source.space.db.execute(
        "SELECT id, first, last, text FROM passages WHERE id IN (?1 - 1, ?1 + 1) AND heading = ?2 AND text != ''",
        (candidate.passage, hit.heading),
    )
    for passage, its_first, its_last, its_text in rows:
        if passage < candidate.passage and first - its_last <= _ADJOINING_LINES:
            before = its_text + "\n" * (first - its_last)
            text, first, start = before + text, its_first, len(before)
        elif passage > candidate.passage and its_first - last <= _ADJOINING_LINES:
            text, last = text + "\n" * (its_first - last) + its_text, its_last
    return replace(hit, text=text, lines=(first, last)), start


def _hit(source: Source, note: Document, passage: int, score: float) -> Hit | None:
    query = "SELECT first, last, heading, text FROM passages WHERE id = ?"
    if (row := source.space.db.execute(query, (passage,)).fetchone()) is None:
        return None
    first, last, heading, text = row
    return note.cite(source.space.name, text, (first, last), heading, round(score, 4))
