"""Mending a typo: a word that is in no note, one keystroke from a word that is."""

from msgspec.structs import replace

from garner.index import analysis
from garner.recall.corpus import Corpus
from garner.recall.question import Question, Term

_LENGTHS = range(5, 25)  # shorter words are too often one letter from another word
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_MOST_TRIED = 6
_TRUST = 0.7


def corrected(question: Question, corpus: Corpus) -> Question:
    unknown = [
        term
        for term in question.terms
        if term.is_content
        and not term.forms
        and term.word.isalpha()
        and len(term.word) in _LENGTHS
        and not corpus.count(term.phrase)
    ]
    mended = {term: _mend(term, question.language, corpus) for term in unknown[:_MOST_TRIED]}
    return replace(question, terms=tuple(mended.get(term, term) for term in question.terms))


def _mend(term: Term, language: str, corpus: Corpus) -> Term:
    word = term.word.lower()
    stem = term.phrase[0]
    # The opening letters are rarely wrong, and trusting them keeps the look-up small.
    openings = {stem[:2], stem[0] + stem[2:3]}
    known = set[str]().union(*(s.words.terms_starting(opening) for s in corpus.sources for opening in openings))
    near = known.intersection(analysis.terms(" ".join(_slips(word)), language)) if known else known
    count, best = max(((corpus.count((other,)), other) for other in near), default=(0, ""))
    return replace(term, phrase=(best,), weight=_TRUST, guessed=True) if count else term


def _slips(word: str) -> list[str]:
    """The word with one letter dropped, added, changed or swapped with the next."""
    letters = set(_ALPHABET + word)
    slips = []
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        slips += [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
        if at > 1:
            slips += [head + letter + rest for letter in letters for rest in (tail, tail[1:])]
    return slips
