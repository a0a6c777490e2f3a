"""What a person's decisions on cards mean for a subject's facts."""

from collections.abc import Callable, Iterable

from garner.knowledge.claims import Valued
from garner.knowledge.fact import local_day
from garner.review.cards import Decision, Outcome, prevailing

CONTRADICTION = "contradiction"
PUBLISH = "publish"
PROPOSAL = "proposal"
DUPLICATE = "duplicate"
WRONG = "wrong"
SHARED_FACT = "shared fact"
SHARED_NOTE = "shared note"

_Value = tuple[str, str]  # a canonical predicate and a value's key


class Rulings:
    def __init__(self, decided: Iterable[tuple[str, str, Decision]], key_of: Callable[[str], str]) -> None:
        """`key_of` gives the key by which a value that a decision spells out compares today."""
        records = {record: (at, decision) for record, at, decision in decided}
        self.ids = list(records)
        self.cards = {decision.card for _, decision in records.values()}
        self._published: set[_Value] = set()
        self._refused: dict[_Value, set[str]] = {}
        self._ended: dict[_Value, list[tuple[str, set[str]]]] = {}
        for record, decision in prevailing((record, said) for record, (_, said) in records.items()).values():
            self._take(decision, local_day(records[record][0]), key_of)

    def _take(self, decision: Decision, day: str, key_of: Callable[[str], str]) -> None:
        change, outcome = decision.change, decision.outcome
        if "key" not in change:  # it is about the page, and no value on it
            return
        offered, seen = (change["key"], key_of(change["value"])), set(change.get("facts", ()))
        if decision.card_kind == WRONG:  # which asks the other way round
            if outcome is Outcome.APPROVED:
                self._refused.setdefault(offered, set()).update(seen)
        elif outcome is not Outcome.APPROVED:
            self._refused.setdefault(offered, set()).update(seen)
        elif decision.card_kind != PROPOSAL:
            self._published.add(offered)
            for loser in change.get("losers", ()):
                self._ended.setdefault((change["key"], key_of(loser)), []).append((change.get("since") or day, seen))

    def is_published(self, valued: Valued) -> bool:
        return valued.fact.published or (valued.predicate, valued.key) in self._published

    def is_refused(self, valued: Valued) -> bool:
        seen = self._refused.get((valued.predicate, valued.key))
        return seen is not None and not valued.fact.stated.occasion and _is_covered(valued, seen)

    def has_refused(self, predicate: str, key: str) -> bool:
        return (predicate, key) in self._refused

    def ended_on(self, valued: Valued) -> str | None:
        ended = self._ended.get((valued.predicate, valued.key), ())
        return min((day for day, seen in ended if _is_covered(valued, seen)), default=None)


def _is_covered(valued: Valued, seen: set[str]) -> bool:
    """A decision covers its value from any import. Only a new act of a person brings that back."""
    return not valued.fact.by_person or valued.fact.id in seen
