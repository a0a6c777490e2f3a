"""Answers from claims: an attribute, a relation from either end, or an attribute of a relation."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from garner.knowledge.findings import HANDLED_BY, MEMBER_OF, PLACE, TIME
from garner.knowledge.predicates import MEMBER, ROLE, canonical, mirror
from garner.recall.compiled import phrasing, senses
from garner.recall.compiled.inquiry import Cue, Inquiry, Wants, Word
from garner.recall.compiled.naming import Named
from garner.recall.compiled.points import Line, Point, Tense
from garner.recall.compiled.topic import Topic
from garner.recall.compiled.words import root, roots
from garner.recall.periods import NUMBERS
from garner.rules.wording import MONTHS, WEEKDAYS

_A_TIME = re.compile(rf"\d|\b(?:{'|'.join(MONTHS + WEEKDAYS)}|noon|daily|weekly|monthly)", re.IGNORECASE)
_AN_AMOUNT = re.compile(rf"\d|\b(?:{'|'.join(NUMBERS)}|free|none)\b", re.IGNORECASE)
_A_RATE = re.compile(r"\b(?:every|each|once|twice|times|daily|(?:week|fortnight|month|quarter|year)ly)\b", re.I)
_A_NAME = re.compile(r"[^\W\d]")
_OVERVIEW = re.compile(r"(?:who(?: is|['’]s)|what do (?:we|i|you) know about|tell me about) (?!in |at |on )", re.I)
_MEMBERS = re.compile(r"who(?: is| was|['’]s) (?:in|on) ", re.IGNORECASE)
# What a bare question word asks for, as in "Where is the gym?"
_IMPLIED = {Wants.WHERE: (PLACE, "location", "address"), Wants.TIME: (TIME,), Wants.WHEN: (TIME, "date", "day")}
_KEEPING = roots("keep store put park find locate")
_LOCATIVE = re.compile(
    r"(?:(?:is|are) )?(?:(?:kept|stored|parked|located|found|hidden|filed|sits|stays|hangs) )?"
    r"(?:in|at|on|inside|under|behind|beside)"
)
_YES_OR_NO = re.compile(r"(?:does|do|is|are) ", re.IGNORECASE)


class _Fit(Struct, frozen=True):
    point: Point
    rest: list[Word]  # that its predicate doesn't account for
    is_whole: bool  # all of the predicate's words were asked


def answer(inquiry: Inquiry, named: Named) -> list[Line]:
    topic, name, rest = named.topic, named.words, named.rest(inquiry)
    if not rest and _OVERVIEW.match(inquiry.text) and inquiry.weekday is None and not inquiry.cues:
        return list(map(phrasing.stated, _in_time(inquiry, topic.claims or _holders(topic))))
    outgoing = list(_outgoing(inquiry, topic, name, rest))
    points = _covering(inquiry, outgoing) or _incoming(inquiry, topic, name, rest)
    points = points or _onward(inquiry, topic, name, rest) or _instead(inquiry, topic, outgoing)
    return list(map(phrasing.stated, points))


def _holders(topic: Topic) -> list[Point]:
    """Those whose role it is, for "who is the plumber"."""
    return [point for point in topic.incoming if point.predicate == ROLE]


def _outgoing(inquiry: Inquiry, topic: Topic, name: Sequence[Word], rest: Sequence[Word]) -> Iterator[_Fit]:
    kind = senses.kind_asked(inquiry, rest)
    for point in (*topic.claims, *topic.mirrored):
        if inquiry.wants is Wants.WHERE and not senses.unmatched(rest, _KEEPING) and _locates(point):
            yield _Fit(point, [], True)
        elif asked := senses.asking_for(inquiry, point.predicate, rest):
            spelling, used = asked
            if _points_outward(inquiry, point, spelling, name, used):
                left = [w for w in rest if w not in used and not (w is kind and _gives_a(topic, point, w))]
                left = [w for w in left if w.root not in roots(point.spelled)]  # the "work" of a work phone
                yield _Fit(point, left, senses.is_whole(spelling, used))
        elif not senses.unmatched(rest) and point.predicate in _implied(inquiry):
            yield _Fit(point, [], True)


def _locates(point: Point) -> bool:
    is_a_date = bool(re.match(r"\d{4}\b", point.value))
    return point.predicate == PLACE or bool(_LOCATIVE.fullmatch(point.predicate) and not is_a_date)


def _gives_a(topic: Topic, point: Point, noun: Word) -> bool:
    value = topic.reach.find(point.value)
    return senses.gives_a(point.predicate, noun.text) or bool(value and senses.is_a(value.entity.kind, noun.text))


def _points_outward(inquiry: Inquiry, point: Point, spelling: str, name: Sequence[Word], used: list[Word]) -> bool:
    acts = senses.subject_acts(spelling)
    if inquiry.wants is Wants.WHERE and (acts is False or not _A_NAME.search(point.value)):
        return False
    # "Hobbies" looks like a verb, and "owner" and "number" alike look like someone who acts.
    is_noun = " " not in spelling and (senses.is_owner(inquiry, name) or inquiry.wants is not Wants.WHO)
    is_plain = is_noun and used[0].text.casefold() == spelling
    is_one_way = point.predicate != HANDLED_BY and not mirror(point.predicate)
    if acts is None or is_plain or not is_one_way or not _A_NAME.search(point.value):
        return inquiry.wants is not Wants.WHO or bool(_A_NAME.search(point.value))
    return acts == senses.named_acts(inquiry, name, used)


def _implied(inquiry: Inquiry) -> list[str]:
    if _MEMBERS.match(inquiry.text):
        return [MEMBER]
    if inquiry.wants is Wants.WHO and re.search(r"\b(?:do|does|did|doing)\b", inquiry.text):
        return [HANDLED_BY]
    return [canonical(predicate) for predicate in _IMPLIED.get(inquiry.wants, ())]


def _covering(inquiry: Inquiry, fits: Sequence[_Fit]) -> list[Point]:
    """The points that leave none of the question's words over."""
    if any(fit.is_whole for fit in fits):
        fits = [fit for fit in fits if fit.is_whole or len(fit.rest) < min(len(f.rest) for f in fits if f.is_whole)]
    if Cue.FORMER in inquiry.cues:
        return _former(inquiry, fits)
    covering = [fit.point for fit in fits if not senses.unmatched(fit.rest, roots(fit.point.value))]
    return [point for point in _in_time(inquiry, covering) if _offers(inquiry, point)]


def _former(inquiry: Inquiry, fits: Sequence[_Fit]) -> list[Point]:
    """What had ended: by now, or by the start of the value that "before" names."""
    former = []
    for fit in fits:
        later = [other.point for other in fits if not senses.unmatched(fit.rest, roots(other.point.value))]
        limit = str(inquiry.period.first) if inquiry.period else None
        if senses.unmatched(fit.rest):
            limit = max((point.since or "" for point in later), default="")
        if (fit.point.tense is Tense.ENDED and limit is None) or (limit and (fit.point.since or "0") < limit):
            former.append(fit.point)
    return [point for point in former if point.tense is Tense.ENDED or inquiry.period]


def _in_time(inquiry: Inquiry, points: Sequence[Point]) -> list[Point]:
    """Those that hold at the time that the question is about."""
    holding = [point for point in points if point.tense is Tense.HOLDS]
    if period := inquiry.period:
        first, last = str(period.first), str(period.last)
        dated = [p for p in points if p.since or p.until]
        overlapping = [p for p in dated if (p.since or first) <= last and (p.until or last) >= first]
        return overlapping or (
            [p for p in holding if p not in dated] if period.first <= inquiry.day <= period.last else []
        )
    upcoming = [point for point in points if point.tense is Tense.UPCOMING]
    if Cue.NEXT in inquiry.cues:
        return upcoming
    if re.search(r"\bwill\b", inquiry.text):
        return holding + upcoming
    if Cue.PAST in inquiry.cues:
        return holding + [point for point in points if point.tense is Tense.ENDED]
    return holding


def _offers(inquiry: Inquiry, point: Point) -> bool:
    """Whether it is the kind of thing that was asked for."""
    said = f"{point.spelled} {point.subject} {point.value}"
    if inquiry.weekday and root(inquiry.weekday) not in roots(said):
        return False
    if inquiry.wants in (Wants.WHEN, Wants.TIME, Wants.DAY):
        return bool(_A_TIME.search(point.value) or (inquiry.wants is Wants.WHEN and _dates_it(inquiry, point)))
    if inquiry.wants is Wants.FREQUENCY:
        return bool(_A_RATE.search(point.value))
    return inquiry.wants is not Wants.AMOUNT or bool(_AN_AMOUNT.search(point.value))


def _dates_it(inquiry: Inquiry, point: Point) -> bool:
    return Cue.PAST in inquiry.cues and bool(point.since)


def _incoming(inquiry: Inquiry, topic: Topic, name: Sequence[Word], rest: Sequence[Word]) -> list[Point]:
    if inquiry.wants not in (Wants.WHO, Wants.ANYTHING):
        return []
    kind, fits = senses.kind_asked(inquiry, rest), []
    for point in topic.incoming:
        left = [word for word in rest if word is not kind or not senses.is_a(point.kind, word.text)]
        if asked := senses.asking_for(inquiry, point.predicate, [word for word in left if word is not kind]):
            spelling, used = asked
            if _points_inward(inquiry, spelling, name, used):
                left = [word for word in left if word not in used and word.root not in roots(point.subject)]
                fits.append(_Fit(point, left, senses.is_whole(spelling, used)))
        elif not left and point.predicate == MEMBER_OF and _MEMBERS.match(inquiry.text):
            fits.append(_Fit(point, [], True))
    return _covering(inquiry, fits)


def _points_inward(inquiry: Inquiry, spelling: str, name: Sequence[Word], used: Sequence[Word]) -> bool:
    acts = senses.subject_acts(spelling)
    if acts is None:
        asks_whose = inquiry.wants is Wants.WHO or inquiry.text.lower().startswith("which ")
        return asks_whose and not senses.is_owner(inquiry, name)
    return acts != senses.named_acts(inquiry, name, used)


def _onward(inquiry: Inquiry, topic: Topic, name: Sequence[Word], rest: Sequence[Word]) -> list[Point]:
    """For "Theo's teacher's email": the claim that leads to another page, then that page's claims."""
    points = []
    # The question word is about the last step. The first only leads to someone or something.
    for fit in _outgoing(replace(inquiry, wants=Wants.ANYTHING), topic, name, rest):
        step = [word for word in inquiry.words if word not in fit.rest]
        if _is_first_step(inquiry, name, step) and _in_time(inquiry, [fit.point]):
            other = topic.reach.find(fit.point.value)
            found = _covering(inquiry, list(_outgoing(inquiry, other, step, fit.rest))) if other else []
            points += [fit.point, *found] if found else []
    return points


def _instead(inquiry: Inquiry, topic: Topic, fits: Sequence[_Fit]) -> list[Point]:
    """For "Does Ada live in Oslo?": the one value that holds, when the question names another."""
    if inquiry.wants is not Wants.ANYTHING or inquiry.cues or not _YES_OR_NO.match(inquiry.text):
        return []
    policy = topic.reach.library.space.policy
    rivals = [
        fit.point
        for fit in fits
        if fit.is_whole and topic.dossier.holds_one(fit.point.predicate, policy) and _ends_in_a_name(inquiry, fit.rest)
    ]
    return _in_time(inquiry, rivals)


def _ends_in_a_name(inquiry: Inquiry, rest: Sequence[Word]) -> bool:
    """Not "Does Ada Quill live here?", whose spare word is part of who is meant."""
    return bool(rest) and tuple(rest) == inquiry.words[-len(rest) :] and all(word.text[0].isupper() for word in rest)


def _is_first_step(inquiry: Inquiry, name: Sequence[Word], step: Sequence[Word]) -> bool:
    """Ada's manager's teacher isn't her teacher's manager: the word after the owner's name comes first."""
    following = next((word for word in inquiry.words if word.start > name[-1].start), None)
    return senses.is_owner(inquiry, name) and following in step
