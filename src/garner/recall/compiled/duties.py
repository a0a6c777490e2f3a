"""Answers about what someone handles, read from the pages of the things handled."""

import re

from garner.knowledge.findings import HANDLED_BY
from garner.knowledge.predicates import ROLE
from garner.recall.compiled import occasions, phrasing, rhythm, senses
from garner.recall.compiled.departures import lasting_change
from garner.recall.compiled.inquiry import Cue, Inquiry, Wants, Word
from garner.recall.compiled.naming import Named
from garner.recall.compiled.points import Line, Tense
from garner.recall.compiled.topic import Topic
from garner.recall.compiled.words import roots

_ASKS = re.compile(r"(?:what|which)\b", re.IGNORECASE)
_DOES = re.compile(r"\bdoes\b.*\bdo\b", re.IGNORECASE)
_DUTIES = roots("chores tasks duties responsibilities")


def answer(inquiry: Inquiry, named: Named) -> list[Line]:
    topic, rest = named.topic, named.rest(inquiry)
    is_general = inquiry.wants is Wants.ANYTHING and not inquiry.period and inquiry.cues <= {Cue.USUAL}
    if not (is_general and _ASKS.match(inquiry.text) and _asks_for_duties(inquiry, rest)):
        return []
    roles = [point for point in topic.claims if point.predicate == ROLE and not rest]
    given = [point for point in topic.incoming if point.predicate == HANDLED_BY]
    standing = [point for point in (*roles, *given) if point.tense is Tense.HOLDS and not inquiry.weekday]
    usual = [line for other in topic.referrers for line in _usual(inquiry, other, topic)]
    return [*map(phrasing.stated, standing), *usual]


def _asks_for_duties(inquiry: Inquiry, rest: list[Word]) -> bool:
    if not rest:
        return bool(_DOES.search(inquiry.text))
    asked = senses.asking_for(inquiry, HANDLED_BY, rest)
    if asked and asked[0] == "job":
        return False  # someone's job is their role
    return not senses.unmatched((word for word in rest if not asked or word not in asked[1]), _DUTIES)


def _usual(inquiry: Inquiry, duty: Topic, person: Topic) -> list[Line]:
    """A count lags behind a handover, which then decides."""
    known = [one for one in occasions.gathered(duty.occasions) if inquiry.is_within(one.day)]
    if not occasions.goes_on(known, str(inquiry.day)):
        return []
    counts = [
        one for one in duty.patterns(inquiry.is_within if inquiry.weekday else None) if one.predicate == HANDLED_BY
    ]
    change = lasting_change(known, HANDLED_BY, str(inquiry.day))
    if change and all(point.value != change.value for point in counts):
        return [change.told()] if duty.reach.find(change.value) is person else []
    if not counts and any(
        duty.reach.find(one.value(HANDLED_BY)) is person for one in rhythm.latest(known, HANDLED_BY, inquiry.day)
    ):
        return rhythm.tally(known, HANDLED_BY, inquiry.day)
    return [phrasing.stated(point) for point in counts if duty.reach.find(point.value) is person]
