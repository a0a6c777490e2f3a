"""How much of what a question asks for a text holds, with rare terms counting for more."""

from collections.abc import Collection

from garner.index import analysis
from garner.index.word_reader import Phrase, idf
from garner.recall.corpus import Corpus
from garner.recall.question import Question, Term

# Rarity is judged as if there were this many more passages. Among a handful, every word looks common.
_IMAGINED_PASSAGES = 200
_GUESS = 0.7  # the credit for a word that matches once a typo is mended
_LONG_STEM = 6  # few words that begin with the same six letters are unrelated
_MATCHES_WELL = 0.6


class Coverage:
    def __init__(self, question: Question, corpus: Corpus) -> None:
        self._language = question.language
        self.terms = [term for term in question.terms if term.need]
        is_relative = bool(question.period and question.period.is_relative)
        self._keys = {term.phrase: _keys(term) for term in self.terms if not (term.dated and is_relative)}
        size = corpus.size + _IMAGINED_PASSAGES
        needs = [term.need * idf(max(corpus.count(term.phrase), 1), size) for term in self.terms]
        self.shares = {
            term.phrase: need / sum(needs) * (_GUESS if term.guessed else 1)
            for term, need in zip(self.terms, needs, strict=True)
        }

    def found_in(self, text: str) -> set[Phrase]:
        spaced = f" {' '.join(analysis.terms(text, self._language))} "
        return {phrase for phrase, keys in self._keys.items() if any(key in spaced for key in keys)}

    def share(self, found: Collection[Phrase]) -> float:
        return sum(share for phrase, share in self.shares.items() if phrase in found)

    def has_exact_terms(self, found: Collection[Phrase]) -> bool:
        return all(term.phrase in found for term in self.terms if term.exact)


def _keys(term: Term) -> list[str]:
    """What marks the term in a text's spaced terms. Stemmers leave `allerg` and `allergi` apart."""
    keys = [f" {' '.join(phrase)} " for phrase in (term.phrase, *term.forms)]
    if len(stem := term.phrase[0]) >= _LONG_STEM and len(term.phrase) == 1 and not term.exact:
        keys += [f" {stem}", f" {stem.removesuffix('i')} "]
    return keys


def count_matching_notes(question: Question, corpus: Corpus) -> int:
    """How many notes have a passage with most of the question in it."""
    if not corpus.sources:
        return 0
    shares = Coverage(question, corpus).shares
    shares = {phrase: share for phrase, share in shares.items() if corpus.count(phrase)}
    if sum(shares.values()) < _MATCHES_WELL:
        return 0
    notes: set[tuple[str, str]] = set()
    for source in corpus.sources:
        documents = source.words.documents_holding(shares, _MATCHES_WELL, source.allowed)
        notes.update((source.space.name, note.path) for note in source.outlines(documents).values())
    return len(notes)
