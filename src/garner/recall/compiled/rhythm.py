"""How often a routine comes round, and how its occasions are shared out when nothing is usual."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

from garner.knowledge.event_text import listed
from garner.knowledge.patterns import WEEKDAYS, weekday
from garner.knowledge.predicates import REPEATS
from garner.recall.compiled import phrasing
from garner.recall.compiled.occasions import Occasion
from garner.recall.compiled.points import Line, Tense
from garner.recall.compiled.topic import Topic

_WINDOW = 8
_FEWEST = 3
_WEEKS = 6


def by_rule(topic: Topic) -> list[Line]:
    """What the calendar says of an event that isn't weekly."""
    return [phrasing.stated(one) for one in topic.claims if one.predicate == REPEATS and one.tense is Tense.HOLDS]


def weekly(known: Sequence[Occasion], day: date) -> list[Line]:
    """Judged by the weeks on either side of the day, so that a series that has just moved is told as it now is."""
    for first in (day, day - timedelta(weeks=_WEEKS)):
        near = [one for one in known if str(first) <= one.day < str(first + timedelta(weeks=_WEEKS))]
        counts = Counter(map(weekday, {one.day for one in near}))
        if days := [name for name in WEEKDAYS if counts[name] >= _WEEKS - 1]:
            points = [next(one for one in near if weekday(one.day) == name).points[0] for name in days]
            return [phrasing.line(f"{points[0].subject}: every week on {listed(days)}", points)]
    return []


def latest(known: Sequence[Occasion], predicate: str, day: date) -> list[Occasion]:
    return [one for one in known if one.day <= str(day) and one.having(predicate) and not one.is_cancelled][-_WINDOW:]


def tally(known: Sequence[Occasion], predicate: str, day: date) -> list[Line]:
    held = latest(known, predicate, day)
    counts = Counter(one.value(predicate) for one in held)
    if len(held) < _FEWEST or len(counts) < 2:
        return []
    points = list({one.value(predicate): one.having(predicate)[0] for one in held}.values())
    shares = listed(f"{value} {count}" for value, count in counts.most_common())
    return [phrasing.line(f"{points[0].subject}, {predicate}: it varies, {shares} of the last {len(held)}", points)]
