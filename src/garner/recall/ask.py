"""Ask: answer from compiled pages, else quote passages, else say that nothing answers. No language model is used."""

import re
from collections.abc import Sequence
from datetime import date
from textwrap import dedent
from typing import TYPE_CHECKING

from msgspec.structs import replace

from garner.recall.compiled import nearest
from garner.recall.compiled.compose import compose
from garner.recall.compiled.inquiry import Inquiry, parse
from garner.recall.compiled.outdated import is_outdated
from garner.recall.compiled.shelf import Shelf
from garner.recall.coverage import Coverage
from garner.recall.given import given_answer
from garner.recall.quotes import Quoter
from garner.recall.results import NO_FILTERS, Answer, Filters, Hit, Status
from garner.recall.retrieval import Retrieval
from garner.rules.constitution import ASSERTED, Actor

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.recall.signals import Candidate

_PASSAGES_READ = 12
_PAST_ASSERTIONS = 100  # how far to look when assertions crowd the first passages
_MOST_RELATED = 3
_RELATED_SHARE = 0.4
_RELATED_MEANING = 0.33

# These only name or class their note, yet their key looks like something that the question didn't say.
_LABEL = re.compile(r"(title|kind|type)::? .*", re.IGNORECASE)

_RELATED = "No vetted note clearly answers this. These passages are the nearest."
_OUTDATED = "What these passages say doesn't hold on that day: it was replaced or rejected, has ended, or is to come."
_UNCOVERED = "Nothing vetted answers this. These are the nearest claims about what it names."
_NONE = "That is not in your vetted notes."


def ask(
    spaces: Sequence[Space],
    actor: Actor,
    question: str,
    *,
    keyword: bool = False,
    filters: Filters = NO_FILTERS,
    today: date,
    as_of: date | None = None,
    passages_only: bool = False,
) -> Answer:
    retrieval = Retrieval(spaces, actor.citable_in, question, filters, today)
    waiting = retrieval.matches_in(actor.waiting_in)
    inquiry = parse(question, today)
    shelf = None if passages_only else Shelf(spaces, actor, retrieval.corpus, today, as_of)
    if shelf and (composed := compose(shelf, inquiry)):
        return Answer(
            "answered", composed.text, composed.citations, "compiled", retrieval.notice, waiting, composed.pages
        )
    if not as_of and filters == NO_FILTERS and (given := given_answer(spaces, actor, question)):
        return Answer("answered", given.text, [given], "keyword", None, waiting)
    if as_of:
        retrieval = Retrieval(spaces, actor.citable_in, question, _up_to(filters, as_of), today)
    if not keyword:
        retrieval.add_meaning()
    status, answer, citations = _conclude(retrieval, shelf, inquiry)
    return Answer(status, answer, citations, retrieval.mode, retrieval.notice, waiting)


def _up_to(filters: Filters, day: date) -> Filters:
    return replace(filters, until=min(str(filters.until or day), str(day)))


def _conclude(retrieval: Retrieval, shelf: Shelf | None, inquiry: Inquiry) -> tuple[Status, str, list[Hit]]:
    found = _passages(retrieval)
    quotes = Quoter(retrieval.question, retrieval.corpus).answering(found)
    quoted = [hit for hit in quotes if not (_is_label(hit, inquiry) or (shelf and shelf.is_structured(hit)))]
    if current := [hit for hit in quoted if not (shelf and is_outdated(shelf, inquiry, hit))]:
        return "answered", "\n".join(dedent(hit.text) for hit in current), current
    if quoted:
        return "related", _OUTDATED, quoted
    coverage = Coverage(retrieval.question, retrieval.corpus)
    if related := [hit for candidate, hit in found if _is_related(candidate, hit, coverage)]:
        return "related", _RELATED, related[:_MOST_RELATED]
    if claims := shelf and nearest.evidence(shelf, inquiry):
        return "related", _UNCOVERED, claims[:_MOST_RELATED]
    return "none", _NONE, []


def _is_label(quote: Hit, inquiry: Inquiry) -> bool:
    label = _LABEL.fullmatch(quote.text)
    return bool(label and label[1].lower() not in inquiry.text.lower())


def _passages(retrieval: Retrieval) -> list[tuple[Candidate, Hit]]:
    """An assertion's text stays as it was said, so only its claim can tell whether it still holds."""
    for limit in (_PASSAGES_READ, _PAST_ASSERTIONS):
        found = retrieval.best(limit)
        kept = [(candidate, hit) for candidate, hit in found if hit.way != ASSERTED]
        if len(kept) == len(found):
            break
    return kept[:_PASSAGES_READ]


def _is_related(candidate: Candidate, hit: Hit, coverage: Coverage) -> bool:
    shared = coverage.share(coverage.found_in(f"{hit.title}\n{hit.heading}\n{hit.text}"))
    return shared >= _RELATED_SHARE or candidate.signals.meaning >= _RELATED_MEANING
