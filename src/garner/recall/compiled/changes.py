"""Answers from a page's history: what changed within a period, and when something happened."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from garner.knowledge.fact import shifted
from garner.knowledge.findings import CANCELLED, EVENT, PLACE, TIME
from garner.knowledge.patterns import DAY
from garner.recall.compiled import departures, occasions, phrasing, senses
from garner.recall.compiled.inquiry import Cue, Inquiry, Wants, Word
from garner.recall.compiled.naming import Named
from garner.recall.compiled.points import Line, Tense
from garner.recall.compiled.topic import Topic
from garner.recall.compiled.words import roots

_LATEST = 3  # entries, when no period is named
_LATELY_DAYS = 30
_MOST_MENTIONS = 6
_MOVED = roots("moved rescheduled")


class _Entry(Struct, frozen=True):
    day: str
    line: Line
    predicate: str = EVENT


def answer(inquiry: Inquiry, named: Named) -> list[Line]:
    topic, rest = named.topic, named.rest(inquiry)

    def asked(entries: Iterator[_Entry]) -> list[_Entry]:
        return [one for one in entries if one.day <= str(inquiry.day) and _is_asked(inquiry, one, rest)]

    entries = asked(_claims(topic)) + asked(_routine(topic))
    if inquiry.wants is not Wants.ANYTHING:  # "When did it change?" needs what is known to be a change
        return [one.line for one in sorted(entries, key=_day)]
    entries += asked(_events(topic))
    quoted = {(hit.space, hit.path, hit.lines[0]) for one in entries for hit in one.line.evidence}
    mentions = [one for one in asked(_mentions(topic)) if _place(one) not in quoted]
    entries = sorted(entries + sorted(mentions, key=_day)[-_MOST_MENTIONS:], key=_day)
    if not inquiry.period:
        lately = [one for one in entries if one.day >= shifted(str(inquiry.day), -_LATELY_DAYS)]
        entries = max(lately, entries[-_LATEST:], key=len)
    return [one.line for one in entries] + _to_come(inquiry, topic, rest)


def _to_come(inquiry: Inquiry, topic: Topic, rest: Sequence[Word]) -> list[Line]:
    """What is already settled for the rest of the period. `--as-of` looks no further than its day."""
    ahead = [one for one in (*_claims(topic), *_routine(topic)) if one.day > str(inquiry.day) and inquiry.period]
    known = [one for one in ahead if not topic.reach.is_later(one.day) and _is_asked(inquiry, one, rest)]
    return [phrasing.labelled("To come", one.line) for one in sorted(known, key=_day)]


def moves(inquiry: Inquiry, named: Named) -> list[Line]:
    """For "Has it moved?": a routine's changes of day, time or place."""
    rest = named.rest(inquiry)
    if not rest or senses.unmatched(rest, _MOVED) or inquiry.wants is Wants.WHO:
        return []
    entries = [one for one in _routine(named.topic) if one.predicate in (DAY, TIME, PLACE)]
    return [one.line for one in sorted(entries, key=_day) if inquiry.is_within(one.day)]


def dating(inquiry: Inquiry, named: Named) -> list[Line]:
    """The timeline lines that hold all of a question about when."""
    topic, rest = named.topic, named.rest(inquiry)
    if inquiry.wants is not Wants.WHEN or not senses.unmatched(rest) or Cue.NEXT in inquiry.cues:
        return []
    past = (one for one in _events(topic) if one.day <= str(inquiry.day))
    entries = sorted((one for one in past if _is_asked(inquiry, one, rest)), key=_day)
    return [one.line for one in (entries[-1:] if Cue.LAST in inquiry.cues else entries)]


def _is_asked(inquiry: Inquiry, entry: _Entry, rest: Sequence[Word]) -> bool:
    asked = senses.asking_for(inquiry, entry.predicate, rest)
    left = [word for word in rest if not asked or word not in asked[1]]
    return inquiry.is_within(entry.day) and not senses.unmatched(left, roots(entry.line.text))


def _claims(topic: Topic) -> Iterator[_Entry]:
    for point in (*topic.claims, *topic.incoming):
        if point.since:
            yield _Entry(point.since, phrasing.stated(point), point.predicate)
        if point.until and point.tense is Tense.ENDED:
            yield _Entry(point.until, phrasing.stated(point), point.predicate)


def _routine(topic: Topic) -> Iterator[_Entry]:
    known = occasions.gathered(topic.occasions)
    yield from (_Entry(one.day, one.told(), CANCELLED) for one in known if one.is_cancelled)
    for predicate in departures.TRACKED:
        for one in departures.departures(known, predicate):
            yield _Entry(one.occasion.day, one.told(), predicate)


def _events(topic: Topic) -> Iterator[_Entry]:
    for point in topic.occasions:
        if point.predicate == EVENT and point.since and not occasions.is_all_day(point):
            yield _Entry(point.since, phrasing.line(f"{point.since}: {point.value}", [point]))


def _mentions(topic: Topic) -> Iterator[_Entry]:
    for sentence in topic.sentences:
        if sentence.day and sentence.page != topic.name:
            yield _Entry(sentence.day, phrasing.quoted(sentence, topic.name))


def _place(entry: _Entry) -> tuple[str, str, int]:
    hit = entry.line.evidence[0]
    return hit.space, hit.path, hit.lines[0]


def _day(entry: _Entry) -> str:
    return entry.day
