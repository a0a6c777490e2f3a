"""Raising the cards whose causes are records of one kind."""

from collections.abc import Callable, Iterable

from garner.index import database
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.review import cards
from garner.review.cards import Card


def follow_records(
    library: Library, cause: str, kind: str, raised: Callable[[Library], Iterable[Card]], depends_on: object
) -> None:
    """Calls `raised` only if such records exist, and the log, a note or `depends_on` has changed."""
    space, db = library.space, library.space.db
    held = db.execute("SELECT count(*) FROM records WHERE kind = ?", (kind,)).fetchone()[0]
    events = db.execute("SELECT count(*) FROM events").fetchone()[0] if held else 0
    state = digest(held, events, space.generation, depends_on) if held else None
    if database.get(db, cause) != state:
        with space.writing():
            cards.replace(db, cause, list(raised(library)))
            database.put(db, cause, state)
