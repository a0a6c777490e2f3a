"""Finding candidate passages in one source, and measuring what speaks for each."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from garner.index import analysis
from garner.index.documents import PASSAGE_BITS
from garner.index.word_reader import Phrase
from garner.recall.corpus import STATED_DATES, Outline, Source
from garner.recall.question import Question

if TYPE_CHECKING:
    from garner.index.vector_table import Similarities

_FEWEST_NOMINEES = 40
_MOST_ROUNDS = 4
_UNRELATED = 0.15  # a passage with none of the words must be nearer in meaning than this
_NEIGHBOURS = ((-1, 0.7), (1, 0.7), (-2, 0.4), (2, 0.4))  # what a word counts for, so many passages away
_SHORT_NOTE, _LONG_NOTE = 8, 300  # in passages
_FIRST_PERSON = (("i",), ("my",))
_K1, _B = 0.8, 0.4  # BM25's constants for whole notes, whose length is counted in passages

_Match = tuple[float, dict[int, float], int]  # a phrase's weight, its strength by passage, and its passages in one note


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
    stated_period: float = 0  # the same again, if the note itself gives its date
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
        mentions = _by_document(zip(self._weights.values(), strengths, strict=True))
        personal = self._source.words.strengths(_FIRST_PERSON, outlines) if self._question.is_personal else []
        usual_length = sum(outline.passages for outline in outlines.values()) / len(outlines)
        for document, outline in outlines.items():
            similarities = self._near.of_document(document) if self._near else []
            note = self._note_signals(outline, similarities)
            its_matches = mentions.get(document, [])
            note.words_in_note = _words_in_note(outline.passages / usual_length, its_matches)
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
            signals.stated_period = signals.period * (outline.date_from in STATED_DATES)
        return signals


@lru_cache(maxsize=4096)
def _title_terms(title: str, language: str) -> list[Phrase]:
    return [(term,) for term in analysis.terms(title, language)]


def _by_document(phrases: Iterable[tuple[float, dict[int, float]]]) -> dict[int, list[_Match]]:
    split: defaultdict[int, list[_Match]] = defaultdict(list)
    for weight, found in phrases:
        for document, mentions in Counter([passage >> PASSAGE_BITS for passage in found]).items():
            split[document].append((weight, found, mentions))
    return split


def _words_in_note(relative_length: float, matches: list[_Match]) -> float:
    damping = _K1 * (1 - _B + _B * relative_length)
    total = 0.0
    for weight, _, mentions in matches:
        total += weight * mentions * (_K1 + 1) / (mentions + damping)
    return total


def _passage_signals(passage: int, matches: list[_Match], similarities: list[float], note: Signals) -> Signals:
    words = words_around = 0.0
    for weight, found, mentions in matches:
        best = found.get(passage, 0.0)
        words += weight * best
        for step, share in _NEIGHBOURS if mentions > (passage in found) else ():
            if passage + step in found and (strength := share * found[passage + step]) > best:
                best = strength
        words_around += weight * best
    signals = replace(note, words=words, words_around=words_around)
    position = passage % (1 << PASSAGE_BITS)
    if position < len(similarities):
        around = similarities[max(position - 1, 0) : position + 2]
        signals.meaning, signals.meaning_around = similarities[position], sum(around) / len(around)
    return signals
