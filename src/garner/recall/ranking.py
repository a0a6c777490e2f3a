"""Ranking passages by their own words and meaning, their neighbours' and their whole note's."""

from operator import mul
from typing import TYPE_CHECKING

from msgspec.structs import astuple

from garner.index.word_reader import Phrase, idf
from garner.recall.corpus import Corpus, Source
from garner.recall.question import Question
from garner.recall.signals import Candidate, Finder, Signals

if TYPE_CHECKING:
    from garner.recall.meaning import Meaning

_WORD_WEIGHTS = Signals(words=0.1, words_around=0.6, words_in_note=0.5, title=0.1)
_OTHER_WEIGHTS = Signals(
    meaning=0.7, meaning_around=0.2, meaning_in_note=0.9, brevity=0.45, period=0.5, stated_period=0.3, first_person=0.12
)
_WELL_WORDED = 0.65  # the `words_around` of a passage that has most of the question
_MOST_TRUST = 1.4

_REPEAT = 0.95  # each further passage of a note counts this much less
_VARIED_NOTES = 5  # until so many notes are shown, every second hit is from a new one


def rank(corpus: Corpus, question: Question, meaning: Meaning | None, limit: int) -> list[Candidate]:
    """The best passages first: at least `limit` of them, if so many match."""
    shares = _shares(question, corpus)
    candidates: list[Candidate] = []
    for source in corpus.sources:
        candidates += Finder(source, question, shares, meaning.of[source] if meaning else None).candidates(limit)
    trust = _trust_in_words(candidates) if meaning else 1
    weights = [trust * a + b for a, b in zip(astuple(_WORD_WEIGHTS), astuple(_OTHER_WEIGHTS), strict=True)]
    for candidate in candidates:
        candidate.score = sum(map(mul, weights, astuple(candidate.signals), strict=False))
    return _varied(_discount_repeats(candidates))


def _shares(question: Question, corpus: Corpus) -> dict[Phrase, float]:
    """Each phrase that is in the corpus, with its share of the question's weight."""
    weights: dict[Phrase, float] = {}
    total = 0.0
    for term in question.terms:
        counts = {phrase: corpus.count(phrase) for phrase in (term.phrase, *term.forms)}
        weight = term.weight * idf(sum(counts.values()), corpus.size)
        weights |= {phrase: weight for phrase, count in counts.items() if count}
        total += weight * bool(term.need)
    return {phrase: weight / (total or 1) for phrase, weight in weights.items()}


def _trust_in_words(candidates: list[Candidate]) -> float:
    """If no passage has much of the question, it is put in other words and those that match are chance."""
    best = max((candidate.signals.words_around for candidate in candidates), default=0)
    return min((best / _WELL_WORDED) ** 2, _MOST_TRUST)


def _discount_repeats(candidates: list[Candidate]) -> list[Candidate]:
    notes: dict[tuple[Source, str], list[Candidate]] = {}
    for candidate in candidates:
        notes.setdefault(_note(candidate), []).append(candidate)
    for passages in notes.values():
        if len(passages) > 1:
            for earlier, candidate in enumerate(sorted(passages, key=_order)):
                candidate.score *= _REPEAT**earlier
    return sorted(candidates, key=_order)


def _varied(ranked: list[Candidate]) -> list[Candidate]:
    """Moves other notes up, so that one doesn't fill the first hits."""
    shown: set[tuple[Source, str]] = set()
    for place in range(min(len(ranked), 2 * _VARIED_NOTES)):
        if place >= 2 * len(shown):
            new = next((at for at in range(place, len(ranked)) if _note(ranked[at]) not in shown), place)
            ranked.insert(place, ranked.pop(new))
        shown.add(_note(ranked[place]))
    return ranked


def _note(candidate: Candidate) -> tuple[Source, str]:
    return candidate.source, candidate.note.path


def _order(candidate: Candidate) -> tuple[float, str, int]:
    return -round(candidate.score, 5), candidate.note.path, candidate.passage
