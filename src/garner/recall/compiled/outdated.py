"""Telling a quoted passage that the claims have overtaken."""

import re
from collections.abc import Iterator

from garner.index.prose import plain
from garner.knowledge.claims import Valued
from garner.knowledge.findings import HANDLED_BY, PLACE, TIME
from garner.recall.compiled import departures, occasions, senses
from garner.recall.compiled.inquiry import Cue, Inquiry
from garner.recall.compiled.shelf import Shelf
from garner.recall.compiled.topic import Topic
from garner.recall.compiled.words import roots
from garner.rules.receipt import Hit

_CLOCK = re.compile(r"(\d\d?):(\d\d)")


def is_outdated(shelf: Shelf, inquiry: Inquiry, quote: Hit) -> bool:
    """Whether it gives a value that was replaced, has expired, was rejected or is not yet true."""
    topics = {named.topic for group in shelf.named_in(inquiry) for named in group}
    topics.update(shelf.about_note(quote.space, quote.path))
    return any(_gives_old_value(inquiry, topic, quote) or _gives_old_routine(inquiry, topic, quote) for topic in topics)


def _gives_old_value(inquiry: Inquiry, topic: Topic, quote: Hit) -> bool:
    said = roots(plain(quote.text))
    current = [claim.support[0] for claim in topic.dossier.claims if not claim.detail]
    for valued in _not_holding(inquiry, topic):
        is_updated = any(now.predicate == valued.predicate and roots(now.value) <= said for now in current)
        is_source = valued.fact.source == quote.path and quote.lines[0] <= valued.fact.stated.line <= quote.lines[1]
        if roots(valued.value) <= said and not is_updated and (is_source or _is_at_issue(inquiry, valued, said)):
            return True
    return False


def _is_at_issue(inquiry: Inquiry, valued: Valued, said: frozenset[str]) -> bool:
    """A city that Ada has left may still be her favourite."""
    is_said = any(roots(spelling) <= said for spelling in senses.spellings(valued.predicate))
    is_asked = senses.asking_for(inquiry, valued.predicate, inquiry.words) or roots(valued.value) <= roots(inquiry.text)
    return is_said or bool(is_asked)


def _not_holding(inquiry: Inquiry, topic: Topic) -> Iterator[Valued]:
    dossier = topic.dossier
    # A sensitive claim that waits to be published is not thereby untrue, nor is an ended one of the past.
    past = dossier.past if Cue.PAST in inquiry.cues and not inquiry.period else []
    standing = [claim.support[0] for claim in (*dossier.claims, *dossier.drafts, *past) if not claim.detail]
    holding = {(valued.predicate, valued.key) for valued in standing}
    for valued in dossier.values:
        if valued.fact.stated.occasion:
            yield from [valued] if topic.reach.is_later(valued.fact.starts) else []
        elif (valued.predicate, valued.key) not in holding:
            yield valued


def _gives_old_routine(inquiry: Inquiry, topic: Topic, quote: Hit) -> bool:
    known = occasions.gathered(topic.occasions)
    for predicate in (TIME, PLACE, HANDLED_BY):
        change = departures.lasting_change(known, predicate, str(inquiry.day))
        if change and _gives(quote, change.before.value(predicate)) and not _gives(quote, change.value):
            return True
    return False


def _gives(quote: Hit, value: str) -> bool:
    """People write 16:30 as 4:30."""
    if time := _CLOCK.fullmatch(value):
        return any(
            (int(hour) % 12, minute) == (int(time[1]) % 12, time[2]) for hour, minute in _CLOCK.findall(quote.text)
        )
    return roots(value) <= roots(plain(quote.text))
