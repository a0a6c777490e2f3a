"""Cards on what someone called wrong: approving stops it being served."""

from collections.abc import Iterator

from garner.index import database
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.knowledge.rulings import WRONG
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.store.change import Change

_CAUSE = "FEEDBACK"


def effects(library: Library) -> dict[str, Effect]:
    def on_dispute(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        from garner.learning.disputes import uphold

        if outcome is Outcome.APPROVED:
            uphold(library, change, card.change)

    return {WRONG: on_dispute}


def raise_cards(library: Library) -> None:
    space, db = library.space, library.space.db
    held = db.execute("SELECT count(*) FROM records WHERE kind = 'feedback'").fetchone()[0]
    events = db.execute("SELECT count(*) FROM events").fetchone()[0] if held else 0
    state = digest(held, events, space.generation, library.day) if held else None
    if database.get(db, _CAUSE) != state:
        with space.writing():
            cards.replace(db, _CAUSE, list(_raised(library)))
            database.put(db, _CAUSE, state)


def _raised(library: Library) -> Iterator[Card]:
    from garner.learning.disputes import offer
    from garner.learning.feedback import given

    for feedback in given(library.space.db):
        asked = f" for “{feedback.question}”" if feedback.question else ""
        for dispute in feedback.disputes:
            if offered := offer(library, dispute):
                yield Card(
                    id=dispute.card,
                    kind=WRONG,
                    producer="agents' feedback" if feedback.by_agent else "feedback",
                    title=offered.title,
                    text="\n".join(f"- {line}" for text in offered.lines for line in text.split("\n")),
                    why=f"{feedback.by} called this wrong{asked}. {feedback.reason}".rstrip(),
                    certainty=0.5 if feedback.by_agent else 0.9,
                    evidence=offered.evidence,
                    target=digest(offered.change),
                    topic=digest(WRONG, dispute.path, dispute.subject),
                    raised=feedback.at,
                    editable=None,
                    change=offered.change,
                )
