"""What the brain couldn't answer, and what people thought of what it did."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from garner.errors import NotFoundError
from garner.facade.base import Base, day_of
from garner.rules.constitution import Action, Surface

if TYPE_CHECKING:
    from datetime import date

    from garner.index.space import Space
    from garner.learning.feedback import Feedback, Noted
    from garner.learning.gaps import Mined
    from garner.learning.gaps.acts import Handled, Reported
    from garner.learning.gaps.listing import Case, Overview
    from garner.store.change import Change


class Gaps(Base):
    def gaps(self, *, fresh: bool = True, quick: bool = False) -> Overview:
        """What went unanswered, and what keeps being asked. Looking closes and reopens gaps, and records new ones.

        Without `fresh` no question is asked again, so the statuses are those of the last look or night.
        With `quick`, a large vault's aren't asked again either, and `unchecked` counts those that are due.
        """
        from garner.learning.gaps.listing import Overview, listed, recurring

        def look(space: Space) -> Overview:
            unchecked = self._settle_gaps(quick) if fresh else 0
            return Overview(listed(space), recurring(space, day_of(None)), unchecked)

        return self._looking("see the gaps", look)

    def record_gap(self, question: str, *, kind: str = "knowledge", detail: str = "") -> Reported:
        """Report something that was needed and missing: knowledge, data, permission, tool or other."""
        from garner.learning.gaps.acts import report

        mine = self._mine
        return mine._changing(lambda space: report(space, mine.actor, question, kind, detail))

    def assign_gap(self, gap: str, owner: str | None = None, *, priority: str | None = None) -> Handled:
        """Give a gap an owner (an empty one takes it back), or a priority: high, normal or low."""
        from garner.learning.gaps.acts import assign

        return self._triage(gap, lambda space, change, case: assign(space, change, case, owner, priority))

    def answer_gap(self, gap: str, answer: str, *, private: bool = False, share: bool = False) -> Handled:
        """Your answer is vetted, and `ask` cites it. A sensitive one is private unless you `share` it."""
        from garner.learning.gaps import acts

        return self._triage(gap, lambda space, change, case: acts.answer(space, change, case, answer, private, share))

    def dismiss_gap(self, gap: str, reason: str = "") -> Handled:
        """It stays dismissed, however often it is asked again."""
        from garner.learning.gaps.acts import dismiss

        return self._triage(gap, lambda space, change, case: dismiss(space, change, case, reason))

    def merge_gaps(self, gap: str, into: str) -> Handled:
        """Say that two gaps ask the same thing."""
        from garner.learning.gaps.acts import find, merge

        return self._triage(gap, lambda space, change, case: merge(change, case, find(space, into)))

    def mine_gaps(self, day: date | str | None = None) -> Mined:
        """Find the gaps in a day's staged conversations that reported none."""
        from garner.learning.gaps import mine
        from garner.rules.days import today

        def work(space: Space) -> Mined:
            return mine(space, self.actor, day_of(day or today(space.policy.time_zone)))

        return self._deciding("mine conversations", work)

    def feedback(self, verdict: str, reason: str = "", *, on: str | None = None, path: str = "") -> Noted:
        """Call an answer or a search helpful, unhelpful or wrong. `on` is its id; by default the last one is meant.

        Wrong opens a card on each claim or passage that it cited, or only on those from `path`.
        """
        from garner.learning.feedback import give

        mine = self._mine

        def work(space: Space) -> Noted:
            mine._refresh_all()
            return give(self._spaces, mine.actor, verdict, reason, on or "", path, day_of(None))

        return mine._changing(work)

    def feedback_given(self) -> list[Feedback]:
        """Newest first."""
        from garner.learning.feedback import given

        return self._looking("see the feedback", lambda space: given(space.db)[::-1])

    def _recheck_gaps(self, quick: bool, first: str = "", doing: str = "see the gaps") -> int:
        return self._looking(doing, lambda _: self._settle_gaps(quick, first))

    def _settle_gaps(self, quick: bool = False, first: str = "") -> int:
        from garner.learning.gaps.closing import settle

        self._refresh_all()
        return settle(self._quotable, self.actor, day_of(None), quick=quick, first=first)

    def _triage(self, gap: str, act: Callable[[Space, Change, Case], bool | None]) -> Handled:
        """An unanswered question is a gap in one's own space, wherever it was asked."""
        first = self if self.actor.decides or not self._mine.actor.decides else self._mine
        try:
            return self._either(first, self._mine, lambda brain: brain._triage_here(gap, act))
        except NotFoundError:
            self.actor.require_owner("act on a gap")
            raise

    def _triage_here(self, gap: str, act: Callable[[Space, Change, Case], bool | None]) -> Handled:
        from garner.learning.gaps.acts import Handled, find
        from garner.store.change import Change

        def work(space: Space) -> tuple[str, str, bool]:
            change, case = Change(self.actor, Action.TRIAGE), find(space, gap)
            private = act(space, change, case)
            space.commit(change)
            return change.id, case.question, bool(private)

        change, question, private = self._deciding("act on a gap", work)
        self._recheck_gaps(self.actor.surface is Surface.WEB, question)
        return Handled(change, next(one for one in self.gaps(fresh=False).gaps if question in one.wordings), private)
