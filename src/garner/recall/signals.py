"""Finding candidate passages in one source, and measuring what speaks for each."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from garner.index import analysis
from garner.index.documents import PASSAGE_BITS
from garner.index.word_reader import Phrase
from garner.recall.corpus import Outline, Source
from garner.recall.question import Question

if TYPE_CHECKING:
    from garner.index.vector_table import Similarities

_FEWEST_NOMINEES = 40
_MOST_ROUNDS = 4
_UNRELATED = 0.15  # a passage with none of the words must be nearer in meaning than this
_NEXT, _NEXT_BUT_ONE = 0.7, 0.4  # what a word counts for in a neighbour
_SHORT_NOTE, _LONG_NOTE = 8, 300  # in passages
_FIRST_PERSON = (("i",), ("my",))
_K1, _B = 0.8, 0.4  # BM25's constants for whole notes, whose length is counted in passages


class Signals(Struct, gc=False):
    words: float = 0
    words_around: float = 0
    words_in_note: float = 0
    title: float = 0
    meaning: float = 0
    meaning_around: float = 0
    meaning_in_note: float = 0
    brevity: float = 0  # a long note has more chances to be near by accident
    period: float = 0
    first_person: float = 0  # a question about "me" is answered by what "I" said


class Candidate(Struct, gc=False):
    source: Source
    passage: int
    note: Outline
    signals: Signals
    score: float = 0


class Finder:
    def __init__(
        self, source: Source, question: Question, weights: dict[Phrase, float], near: Similarities | None
    ) -> None:
        self._source = source
        self._question = question
        self._weights = weights
        self._near = near

    def candidates(self, limit: int) -> Iterator[Candidate]:
        nominees = self._nominees(limit)
        outlines = self._source.outlines(nominees)
        if not outlines:
            return
        strengths = self._source.words.strengths(self._weights, outlines)
        matches = list(zip(self._weights.values(), strengths, strict=True))
        personal = self._source.words.strengths(_FIRST_PERSON, outlines) if self._question.is_personal else []
        mentions = [(weight, Counter([p >> PASSAGE_BITS for p in found])) for weight, found in matches]
        usual_length = sum(outline.passages for outline in outlines.values()) / len(outlines)
        for document, outline in outlines.items():
            similarities = self._near.of_document(document) if self._near else []
            note = self._note_signals(outline, similarities)
            note.words_in_note = _words_in_note(document, outline.passages / usual_length, mentions)
            its_matches = [match for match, (_, counts) in zip(matches, mentions, strict=True) if document in counts]
            for passage in nominees[document]:
                signals = _passage_signals(passage, its_matches, similarities, note)
                if personal:
                    signals.first_person = any(passage in found for found in personal)
                if signals.words or signals.meaning > _UNRELATED or signals.period == 1:
                    yield Candidate(self._source, passage, outline, signals)

    def _nominees(self, limit: int) -> dict[int, set[int]]:
        """Passages by document. The question's period gets nominees of its own."""
        scopes = [self._source.allowed]
        if period := self._question.period:
            scopes.append(self._source.dated(*period.reach))
        count = max(_FEWEST_NOMINEES, 2 * limit)
        nominees: dict[int, set[int]] = {}
        for scope in scopes:
            by_meaning = self._near.best(count, limit, scope) if self._near else []
            for passage in (*self._by_words(count, limit, scope), *by_meaning):
                nominees.setdefault(passage >> PASSAGE_BITS, set()).add(passage)
        return nominees

    def _by_words(self, count: int, notes: int, scope: set[int] | None) -> Iterator[int]:
        """Asks again while a few long notes take every place."""
        seen: set[int] = set()
        for _ in range(_MOST_ROUNDS if self._weights else 0):
            best = self._source.words.best(self._weights, count, scope, seen)
            yield from best
            seen.update(passage >> PASSAGE_BITS for passage in best)
            if len(best) < count or len(seen) >= notes:
                return

    def _note_signals(self, outline: Outline, similarities: list[float]) -> Signals:
        signals = Signals()
        title = _title_terms(outline.title, self._question.language)
        if named := [self._weights[term] for term in title if term in self._weights]:
            signals.title = sum(named) * len(named) / len(title)
        if similarities:
            nearest = sorted(similarities, reverse=True)[:3]
            signals.meaning_in_note = (nearest[0] + sum(nearest) / len(nearest)) / 2
            signals.brevity = max(0, 1 - math.log(outline.passages + _SHORT_NOTE) / math.log(_LONG_NOTE))
        if period := self._question.period:
            signals.period = period.nearness(date.fromisoformat(outline.date))
        return signals


@lru_cache(maxsize=4096)
def _title_terms(title: str, language: str) -> list[Phrase]:
    return [(term,) for term in analysis.terms(title, language)]


def _words_in_note(document: int, relative_length: float, mentions: list[tuple[float, Counter[int]]]) -> float:
    damping = _K1 * (1 - _B + _B * relative_length)
    total = 0.0
    for weight, counts in mentions:
        if count := counts.get(document):
            total += weight * count * (_K1 + 1) / (count + damping)
    return total


def _passage_signals(
    passage: int, matches: list[tuple[float, dict[int, float]]], similarities: list[float], note: Signals
) -> Signals:
    signals = replace(note)
    for weight, found in matches:
        get = found.get
        own = get(passage, 0)
        signals.words += weight * own
        signals.words_around += weight * max(
            own,
            _NEXT * get(passage - 1, 0),
            _NEXT * get(passage + 1, 0),
            _NEXT_BUT_ONE * get(passage - 2, 0),
            _NEXT_BUT_ONE * get(passage + 2, 0),
        )
    position = passage % (1 << PASSAGE_BITS)
    if position < len(similarities):
        around = similarities[max(position - 1, 0) : position + 2]
        signals.meaning, signals.meaning_around = similarities[position], sum(around) / len(around)
    return signals
