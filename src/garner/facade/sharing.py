"""From a person's own space to the team's."""

from typing import TYPE_CHECKING

from garner.facade.base import StrPath
from garner.facade.compiling import Compiling

if TYPE_CHECKING:
    from garner.learning.sharing.records import Shared


class Sharing(Compiling):
    def share(self, what: StrPath) -> Shared:
        """Put a copy of a note, a memory or a gap of your own to the team. Give the note's path, or an id.

        A note or a memory waits there as a card. A note goes without its comments.
        """
        from garner.knowledge.assertion import Assertion
        from garner.learning.sharing import offering
        from garner.learning.sharing.finding import Copy, find

        self._mine.actor.require_owner("share")
        team, given = self._team(), self._relative(what)
        found = self._mine._compiled("share", lambda library: find(library, given))
        if isinstance(found, Copy):
            return team._proposing(lambda library: offering.offer_note(library, found))
        if isinstance(found, Assertion):
            return team._proposing(lambda library: offering.offer_fact(library, found))
        return team._proposing(lambda library: offering.offer_gap(library, found))

    def shares(self) -> list[Shared]:
        """What you have put to the team, newest first, and what became of each."""
        from garner.learning.sharing.records import shared_by

        self._mine.actor.require_owner("see what was shared")
        team = self._team()
        return team._changing(lambda space: shared_by(space, team.actor), looks=True)
