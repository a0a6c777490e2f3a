"""The claims to offer when a question names a page and none of them covers it."""

from garner.recall.compiled import senses
from garner.recall.compiled.inquiry import Inquiry
from garner.recall.compiled.points import Point, Tense
from garner.recall.compiled.shelf import Shelf
from garner.recall.compiled.words import roots
from garner.rules.receipt import Hit


def evidence(shelf: Shelf, inquiry: Inquiry) -> list[Hit]:
    """For what holds of the named pages, with the most of the question's words first."""
    # "We" and "my" are in too many questions to show that one is about the household.
    named = [one for group in shelf.named_in(inquiry) for one in group if one.words[0] in inquiry.words]
    points = [
        point
        for one in named
        for point in (*one.topic.claims, *one.topic.patterns(), *one.topic.incoming)
        if point.tense in (Tense.HOLDS, Tense.USUAL)
    ]
    hits = (point.evidence[0] for point in sorted(points, key=lambda point: _words_left(inquiry, point)))
    return list({(hit.space, hit.path, hit.lines): hit for hit in hits}.values())


def _words_left(inquiry: Inquiry, point: Point) -> int:
    said = " ".join([point.subject, *senses.spellings(point.predicate), point.value])
    return len(senses.unmatched(inquiry.words, roots(said)))
