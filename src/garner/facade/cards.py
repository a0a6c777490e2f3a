"""Questions for a person, and their answers."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from garner.facade.compiling import Compiling

if TYPE_CHECKING:
    from garner.knowledge.library import Library
    from garner.review.cards import Card, Outcome, Queue
    from garner.review.deciding import Decisions

    Chosen = str | Card | Iterable[str | Card]


class Cards(Compiling):
    def review(self) -> Queue:
        """The cards that wait, oldest first, and a count of those that caps hold back."""
        from garner.review.cards import queue
        from garner.review.deciding import note_shown

        def waiting(library: Library) -> Queue:
            found = queue(library.space.db, library.space.policy.cards_per_producer)
            note_shown(library.space, self.actor, found.cards)
            self._name_deciders(hit for card in found.cards for hit in card.evidence)
            return found

        return self._with_cards("review cards", waiting, looks=True)

    def approve(self, cards: Chosen, *, edit: str | None = None) -> Decisions:
        """Apply what the cards showed, or with `edit` another value. Several at once are recorded as bulk."""
        from garner.review.cards import Outcome

        return self._decide(cards, Outcome.APPROVED if edit is None else Outcome.EDITED, edit)

    def reject(self, cards: Chosen, *, mute: bool = False) -> Decisions:
        """Turn cards down for good. With `mute`, no other value is asked about for the same thing either."""
        from garner.review.cards import Outcome

        return self._decide(cards, Outcome.MUTED if mute else Outcome.REJECTED, None)

    def _with_cards[Result](
        self, doing: str, act: Callable[[Library], Result], *, changes: bool = False, looks: bool = False
    ) -> Result:
        from garner.cardkinds import raise_all

        def work(library: Library) -> Result:
            raise_all(library)
            return act(library)

        return self._compiled(doing, work, changes=changes, looks=looks)

    def _decide(self, cards: Chosen, outcome: Outcome, edit: str | None) -> Decisions:
        from garner.cardkinds import all_effects
        from garner.review.cards import Card
        from garner.review.deciding import decide

        chosen = [cards] if isinstance(cards, str | Card) else list(cards)
        return self._with_cards(
            "decide a card",
            lambda library: decide(library.space, self.actor, chosen, outcome, edit, all_effects(library)),
            changes=True,
        )
