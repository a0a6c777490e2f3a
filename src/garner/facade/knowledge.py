"""Facts and the pages compiled from them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Self

from garner.errors import NotFoundError, RefusedError
from garner.facade.base import day_of
from garner.facade.compiling import Compiling
from garner.rules.constitution import Role

if TYPE_CHECKING:
    from datetime import date

    from garner.knowledge.acts import Merged, Remembered
    from garner.knowledge.assertion import Assertion
    from garner.knowledge.compiling import Compiled
    from garner.knowledge.history import History, RolledBack
    from garner.knowledge.library import Library
    from garner.knowledge.page import Page, PageEntry
    from garner.knowledge.proposing import Proposed
    from garner.learning.sharing.records import Shared
    from garner.rules.constitution import Actor
    from garner.rules.receipt import Hit

_BRIEF_SECONDS = 1.0


class Knowledge(Compiling):
    def remember(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        since: date | str | None = None,
        until: date | str | None = None,
        one: bool = False,
        private: bool = False,
        share: bool = False,
    ) -> Remembered:
        """Assert a fact. What it replaces becomes dated history. A sensitive one is private unless you `share` it.

        In a team's space a member's fact only opens a card, and anyone's private one goes to their own space.
        """
        from garner.knowledge.acts import remember
        from garner.knowledge.assertion import Assertion

        said, brain = Assertion(subject, predicate, value, _text(since), _text(until), one, share), self
        if self._mine is not self and self._mine.actor.decides:
            if private or (not share and (self._mine._is_sensitive(said) or self._is_sensitive(said))):
                brain, private = self._mine, True
            elif self.actor.role is Role.MEMBER:
                from garner.learning.sharing.offering import offer_fact

                return self._offered(said, self._proposing(lambda library: offer_fact(library, said)))
        return brain._compiled("assert a fact", lambda library: remember(library, said, private), changes=True)

    def _is_sensitive(self, said: Assertion) -> bool:
        """Either space may be the one that knows the subject to be a child."""
        from garner.knowledge.statements import check

        return self._proposing(lambda library: check(library, said).sensitive is not None)

    def _offered(self, said: Assertion, shared: Shared) -> Remembered:
        from garner.knowledge.acts import Remembered

        if shared.status == "rejected":
            raise RefusedError("A reviewer has turned that down already. Ask one to reopen its card.")
        is_known = shared.status != "waiting"
        card = None if is_known else shared.card
        return Remembered(shared.id or "", said.subject, shared.title, is_known, [], False, None, self.spaces[0], card)

    def correct(self, name: str, claim: str, value: str) -> Remembered:
        """Replace one claim of a page, given by its id. Other values of the same predicate stay."""
        from garner.knowledge.acts import restate

        if (brain := self._claiming(name, claim)).actor.role is Role.MEMBER:
            from garner.learning.sharing.offering import offer_correction

            return brain._offered(*brain._proposing(lambda library: offer_correction(library, name, claim, value)))
        return brain._compiled("correct a claim", lambda library: restate(library, name, claim, value), changes=True)

    def reconfirm(self, name: str, claim: str) -> Remembered:
        """Add your own word to the evidence for one claim of a page."""
        from garner.knowledge.acts import restate

        brain = self._claiming(name, claim)
        return brain._compiled("confirm a claim", lambda library: restate(library, name, claim, None), changes=True)

    def _claiming(self, name: str, claim: str) -> Self:
        """A page pools the spaces, so the claim says in which to act."""
        claims = self.page(name, prose=False).claims if len(self.spaces) > 1 else []
        return next((self.working_in(one.space) for one in claims if one.id == claim), self)

    def propose(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        evidence: str,
        quote: str,
        since: date | str | None = None,
        until: date | str | None = None,
        why: str = "",
        certainty: float = 0.5,
    ) -> Proposed:
        """Put a fact to the owner as a card. `evidence` is the path of a note or an import that holds the quote."""
        from garner.knowledge.assertion import Assertion
        from garner.knowledge.proposing import propose

        said = Assertion(subject, predicate, value, _text(since), _text(until))

        def put(brain: Self) -> Proposed:
            return brain._proposing(lambda library: propose(library, said, evidence, quote, why, certainty))

        return self._either(self._mine, self, put)  # the card is raised where its evidence is

    def merge(self, name: str, into: str) -> Merged:
        """Make two pages one. `undo` parts them again."""
        from garner.knowledge.acts import merge

        return self._compiled("merge pages", lambda library: merge(library, name, into), changes=True)

    def compile(self) -> Compiled:
        """Compile now what would otherwise be compiled on demand."""
        return self._deciding("compile", self._compile)

    def pages(self, *, stubs: bool = False) -> list[PageEntry]:
        """The content index."""
        from garner.knowledge.pooling import pooled_entries

        return pooled_entries(self.working_in(space)._entries(stubs) for space in self.spaces)

    def prepare_pages(self, *, stubs: bool = False, briefly: bool = False) -> int:
        """Do ahead the work of `pages`, which a large vault's first list takes long over. Other calls go on meanwhile.

        With `briefly`, it stops after a second. Returns how many subjects are left to look at.
        """
        from time import monotonic

        from garner.knowledge.listing import advance

        if not self.actor.decides:
            return 0
        until, space = monotonic() + _BRIEF_SECONDS, self._spaces[0]
        left = self._compiled("list the pages", partial(advance, stubs=stubs), looks=True)
        while left and not (briefly and monotonic() > until):
            left = self._mending(lambda: advance(self._library(space), stubs))
        return left

    def _entries(self, stubs: bool) -> list[PageEntry]:
        from garner.knowledge.listing import entries
        from garner.knowledge.views import shared_entries

        def listed(find: Callable[[Library, bool], list[PageEntry]], library: Library) -> list[PageEntry]:
            key = f"{find.__name__} {library.day} {stubs} {library.tiers}"
            return list(library.space.while_unchanged(key, partial(find, library, stubs)))

        if self.actor.roles and not self.actor.decides:
            return self._proposing(partial(listed, shared_entries))
        return self._compiled("list the pages", partial(listed, entries), looks=True)

    def page(self, name: str, *, as_of: date | str | None = None, prose: bool = True) -> Page:
        """What is known of a subject, by its name or an alias, as it holds today or held on another day."""
        if len(self.spaces) == 1:
            return self._page(name, as_of, prose)
        from garner.knowledge.pooling import pooled_page

        found: list[Page] = []
        for space in self.spaces:
            try:
                found.append(self.working_in(space)._page(name, as_of, prose and not found))
            except NotFoundError:
                if space == self.spaces[-1] and not found:
                    raise
        return pooled_page(found)

    def _page(self, name: str, as_of: date | str | None, prose: bool) -> Page:
        from garner.facade.prose import summarised
        from garner.knowledge.library import Library
        from garner.knowledge.views import page

        def read(actor: Actor) -> Page:
            if actor.sees_private:
                self._compile(self._spaces[0])
            library = Library(self._spaces[0], actor, day_of(as_of))
            return page(library, library.named(name))

        def read_as(actor: Actor) -> Page:
            return self._grounded(lambda: read(actor), lambda shown: shown.citations)

        return summarised(self, read_as) if prose and not as_of else read_as(self.actor)

    def approved_quotes(self, path: str) -> list[Hit]:
        """What approved cards vetted of a note or an import, whose other text may be unvetted."""
        from garner.knowledge.views import approved_quotes

        def look(library: Library) -> list[Hit]:
            self._name_deciders(quotes := approved_quotes(library, path))
            return quotes

        if self.actor.roles and not self.actor.decides:
            return self._proposing(look)
        return self._compiled("see approved quotes", look, looks=True)

    def page_history(self, name: str) -> History:
        """A page's revisions, each with what it added and removed."""
        from garner.knowledge.history import history

        return self._compiled("see a page's history", lambda library: history(library, library.named(name)), looks=True)

    def rollback(self, name: str, revision: str) -> RolledBack:
        """Serve an earlier revision until the next decision on the page. Nothing is erased."""
        from garner.knowledge.history import rollback

        return self._compiled(
            "roll back", lambda library: rollback(library, library.named(name), revision), changes=True
        )


def _text(day: date | str | None) -> str | None:
    return str(day) if day else None
