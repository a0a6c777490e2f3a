"""Answers that somebody read and found wanting. They close no gap until what they cite has changed."""

from collections import defaultdict

from garner.index.space import Space
from garner.learning import feedback
from garner.learning.gaps.listing import Case
from garner.recall.gist import gist


class Doubts:
    def __init__(self, space: Space) -> None:
        self._language = space.policy.language
        self._verdicts: defaultdict[frozenset[str], list[feedback.Feedback]] = defaultdict(list)
        for one in feedback.given(space.db):
            if one.of == "ask":
                self._verdicts[gist(one.question, self._language)].append(one)

    def about(self, case: Case) -> tuple[str, ...]:
        """The start of each doubted note's hash. A person who calls the answer helpful overrules an agent."""
        missed = {miss.key for miss in case.misses}  # these cited what was near, and claimed nothing
        gists = {gist(miss.question, self._language) for miss in case.misses}
        verdicts = [one for key in gists for one in self._verdicts.get(key, ()) if one.asked not in missed]
        doubted = {digest for miss in case.misses for digest in miss.in_spite_of}
        for one in sorted(verdicts, key=lambda one: (not one.by_agent, one.at)):
            cited = {digest for _, digest in one.cited}
            if not one.helpful:
                doubted |= cited
            elif not one.by_agent:
                doubted -= cited
        return tuple(sorted(doubted))
