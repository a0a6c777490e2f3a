"""Whom and when a fact is about, where its place in the note tells more than its own words."""

import re

from msgspec.structs import replace

from garner.knowledge.conventions.source import Source
from garner.knowledge.conventions.values import link_name
from garner.knowledge.findings import (
    ATTENDEE,
    CANCELLED,
    EVENT,
    HANDLED_BY,
    HOUSEHOLD,
    MEMBER_OF,
    PERSON,
    PLACE,
    TEAM,
    Freshness,
    Stated,
)
from garner.knowledge.predicates import EMPLOYER, MEMBER, canonical, words_of
from garner.markdown.dates import read_date
from garner.markdown.model import Link

_OCCASIONS = (HANDLED_BY, ATTENDEE, CANCELLED, EVENT)
_WORKPLACES = ("company", "org", "organisation", "organization")  # on a person; on a product it is the maker
# What a diary records of a day, and nobody handles.
_READINGS = (PLACE, ATTENDEE, "mood", "weather", "energy", "sleep", "reading", "watched", "project", "topic", "related")
_NO_NAME = re.compile(r"(?i)yes|no|none|nobody|true|false|done|ok|okay|good|bad|great|fine|skipped|cancell?ed")
_NAME_WORDS = 3


def placed(fact: Stated, source: Source, kind: str) -> Stated:
    key = canonical(fact.predicate)
    if source.is_day and not (fact.since or fact.until) and fact.freshness is not Freshness.POINTER:
        return _of_the_day(fact, key, source)
    if not fact.since:
        fact = _dated(fact, key, source)
    if key == MEMBER and kind in (HOUSEHOLD, TEAM) and (fact.link or fact.value[0].isalpha()):
        member = link_name(fact.link) if fact.link else fact.value
        return replace(fact, subject=member, predicate=MEMBER_OF, value=source.title, link=Link(source.path, fact.line))
    return replace(fact, predicate=EMPLOYER) if kind == PERSON and key in _WORKPLACES else fact


def _of_the_day(fact: Stated, key: str, source: Source) -> Stated:
    is_handled = key not in _READINGS and (fact.link or _is_name(fact.value))
    return replace(
        fact,
        subject=words_of(fact.predicate),
        predicate=HANDLED_BY if is_handled else EVENT,
        since=source.named_date,
        occasion=True,
        freshness=Freshness.DATED,
    )


def _dated(fact: Stated, key: str, source: Source) -> Stated:
    day = source.date_at(fact.line)
    if not day and key == ATTENDEE:  # of a meeting, whose date is when it was held
        day = next(filter(None, map(read_date, source.values("date"))), None)
    if not day or fact.freshness is Freshness.POINTER:
        return fact
    return replace(fact, since=day, occasion=key in _OCCASIONS and not fact.until, freshness=Freshness.DATED)


def _is_name(value: str) -> bool:
    words = value.split()
    is_capitalised = all(word[0].isupper() and not any(map(str.isdigit, word)) for word in words)
    return len(words) <= _NAME_WORDS and is_capitalised and not _NO_NAME.fullmatch(value)
