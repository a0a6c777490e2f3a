"""Answers about when a claim began to hold: "When did Ada move to Lima?" """

from garner.knowledge.findings import MEMBER_OF
from garner.knowledge.predicates import EMPLOYER
from garner.recall.compiled import phrasing, senses
from garner.recall.compiled.inquiry import Cue, Inquiry, Wants, Word
from garner.recall.compiled.naming import Named
from garner.recall.compiled.points import Line, Point, Tense
from garner.recall.compiled.words import roots

_BEGINS = roots("start begin become")
# These verbs name the predicate as well as its start.
_BEGUN_AS = {"lives in": "move relocate", EMPLOYER: "join start", MEMBER_OF: "join", "school": "join start"}


def answer(inquiry: Inquiry, named: Named) -> list[Line]:
    if inquiry.wants is not Wants.WHEN or inquiry.cues != {Cue.PAST}:
        return []
    rest = named.rest(inquiry)
    begun = [point for point in named.topic.claims if point.since and point.tense is not Tense.UPCOMING]
    return [phrasing.stated(point) for point in begun if _is_asked(inquiry, point, rest)]


def _is_asked(inquiry: Inquiry, point: Point, rest: list[Word]) -> bool:
    said = {word.root for word in rest}
    verbs = roots(_BEGUN_AS.get(point.predicate, ""))
    asked = senses.asking_for(inquiry, point.predicate, rest)
    if not (said & verbs or (asked and said & _BEGINS)) or not inquiry.is_within(point.since or ""):
        return False
    left = [word for word in rest if not asked or word not in asked[1]]
    return not senses.unmatched(left, verbs | _BEGINS | roots(point.value))
