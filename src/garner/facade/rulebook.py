"""The rules that agents are served, and how long staged conversations are kept."""

from typing import TYPE_CHECKING

from garner.facade.base import day_of
from garner.facade.cards import Cards

if TYPE_CHECKING:
    from datetime import date

    from garner.intake.served_rules import Rules
    from garner.upkeep.retention import Retention


class Rulebook(Cards):
    def rulebook(self) -> Rules:
        """The settings that bear on agents, the policy's text and its two companions. No private folder is named."""
        from garner.intake.served_rules import served

        def current() -> Rules:
            self._bind()
            self._spaces[0].catch_up(scan=False)
            return served(self._spaces[0])

        return self._mending(current)

    def enforce_retention(self, *, today: date | str | None = None, keep_unread: bool = False) -> Retention:
        """Erase the unvetted conversations past `retention_days` on which no card rests. This can't be undone.

        `keep_unread` spares those that no dream pass has read.
        """
        from garner.upkeep.retention import enforce

        day = day_of(today)
        done = self._with_cards(
            "enforce retention", lambda library: enforce(library.space, self.actor, day, keep_unread)
        )
        if done.id:
            self._mending(lambda: self._spaces[0].catch_up(check=False))
        return done
