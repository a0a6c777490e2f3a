"""Ask: quote the sentences that answer a question, or say that none do. No language model is used."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from textwrap import dedent
from typing import TYPE_CHECKING

from garner.recall.coverage import Coverage
from garner.recall.quotes import Quoter
from garner.recall.results import NO_FILTERS, Answer, Filters, Hit, Status
from garner.recall.retrieval import Retrieval
from garner.rules.constitution import Actor

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.recall.signals import Candidate

_PASSAGES_READ = 12
_MOST_RELATED = 3
_RELATED_SHARE = 0.4
_RELATED_MEANING = 0.33

_RELATED = "No vetted note clearly answers this. These passages are the nearest."
_NONE = "That is not in your vetted notes."


def ask(
    spaces: Sequence[Space],
    actor: Actor,
    question: str,
    *,
    keyword: bool = False,
    filters: Filters = NO_FILTERS,
    today: date,
) -> Answer:
    retrieval = Retrieval(spaces, actor.citable_tiers, question, filters, today)
    if not keyword:
        retrieval.add_meaning()
    found = retrieval.best(_PASSAGES_READ)
    status, answer, citations = _conclude(retrieval, found)
    waiting = retrieval.matches_in(actor.waiting_tiers)
    return Answer(status, answer, citations, retrieval.mode, retrieval.notice, waiting)


def _conclude(retrieval: Retrieval, found: list[tuple[Candidate, Hit]]) -> tuple[Status, str, list[Hit]]:
    if quoted := Quoter(retrieval.question, retrieval.corpus).answering(found):
        return "answered", "\n".join(dedent(hit.text) for hit in quoted), quoted
    coverage = Coverage(retrieval.question, retrieval.corpus)
    if related := [hit for candidate, hit in found if _is_related(candidate, hit, coverage)]:
        return "related", _RELATED, related[:_MOST_RELATED]
    return "none", _NONE, []


def _is_related(candidate: Candidate, hit: Hit, coverage: Coverage) -> bool:
    shared = coverage.share(coverage.found_in(f"{hit.title}\n{hit.heading}\n{hit.text}"))
    return shared >= _RELATED_SHARE or candidate.signals.meaning >= _RELATED_MEANING
