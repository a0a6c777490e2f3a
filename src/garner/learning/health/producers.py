"""How welcome each producer's cards are. A card is one distinct question, however often it was raised or decided."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct

from garner.index import log
from garner.index.space import Space
from garner.learning.health.figures import State
from garner.review import cards
from garner.review.cards import Decision, Outcome
from garner.rules.constitution import Action

LEAST_APPROVED = 60
MUTED_UNDER = 10


class Producer(Struct, frozen=True):
    name: str
    state: State
    decided: int  # one at a time; the rates are of these
    approved: int  # or edited
    muted: int
    approval_rate: float | None
    mute_rate: float | None
    bulk: dict[str, int]  # by outcome
    waiting: int
    button: str | None

    @property
    def told(self) -> str:
        rates = str(self.state)
        if self.decided:
            rates = f"{self.approval_rate:.0f}% approved or edited, {self.mute_rate:.0f}% muted, of {self.decided:,}"
        return f"{self.name}: {rates}; {sum(self.bulk.values()):,} cleared in bulk, {self.waiting:,} waiting"


class Cap(Struct, frozen=True):
    producer: str
    cap: int
    filled_by: dict[str, int]  # the kinds of card that take its places
    held: dict[str, int]  # and those that wait behind them

    @property
    def told(self) -> str:
        return f"{self.producer}: its {self.cap} places hold {_kinds(self.filled_by)}; held back: {_kinds(self.held)}"


def producers(space: Space, within: Callable[[str], bool]) -> list[Producer]:
    prevailing = dict(cards.prevailing(cards.decisions(space.db)).values())
    decided: defaultdict[str, list[Decision]] = defaultdict(list)
    for record in log.in_force(space.db, prevailing):
        # Forgetting closes cards with decisions that nobody made.
        if (decision := prevailing[record.id]).card_kind != Action.FORGET and within(record.at or ""):
            decided[decision.producer].append(decision)
    waiting = Counter(card.producer for card in cards.undecided(space.db)[0])
    return [_rated(name, decided[name], waiting[name]) for name in sorted({*decided, *waiting})]


def _rated(name: str, decisions: Sequence[Decision], waiting: int) -> Producer:
    single = Counter(decision.outcome for decision in decisions if not decision.bulk)
    bulk = dict(Counter(str(decision.outcome) for decision in decisions if decision.bulk))
    if not (decided := single.total()):
        return Producer(name, State.NOT_MEASURED, 0, 0, 0, None, None, bulk, waiting, "garner review")
    approved, muted = single[Outcome.APPROVED] + single[Outcome.EDITED], single[Outcome.MUTED]
    is_off = 100 * approved < LEAST_APPROVED * decided or 100 * muted >= MUTED_UNDER * decided
    state, button = (State.OFF, "garner review") if is_off else (State.OK, None)
    rates = round(100 * approved / decided, 1), round(100 * muted / decided, 1)
    return Producer(name, state, decided, approved, muted, *rates, bulk, waiting, button)


def caps(space: Space) -> list[Cap]:
    """Those that are full."""
    cap = space.policy.cards_per_producer
    queue = cards.queue(space.db, cap)
    offered: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for card in queue.cards:
        offered[card.producer][card.kind] += 1
    return [
        Cap(name, cap, dict(kinds), {held.kind: held.cards for held in queue.held if held.producer == name})
        for name, kinds in sorted(offered.items())
        if kinds.total() == cap
    ]


def _kinds(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {kind}" for kind, number in counts.items()) or "none"
