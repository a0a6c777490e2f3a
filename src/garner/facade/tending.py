"""Mending one note, as a card."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from garner.errors import InputError
from garner.facade.base import Base, StrPath, day_of

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.upkeep.tend.offers import Tended
    from garner.upkeep.tend.visit import Visit


class Tending(Base):
    def tend(self, note: StrPath, *, rewrite: bool = False) -> Tended:
        """Make a card of what the rules would mend in a note, or with `rewrite` of your model's edits to it."""
        from garner.upkeep.tend import passes

        if rewrite:
            return self._rewritten(note)
        return self._deciding("tend a note", lambda space: passes.by_rule(self._visit(space, note), self.actor))

    def offer_rewrite(self, note: str, edits: Sequence[Mapping[str, str]]) -> str | None:
        """Put edits to a shared note's vetted text to the owner. Each has `old` and `new`.

        Returns the card's id, or None if the owner has decided on these edits already.
        """
        from garner.upkeep.tend.passes import from_agent
        from garner.upkeep.tend.rewriting import Edit

        try:
            given = msgspec.convert(edits, list[Edit])
        except msgspec.ValidationError as error:
            raise InputError(f"Each edit has the texts `old` and `new`, and no more: {error}.") from None
        # The card itself shows the lines around each edit, which may be hidden from the caller.
        card = self._either(
            self._mine,
            self,
            lambda one: one._changing(lambda space: from_agent(space, one.actor, note, given, day_of(None))),
        ).card
        return card.id if card else None

    def _visit(self, space: Space, note: StrPath) -> Visit:
        from garner.upkeep.tend.passes import visit_note

        return visit_note(space, self._relative(note), day_of(None))

    def _rewritten(self, note: StrPath) -> Tended:
        """No lock is held while the model writes, so the note is read again after."""
        from garner.llm.seam import Seam
        from garner.upkeep.tend import by_model, passes

        def prepare(space: Space) -> tuple[Visit, Tended | None]:
            visit = self._visit(space, note)
            return visit, passes.already_rewritten(visit)

        seen, earlier = self._deciding("tend a note", prepare)
        if earlier:
            return earlier
        edits = by_model.ask(Seam(seen.space, self.actor), by_model.prompt(seen), seen.standing.verdict.private)
        return self._changing(
            lambda space: passes.from_model(self._visit(space, seen.file.path), self.actor, seen.file.hash, edits)
        )
