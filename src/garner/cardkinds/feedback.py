"""Cards on what someone called wrong: approving stops it being served."""

from collections.abc import Iterator

from garner.cardkinds._raising import follow_records
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.knowledge.rulings import WRONG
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
    follow_records(library, _CAUSE, "feedback", _raised, library.day)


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
