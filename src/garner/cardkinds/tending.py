"""Cards for tended notes: approving writes the diff that was shown."""

from garner.index import database
from garner.knowledge.library import Library
from garner.knowledge.names import digest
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
    space, db = library.space, library.space.db
    held = db.execute("SELECT count(*) FROM records WHERE kind = 'tending'").fetchone()[0]
    events = db.execute("SELECT count(*) FROM events").fetchone()[0] if held else 0
    state = digest(held, events, space.generation, space.policy) if held else None
    if database.get(db, _CAUSE) != state:
        from garner.upkeep.tend.offers import offers, open_card

        with space.writing():
            decided = {decision.card for _, decision in cards.decisions(db)}
            raised = [open_card(space, made, kept.at or "") for kept, made in offers(db) if made.card not in decided]
            cards.replace(db, _CAUSE, filter(None, raised))
            database.put(db, _CAUSE, state)
