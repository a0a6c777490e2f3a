"""Reading candidates from SQLite, which alone says what exists and in which tier."""

from collections.abc import Sequence

from garner.index import documents
from garner.index.documents import PASSAGE_BITS, Document
from garner.recall.corpus import Source
from garner.recall.results import Hit
from garner.recall.signals import Candidate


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


def _hit(source: Source, note: Document, passage: int, score: float) -> Hit | None:
    query = "SELECT first, last, heading, text FROM passages WHERE id = ?"
    if (row := source.space.db.execute(query, (passage,)).fetchone()) is None:
        return None
    first, last, heading, text = row
    return Hit(
        space=source.space.name,
        path=note.path,
        title=note.title,
        summary=note.summary,
        heading=heading,
        text=text,
        lines=(first, last),
        date=note.date,
        date_from=note.date_from,
        author=note.author,
        author_from=note.author_from,
        hash=note.hash,
        vetted=note.way is not None,
        way=note.way,
        vetted_at=note.vetted_at,
        vetted_by=note.vetted_by,
        edits_waiting=note.waiting,
        score=round(score, 4),
    )
