"""What happened on each of the brain's days. It is counted when shown, so that what syncs late still counts."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from msgspec import Struct

from garner.index.space import Space
from garner.recall import asked
from garner.rules import days
from garner.rules.constitution import Action

# Garner's own housekeeping is left out, or no day would be empty.
_ACTS = {
    Action.CAPTURE: "captures",
    Action.APPEND: "captures",
    Action.ADOPT: "vettings",
    Action.PROMOTE: "vettings",
    Action.TRUST: "vettings",
    Action.DEMOTE: "demotions",
    Action.INGEST: "imports",
    Action.REMEMBER: "facts remembered",
    Action.PROPOSE: "proposals",
    Action.DECIDE: "cards decided",
    Action.FORGET: "erasures",
}


class Activity(Struct, frozen=True):
    day: date
    questions: int  # searches and asks on this machine
    unanswered: int
    acts: dict[str, int]  # on any machine

    def __bool__(self) -> bool:
        return bool(self.questions or self.acts)


def between(space: Space, first: date, last: date) -> list[Activity]:
    """Every day, the empty ones too."""
    zone = space.policy.time_zone
    start, end = days.span(first, last, zone)
    acts: defaultdict[date, Counter[str]] = defaultdict(Counter)
    for at, action in space.db.execute("SELECT at, action FROM events WHERE at >= ? AND at < ?", (start, end)):
        if action in _ACTS:
            acts[days.day_at(at, zone)][_ACTS[action]] += 1
    questions = [(days.day_at(one.at, zone), one) for one in asked.questions(space) if start <= one.at < end]
    put = Counter(day for day, _ in questions)
    missed = Counter(day for day, one in questions if one.status in ("none", "related"))
    period = (first + timedelta(number) for number in range((last - first).days + 1))
    return [Activity(day, put[day], missed[day], dict(sorted(acts[day].items()))) for day in period]
