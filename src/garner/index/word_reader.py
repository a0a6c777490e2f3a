"""Looking up words in one tier's index. It only nominates: a passage named here may be gone."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import cast

from tantivy import Index, Occur, Query, Schema, SchemaBuilder

from garner.errors import IndexDamagedError
from garner.index.documents import PASSAGE_BITS

Phrase = tuple[str, ...]  # index terms that must be adjacent; usually just one

ANALYZER = "garner"

_MOST_MATCHES = 2000  # of one phrase, in the notes that are being ranked
_FEW_MATCHES = 50  # to fetch and sift, which is quicker than looking up each of those notes
_REMEMBERED_TERMS = 64
_FEW_DOCUMENTS = 100  # to name one by one: a set query builds an automaton for each segment, which takes longer


@cache
def schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("text", tokenizer_name=ANALYZER)
    builder.add_integer_field("passage", fast=True)
    builder.add_integer_field("document", indexed=True)
    builder.add_boolean_field("entry", indexed=True)  # always true, to count deleted entries as well
    return builder.build()


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # tantivy raises ValueError, or panics; a panic's class can't be imported.
        if isinstance(error, ValueError | FileNotFoundError) or type(error).__name__ == "PanicException":
            raise IndexDamagedError(f"The word index can't be used: {error}") from error
        raise


def idf(matching: int, total: int) -> float:
    """BM25's weight for a term, as tantivy computes it."""
    return math.log(1 + (max(total - matching, 0) + 0.5) / (matching + 0.5))


class WordReader:
    """A snapshot of the index. Scores leave out its own IDF, so that callers can pool several indexes."""

    def __init__(self, index: Index) -> None:
        index.config_reader("manual")  # or a thread would poll the folder
        self._searcher = index.searcher()
        # Each look-up goes through every segment, and a search asks about a term several times.
        self._frequency = lru_cache(_REMEMBERED_TERMS)(partial(self._searcher.doc_freq, "text"))
        self.size = self._searcher.num_docs
        self.dead = self._searcher.doc_freq("entry", True) - self.size

    def count(self, phrase: Phrase) -> int:
        """How many live passages hold the phrase."""
        with reporting_damage():
            if len(phrase) == 1 and not self.dead:
                return self._frequency(phrase[0])
            if not all(map(self._frequency, phrase)):
                return 0
            return int(self._searcher.search(_query(phrase), 1).count)  # type: ignore[attr-defined]

    def terms_starting(self, prefix: str) -> set[str]:
        with reporting_damage():
            return {term for term, _ in self._searcher.terms_with_prefix("text", prefix)}

    def best(
        self, weights: Mapping[Phrase, float], limit: int, within: Iterable[int] | None, without: Iterable[int]
    ) -> list[int]:
        """The passages with the highest weighted sum of strengths, in and not in the given documents."""
        with reporting_damage():
            query = _any_of([self._weighted(*entry) for entry in weights.items()], within)
            if excluded := list(without):
                query = _both(query, _in_documents(excluded), Occur.MustNot)
            return list(self._scores(query, limit))

    def strengths(self, phrases: Iterable[Phrase], documents: Collection[int]) -> list[dict[int, float]]:
        """For each phrase, BM25's term-frequency factor by passage: 1 for one mention at average length."""
        with reporting_damage():
            scope = _in_documents(documents)
            return [self._strengths(phrase, documents, scope) for phrase in phrases]

    def _strengths(self, phrase: Phrase, documents: Collection[int], scope: Query) -> dict[int, float]:
        query = self._weighted(phrase, 1)
        if min(map(self._frequency, phrase)) > _FEW_MATCHES:
            return self._scores(_both(query, scope), _MOST_MATCHES)
        everywhere = self._scores(query, _FEW_MATCHES)
        return {passage: score for passage, score in everywhere.items() if passage >> PASSAGE_BITS in documents}

    def documents_holding(self, shares: Mapping[Phrase, float], least: float, within: Iterable[int] | None) -> set[int]:
        """The documents with a passage whose phrases' shares add up to at least so much."""
        with reporting_damage():
            clauses = [Query.const_score_query(_query(phrase), share) for phrase, share in shares.items()]
            scores = self._scores(_any_of(clauses, within), _MOST_MATCHES)
            return {passage >> PASSAGE_BITS for passage, score in scores.items() if score >= least}

    def _weighted(self, phrase: Phrase, weight: float) -> Query:
        own = sum(idf(self._frequency(term), self.size + self.dead) for term in phrase)
        return Query.boost_query(_query(phrase), weight / own)

    def _scores(self, query: Query, limit: int) -> dict[int, float]:
        if not (hits := self._searcher.search(query, limit, count=False).hits):
            return {}
        scores, addresses = zip(*hits, strict=True)
        passages = cast("list[int]", self._searcher.fast_field_values("passage", list(addresses)))
        return dict(zip(passages, scores, strict=True))


def _query(phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return Query.term_query(schema(), "text", phrase[0], index_option="freq")
    return Query.phrase_query(schema(), "text", list(phrase))


def _any_of(clauses: list[Query], within: Iterable[int] | None) -> Query:
    query = Query.boolean_query([(Occur.Should, clause) for clause in clauses])
    return query if within is None else _both(query, _in_documents(within))


def _both(query: Query, other: Query, occur: Occur = Occur.Must) -> Query:
    return Query.boolean_query([(Occur.Must, query), (occur, other)])


def _in_documents(documents: Iterable[int]) -> Query:
    numbers = list(documents)
    if not 0 < len(numbers) <= _FEW_DOCUMENTS:
        return Query.const_score_query(Query.term_set_query(schema(), "document", numbers), 0)
    holding = partial(Query.term_query, schema(), "document")
    each = [holding(number, "basic") for number in numbers]
    return Query.const_score_query(_any_of(each, None), 0)
