"""Capturing text, and deciding what crosses the gate."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, overload

from garner.errors import NotFoundError, StaleError
from garner.facade.base import Base, StrPath
from garner.rules.constitution import Action

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.intake.capture import Captured
    from garner.intake.sections import Appended
    from garner.intake.setup import Survey
    from garner.progress import StageProgress
    from garner.review.adoption import Adopted
    from garner.review.demotion import Demoted
    from garner.review.explain import Explanation
    from garner.review.undo import Undone
    from garner.upkeep.promotion import Promoted, Promotion, Suggestion


class Vetting(Base):
    @overload
    def capture(self, text: str, *, to: None = None, author: str | None = None) -> Captured: ...
    @overload
    def capture(self, text: str, *, to: StrPath, author: str | None = None) -> Appended: ...
    def capture(self, text: str, *, to: StrPath | None = None, author: str | None = None) -> Captured | Appended:
        """Keep the text as a new note in the inbox, or as a signed section at the end of `to`. It isn't citable yet."""
        if to is not None:
            from garner.intake.sections import capture_to

            note = self._relative(to)
            return self._either(
                self._mine,
                self,
                lambda one: one._changing(lambda space: capture_to(space, one.actor, text, note, author)),
            )
        from garner.intake.capture import capture

        mine = self._mine
        policy = mine._changing(lambda space: space.policy, looks=True) if mine.actor.roles else None
        return capture(mine._store, mine.actor, text, self.actor.name or author, policy)

    def survey(self) -> Survey:
        """The vault's folders, with counts and a suggestion for each."""
        from garner.intake.setup import survey

        self.actor.require_owner("list the vault's folders")
        return survey(self._store, self._store.changes(None).files)

    def adopt(
        self, paths: StrPath | Iterable[StrPath], *, standing: bool = False, progress: StageProgress | None = None
    ) -> Adopted:
        """Vet notes as they stand. With `standing`, vet whatever is filed in these folders, now or later."""
        from garner.review.adoption import adopt

        named = self._all_relative(paths)
        return self._deciding("adopt", lambda space: adopt(space, self.actor, named, standing), progress)

    def demote(self, paths: StrPath | Iterable[StrPath]) -> Demoted:
        """Keep notes from being cited, however they were vetted, until they are adopted or promoted again."""
        from garner.review.demotion import demote

        named = self._all_relative(paths)
        return self._deciding("demote", lambda space: demote(space, self.actor, named))

    def suggest_promotion(self, note: StrPath) -> Suggestion:
        """Answers to start from: what the note states already, related notes, and a folder."""
        from garner.upkeep.promotion import suggest

        def suggestion(space: Space) -> Suggestion:
            space.refresh(scan=False)
            return suggest(space, self._relative(note))

        return self._deciding("promote", suggestion)

    def promote(self, note: StrPath, answers: Promotion) -> Promoted:
        """Give a note its contract, file it, and mend the links to it."""
        from garner.upkeep.promotion import promote

        return self._deciding("promote", lambda space: promote(space, self.actor, self._relative(note), answers))

    def undo(self, change: str) -> Undone:
        """Take back a change by its id, or the start of it. Anyone may take back what they put to their team."""
        if len(self.spaces) == 1:
            return self._undo(change)
        from garner.review.undo import is_own_offer

        # A reviewer's own offer is erased like anyone's, where undoing would keep its text.
        if self.actor.decides and self._changing(lambda one: one.shared and is_own_offer(one, self.actor, change)):
            return self._withdraw(change)
        try:
            undone = self._either(self if self.actor.decides else self._mine, self._mine, lambda one: one._undo(change))
        except NotFoundError as error:
            with suppress(NotFoundError):
                return self._withdraw(change)
            self.actor.require_owner("undo a change of the team's")
            raise error from None
        if undone.action is Action.FEEDBACK:  # one that opened a card is in both spaces, under one id
            with suppress(NotFoundError, StaleError):
                self._withdraw(change)
            with suppress(NotFoundError, StaleError):
                self._mine._undo(change)
        return undone

    def _undo(self, change: str) -> Undone:
        from garner.review.undo import undo

        return self._deciding("undo", lambda space: undo(space, self.actor, change))

    def _withdraw(self, change: str) -> Undone:
        from garner.review.undo import withdraw

        team = self._team()
        return team._changing(lambda space: withdraw(space, team.actor, change))

    def why(self, note: StrPath) -> Explanation:
        """Whether a note is citable, the reason, and the way across."""
        from garner.review.explain import why

        return self._looking("ask why a note is left out", lambda space: why(space, self._relative(note)))
