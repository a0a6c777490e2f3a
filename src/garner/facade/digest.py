"""The daily digest, the weekly view, and their delivery."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from garner.facade.base import day_of
from garner.facade.cards import Cards
from garner.facade.gaps import Gaps

if TYPE_CHECKING:
    from datetime import date

    from garner.index.space import Space
    from garner.learning.delivery import Delivered, Destination, Outbox
    from garner.learning.digest.daily import Day
    from garner.learning.digest.suggestions import Acknowledged, Suggestion
    from garner.learning.digest.weekly import Week


class Digest(Struct, frozen=True):
    days: list[Day]
    suggestions: list[Suggestion]
    undelivered: list[str]  # a line for each destination whose last delivery failed


class Digests(Gaps, Cards):
    def digest(self, day: date | str | None = None, *, again: bool = False) -> Digest:
        """Digest the finished days that are due, or one day. `again` mines that day anew. It sends nothing."""
        from garner.learning.delivery import problems
        from garner.learning.digest import daily

        def work(space: Space) -> list[Day]:
            if day or again:
                return [daily.one_day(space, self.actor, day_of(day) if day else None, again)]
            return daily.catch_up(space, self.actor)

        days = self._deciding("make the digest", work)
        return Digest(days, self.suggestions(), problems(self.destinations()))

    def suggestions(self, *, acknowledged: bool = False) -> list[Suggestion]:
        """What would make the brain answer better. With `acknowledged`, also those that you have seen."""
        from garner.learning.digest.suggestions import suggestions

        def look(space: Space) -> list[Suggestion]:
            self._settle_gaps()
            return [one for one in suggestions(space, self.actor) if acknowledged or not one.acknowledged]

        return self._deciding("see the suggestions", look)

    def acknowledge_suggestions(self, ids: str | Sequence[str]) -> Acknowledged:
        """They aren't shown again, on any machine."""
        from garner.learning.digest.suggestions import acknowledge

        def work(space: Space) -> Acknowledged:
            self._refresh_all()
            return acknowledge(space, self.actor, [ids] if isinstance(ids, str) else ids)

        return self._deciding("acknowledge a suggestion", work)

    def week(self, until: date | str | None = None, *, quick: bool = False) -> Week:
        """What changed in the seven days up to this one, and what now waits and is going stale.

        `quick` is as for `gaps`.
        """
        from garner.learning.digest.weekly import week

        doing, last = "see the weekly view", day_of(until) if until else None
        unchecked = self._recheck_gaps(quick, doing=doing)
        view = self._with_cards(doing, lambda library: week(library.space, self.actor, until=last), looks=True)
        return replace(view, unchecked=unchecked)

    def deliver(self) -> Delivered:
        """Send what is due to this machine's destinations, if the policy allows. What fails is tried next time."""
        from garner.learning.delivery import Delivered
        from garner.learning.digest.messages import messages

        doing = "send notifications"
        if not self.destinations():
            return Delivered()
        if not self._deciding(doing, lambda space: space.policy.proactive_delivery):
            return Delivered(switched_off=True)
        self._deciding(doing, lambda _: self._settle_gaps())
        return self._outbox().deliver(self._with_cards(doing, lambda library: messages(library.space, self.actor)))

    def destinations(self) -> list[Destination]:
        """Where this machine sends to, and how that last went. Their URLs are never given back."""
        return self._outbox().destinations() if self.root else []

    def add_destination(self, name: str, url: str, *, topics: Sequence[str] = (), person: str = "") -> Destination:
        """`url` is Apprise's. `topics` narrows it to some of weekly, gaps and skills; `person`, to one's gaps."""
        return self._outbox().add(name, url, topics, person)

    def remove_destination(self, name: str) -> Destination:
        return self._outbox().remove(name)

    def test_destination(self, name: str | None = None) -> Delivered:
        """Send a fixed line to one, or to all. It holds nothing of the vault's, so the policy doesn't stop it."""
        return self._outbox().test(name)

    def _outbox(self) -> Outbox:
        from garner.learning.delivery import Outbox

        self.actor.require_owner("manage notifications")
        self._require_machine("send notifications")
        return Outbox(self._spaces[0].local)
