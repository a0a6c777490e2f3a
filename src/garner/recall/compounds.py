"""A word that is in no note, but whose halves are. They help in ranking, and prove no answer."""

from msgspec.structs import replace

from garner.index import analysis
from garner.recall.corpus import Corpus
from garner.recall.question import Question, Term, is_stop_word

_LENGTHS = range(6, 41)
_SHORTEST_PART = 4  # that means something alone; shorter ones count only side by side, as in `check-up`
_MOST_SPLIT = 6
_PART = 0.6
_COMPOUNDING = ("danish", "dutch", "finnish", "german", "hungarian", "norwegian", "swedish")


def widened(question: Question, corpus: Corpus) -> Question:
    words = [term for term in question.terms if term.is_content and term.word.isalpha()]
    unknown = [term for term in words if len(term.word) in _LENGTHS and not corpus.count(term.phrase)]
    more = [part for term in unknown[:_MOST_SPLIT] for part in _split(term.word, question.language, corpus)]
    had = {term.phrase for term in question.terms}
    return replace(question, terms=(*question.terms, *(term for term in more if term.phrase not in had)))


def _split(word: str, language: str, corpus: Corpus) -> list[Term]:
    """`checkup` as `check-up`, or else `Selektormodul` as `Selektor` and `Modul`."""
    cuts = range(2, len(word) - 1)
    stems = analysis.terms(" ".join(f"{word[:at]} {word[at:]}" for at in cuts), language)
    if len(stems) != 2 * len(cuts):
        return []  # a script whose letters aren't all terms
    halves = dict(zip(cuts, zip(stems[::2], stems[1::2], strict=True), strict=True))
    for at, pair in halves.items():
        if corpus.count(pair) and not is_stop_word(word[:at], language):  # `notable` is not `not able`
            return [Term(pair, "", need=0)]
    if language not in _COMPOUNDING:
        return []
    whole_words = [pair for at, pair in halves.items() if min(at, len(word) - at) >= _SHORTEST_PART]
    count, best = max(((min(corpus.count((stem,)) for stem in pair), pair) for pair in whole_words), default=(0, ()))
    return [Term((stem,), "", weight=_PART, need=0) for stem in best] if count else []
