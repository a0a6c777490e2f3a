"""Cards about facts and entities. Compiling raises them."""

from garner.knowledge.acts import assert_into
from garner.knowledge.assertion import Assertion
from garner.knowledge.fact import Merge
from garner.knowledge.history import end_pins
from garner.knowledge.library import Library
from garner.knowledge.names import name_key
from garner.knowledge.rulings import CONTRADICTION, DUPLICATE, PROPOSAL, PUBLISH
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.store.change import Change


def effects(library: Library) -> dict[str, Effect]:
    def on_fact(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        """An edited value is the person's own word, since the quote no longer backs it."""
        offered = card.change
        end_pins(change, library.dossier(library.entities.get(name_key(offered["subject"]))))
        if edit is not None:
            said = Assertion(offered["subject"], offered["predicate"], edit, offered.get("since"), offered.get("until"))
            assert_into(library, change, said, private=any(map(library.is_private_source, card.evidence)))

    def on_duplicate(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        if outcome is Outcome.APPROVED:
            change.add(Merge(card.change["subject"], card.change["into"]))

    return {CONTRADICTION: on_fact, PUBLISH: on_fact, PROPOSAL: on_fact, DUPLICATE: on_duplicate}
