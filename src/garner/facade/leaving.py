"""Forgetting, and reading the journal and the record of questions."""

from itertools import islice
from typing import TYPE_CHECKING, Self

from garner.facade.compiling import Compiling

if TYPE_CHECKING:
    from garner.recall.asked import Asked
    from garner.upkeep.forget.acts import Allowed
    from garner.upkeep.forget.plan import Forgetting
    from garner.upkeep.history import Entry


class Leaving(Compiling):
    def preview_forget(self, what: str, *, subject: bool = False) -> Forgetting:
        """What `forget` would erase."""
        from garner.upkeep.forget.acts import preview

        return self._holding(what, subject)._compiled("forget", lambda library: preview(library, what, subject))

    def forget(self, what: str, *, subject: bool = False, shown: Forgetting | None = None) -> Forgetting:
        """Erase an item, claim or card by its id, or else a subject by its name. This can't be undone.

        On a server, a note's path erases that note. `subject` takes `what` as a name even if it looks like an id.
        With `shown`, a preview, it is refused if other items would go by now.
        """
        from garner.upkeep.forget.acts import finish, forget

        brain = self._holding(what, subject)
        done = brain._compiled("forget", lambda library: forget(library, what, subject, shown))
        return brain._mending(lambda: finish(brain._spaces[0], done))

    def _holding(self, what: str, subject: bool) -> Self:
        """One's own item, claim or note is forgotten from either space. A name is meant in the space worked in."""
        from garner.knowledge.names import require_short
        from garner.upkeep.forget.notes import text_at
        from garner.upkeep.forget.targets import is_item_or_claim

        def has_note(brain: Self) -> bool:
            return brain.actor.decides and brain._deciding("forget", lambda one: text_at(one, what.strip())) is not None

        require_short(what)
        mine = self._mine
        if mine is self or subject or not mine.actor.decides:
            return self
        is_own_note = has_note(mine) and not has_note(self)
        return mine if is_own_note or mine._compiled("forget", lambda one: is_item_or_claim(one, what)) else self

    def allow(self, what: str) -> Allowed:
        """Let a forgotten subject or item be learned again."""
        from garner.upkeep.forget.acts import allow

        return self._deciding("lift a forgetting", lambda space: allow(space, self.actor, what))

    def log(self, *, limit: int = 20, action: str | None = None) -> list[Entry]:
        """The journal, newest first."""
        from garner.upkeep.history import history

        return self._looking("read the journal", lambda space: history(space.db, limit, action))

    def asked(self, *, limit: int = 20) -> list[Asked]:
        """The searches and questions put to this machine, newest first, with what each was served."""
        from garner.recall.asked import questions

        most = min(max(limit, 0), 1 << 30)
        return self._mine._looking("read the record of questions", lambda space: list(islice(questions(space), most)))
