"""Mending a typo: a word that is in no note, one keystroke from a word that is."""

from msgspec.structs import replace

from garner.index import analysis
from garner.index.documents import PASSAGE_BITS
from garner.recall.corpus import Corpus
from garner.recall.question import Question, Term

_LENGTHS = range(5, 25)  # shorter words are too often one letter from another word
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_MOST_TRIED = 6
_PASSAGES_READ = 12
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
    word = "".join(analysis.words(term.word))
    stem = term.phrase[0]
    # The opening letters are rarely wrong, and trusting them keeps the look-up small.
    openings = {stem[:2], stem[0] + stem[2:3]}
    known = set[str]().union(*(s.words.terms_starting(opening) for s in corpus.sources for opening in openings))
    slips = _slips(word) if known else []
    near = known.intersection(analysis.terms(" ".join(slips), language))
    for other in sorted(near, key=lambda other: (corpus.count((other,)), other), reverse=True)[:_MOST_TRIED]:
        for written in sorted(_spellings(other, language, corpus)):
            if any(_is_form(slip, written) for slip in slips):
                return replace(term, phrase=(other,), weight=_TRUST, guessed=written)
    return term


def _spellings(stem: str, language: str, corpus: Corpus) -> set[str]:
    """How the notes write a stem. A stemmer also takes non-words: `positical` would make `political` a `position`."""
    words: set[str] = set()
    for source in corpus.sources:
        passages = source.words.best({(stem,): 1}, _PASSAGES_READ, None, ())
        rows = source.space.db.execute(
            f"""SELECT d.path, title, aliases, heading, text FROM json_each(?)
            CROSS JOIN passages p ON p.id = value CROSS JOIN documents d ON d.id = p.id >> {PASSAGE_BITS}
            WHERE tier = ?""",
            (str(passages), source.tier),
        )
        words.update(word for row in rows for word in analysis.words(" ".join(row)) if word[0] == stem[0])
    return {word for word in words if analysis.terms(word, language) == [stem]}


def _is_form(slip: str, written: str) -> bool:
    return written.startswith(slip.removesuffix("e")) or slip == f"{written}s"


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
