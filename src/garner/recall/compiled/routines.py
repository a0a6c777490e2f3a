"""Answers about what recurs: what is usual, the next and the last time, and a given day."""

from collections.abc import Sequence

from msgspec.structs import replace

from garner.knowledge.findings import ATTENDEE, CANCELLED, HANDLED_BY, PLACE, TIME
from garner.knowledge.patterns import DAY
from garner.recall.compiled import occasions, phrasing, rhythm, senses
from garner.recall.compiled.departures import TRACKED, lasting_change
from garner.recall.compiled.inquiry import Cue, Inquiry, Wants, Word
from garner.recall.compiled.naming import Named
from garner.recall.compiled.occasions import Occasion
from garner.recall.compiled.points import Line, Point
from garner.recall.compiled.topic import Topic
from garner.recall.compiled.words import roots

# Any occasion may be called one of these.
_OCCASION_NOUNS = roots("lesson class session meeting appointment practice event schedule scheduled")
_CHARGES = roots("children")  # "Who picks up the kids?" names no one that a calendar would
_IMPLIED = {Wants.WHO: (HANDLED_BY, ATTENDEE), Wants.WHERE: (PLACE,), Wants.TIME: (TIME,)}
_ABOUT_DAYS = (Wants.WHEN, Wants.DAY)


def answer(inquiry: Inquiry, named: Named) -> list[Line]:
    if inquiry.wants is Wants.AMOUNT or Cue.FORMER in inquiry.cues:
        return []
    topic = named.topic
    known = [one for one in occasions.gathered(topic.occasions) if inquiry.is_within(one.day)]
    patterns = topic.patterns(inquiry.is_within if inquiry.weekday or inquiry.period else None)
    present = [point.predicate for point in (*patterns, *topic.occasions)]
    idle = _OCCASION_NOUNS | _CHARGES if inquiry.wants is Wants.WHO else _OCCASION_NOUNS
    predicate, left = _asked(inquiry, present, senses.unmatched(named.rest(inquiry), idle))
    if not (predicate or left) and (cadence := _cadence(inquiry, topic, known)):
        return cadence
    if inquiry.wants is Wants.FREQUENCY:
        return []
    predicate = predicate or _of_kind(senses.kind_asked(inquiry, left), known)
    if not predicate and inquiry.wants not in _ABOUT_DAYS and not (inquiry.period and inquiry.wants is Wants.ANYTHING):
        return []
    if predicate == TIME and inquiry.wants is Wants.WHEN and inquiry.cues == {Cue.PAST} and not inquiry.period:
        return []  # "When did piano start?" is about the series, whose start the calendar may not reach
    is_general = not (left or inquiry.period or inquiry.cues - {Cue.USUAL})
    if is_general and (usual := _usual(inquiry, patterns, known, predicate)):
        return usual
    if Cue.USUAL in inquiry.cues:
        stated = _stated(inquiry, [p for p in patterns if not senses.unmatched(left, roots(p.value))], predicate)
        return stated or (rhythm.tally(known, predicate, inquiry.day) if predicate and not left else [])
    shown = [predicate] if predicate and inquiry.wants not in _ABOUT_DAYS else occasions.PARTICULARS
    return [one.told(shown) for one in _picked(inquiry, [one for one in known if _fits(one, predicate, left)])]


def _cadence(inquiry: Inquiry, topic: Topic, known: Sequence[Occasion]) -> list[Line]:
    """With the next date, as "every month" doesn't say when."""
    if inquiry.period or inquiry.weekday or inquiry.cues - {Cue.USUAL}:
        return []
    lines = rhythm.by_rule(topic) if inquiry.wants in (*_ABOUT_DAYS, Wants.FREQUENCY) else []
    coming = [one.told() for one in known if one.day >= str(inquiry.day) and not one.is_cancelled][:1]
    if inquiry.wants is Wants.FREQUENCY and coming:
        lines = rhythm.weekly(known, inquiry.day) or lines
    return lines and lines + [phrasing.labelled("Next", line) for line in coming]


def _asked(inquiry: Inquiry, present: Sequence[str], words: list[Word]) -> tuple[str | None, list[Word]]:
    """The predicate that the words or the question word ask for, and the words left over."""
    for predicate in dict.fromkeys(present):
        if asked := senses.asking_for(inquiry, predicate, words):
            return predicate, [word for word in words if word not in asked[1]]
    return next((predicate for predicate in _IMPLIED.get(inquiry.wants, ()) if predicate in present), None), words


def _of_kind(noun: Word | None, known: Sequence[Occasion]) -> str | None:
    """For "which room", the predicate whose values are rooms."""
    points = (point for one in known for point in one.points)
    return next((point.predicate for point in points if noun and noun.root in roots(point.value)), None)


def _fits(occasion: Occasion, predicate: str | None, words: Sequence[Word]) -> bool:
    if occasion.is_cancelled and predicate != CANCELLED:
        return not words
    said = roots(" ".join(point.value for point in occasion.points))
    return not senses.unmatched(words, said) and (predicate is None or bool(occasion.having(predicate)))


def _picked(inquiry: Inquiry, chosen: Sequence[Occasion]) -> Sequence[Occasion]:
    day = str(inquiry.day)
    held = [one for one in chosen if not one.is_cancelled] or chosen
    past, coming = [one for one in held if one.day <= day], [one for one in held if one.day > day]
    today = [one for one in past if one.day == day]
    if Cue.NEXT in inquiry.cues:
        return [*today, *coming[:1]]
    if Cue.LAST in inquiry.cues:
        return [one for one in past if one.day < day][-1:] + today
    if inquiry.period:
        return chosen
    return past[-1:] if Cue.PAST in inquiry.cues else (today + coming)[:1] or past[-1:]


def _usual(inquiry: Inquiry, patterns: list[Point], known: Sequence[Occasion], predicate: str | None) -> list[Line]:
    if inquiry.wants in _ABOUT_DAYS and predicate in (None, TIME):
        days = _usual_value(inquiry, patterns, known, DAY)
        return days and days + (_usual_value(inquiry, patterns, known, TIME) if inquiry.wants is Wants.WHEN else [])
    return _usual_value(inquiry, patterns, known, predicate) if predicate else []


def _usual_value(inquiry: Inquiry, patterns: list[Point], known: Sequence[Occasion], predicate: str) -> list[Line]:
    """A count lags behind a lasting change, which is then told instead; or as well, if the count was asked for."""
    usual = _stated(inquiry, patterns, predicate)
    change = lasting_change(known, predicate, str(inquiry.day)) if predicate in TRACKED else None
    if change and all(point.value != change.value for point in patterns if point.predicate == predicate):
        return (usual if Cue.USUAL in inquiry.cues else []) + [change.told()]
    return usual


def _stated(inquiry: Inquiry, patterns: Sequence[Point], predicate: str | None) -> list[Line]:
    """Where weekdays differ, a count over all of them would mislead."""
    fitting = [point for point in patterns if point.predicate == predicate]
    fitting = [point for point in fitting if point.weekday] or fitting
    return [phrasing.stated(replace(point, weekday=point.weekday or inquiry.weekday)) for point in fitting]
