"""Ranking passages by their own words and meaning, their neighbours' and their whole note's."""

from __future__ import annotations

from collections import Counter
from operator import mul
from typing import TYPE_CHECKING

from msgspec.structs import astuple

from garner.index.word_reader import idf
from garner.recall.corpus import Corpus
from garner.recall.question import Question
from garner.recall.signals import Candidate, Finder, Signals

if TYPE_CHECKING:
    from garner.recall.meaning import Meaning

_WEIGHTS = Signals(0.3, 0.5, 0.5, 0.1, 1, 0.3, 0.7, 0.4)
_REPEAT = 0.85  # each further passage of a note counts this much less


def rank(corpus: Corpus, question: Question, meaning: Meaning | None, limit: int) -> list[Candidate]:
    """The best passages first: at least `limit` of them, if so many match."""
    weights = {term.phrase: term.weight * idf(corpus.count(term.phrase), corpus.size) for term in question.terms}
    # As shares of the whole question, words count for little when few of them are found, and meaning decides.
    total = sum(weights[term.phrase] for term in question.terms if term.need) or 1
    shares = {phrase: weight / total for phrase, weight in weights.items() if corpus.count(phrase)}
    candidates = [
        candidate
        for source in corpus.sources
        for candidate in Finder(source, question, shares, meaning.of[source] if meaning else None).candidates(limit)
    ]
    factors = astuple(_WEIGHTS)
    for candidate in candidates:
        candidate.score = sum(map(mul, factors, astuple(candidate.signals)))
    return _spread(candidates)


def _spread(candidates: list[Candidate]) -> list[Candidate]:
    """So that one note doesn't crowd out the others."""
    seen = Counter[tuple[str, str]]()
    for candidate in sorted(candidates, key=_order):
        note = candidate.source.space.name, candidate.note.path
        candidate.score *= _REPEAT ** seen[note]
        seen[note] += 1
    return sorted(candidates, key=_order)


def _order(candidate: Candidate) -> tuple[float, str, int]:
    return -round(candidate.score, 5), candidate.note.path, candidate.passage
