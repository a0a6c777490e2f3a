"""Cards for tended notes: approving writes the diff that was shown."""

from garner.cardkinds._raising import follow_records
from garner.knowledge.library import Library
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.store.change import Change

_KIND = "tend"
_CAUSE = "TENDING"


def effects(library: Library) -> dict[str, Effect]:
    def on_offer(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        from garner.upkeep.tend.offers import apply

        apply(library.space, change, card, outcome)

    return {_KIND: on_offer}


def raise_cards(library: Library) -> None:
    follow_records(library, _CAUSE, "tending", _raised, library.space.policy)


def _raised(library: Library) -> list[Card]:
    from garner.upkeep.tend.offers import offers, open_card

    space = library.space
    decided = {decision.card for _, decision in cards.decisions(space.db)}
    raised = (open_card(space, made, kept.at or "") for kept, made in offers(space.db) if made.card not in decided)
    return [card for card in raised if card]
