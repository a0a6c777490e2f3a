"""A question as terms to look for. There is no query syntax, so nothing typed is ever a syntax error."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError
from garner.index import analysis
from garner.index.analysis import HAN, HANGUL, HIRAGANA, KATAKANA, SOUTHEAST_ASIAN
from garner.index.word_reader import Phrase
from garner.recall import periods, vocabulary
from garner.recall.periods import Period

MAX_QUERY_CHARS = 2000

_LIGHT = 0.4
_PAIR = 0.2
_FAINT = 0.1

_ENGLISH_OPENINGS = ("how ", "what ", "why ", "where ", "when ", "who ", "which ")
_SCRIPTS = (HAN, HIRAGANA, KATAKANA, HANGUL, SOUTHEAST_ASIAN)
_CHUNK = re.compile(r"[^\s,;!?()\[\]\"“”、。，？]+")
_APOSTROPHE_ENDING = r"(?i)['’](?:s|t|d|m|re|ve|ll)\b"  # compiled only if a query needs it


class Term(Struct, frozen=True):
    phrase: Phrase
    word: str  # as typed
    weight: float = 1  # in ranking, before rarity
    need: float = 1  # how much an answer must have it, before rarity
    exact: bool = False  # a name, number or identifier: a text without it is about something else
    dated: bool = False  # part of the period, which a note's date may supply instead
    forms: tuple[Phrase, ...] = ()  # that count as the same word
    guessed: str = ""  # how the notes spell the word, if the phrase corrects a typo in it

    @property
    def is_content(self) -> bool:
        return self.weight > _LIGHT


class Question(Struct, frozen=True):
    text: str
    language: str
    terms: tuple[Term, ...]
    period: Period | None
    is_personal: bool  # it asks about "me"


def analyse(text: str, language: str, today: date) -> Question:
    if len(text) > MAX_QUERY_CHARS:
        raise InputError(f"A query may have {MAX_QUERY_CHARS:,} characters, and this has {len(text):,}. Shorten it.")
    if not text.strip():
        raise InputError("The query is empty. Give a few words or a question.")
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode()).strip()
    period = periods.find(text, today)
    terms = list(_terms(text, language, period))
    if not any(term.need for term in terms):
        terms += _as_typed(text, language)
    is_personal = language == "english" and bool(re.search(r"\b(?:i|my)\b", text, re.IGNORECASE))
    return Question(text, language, _strongest_of_each(terms), period, is_personal)


def _strongest_of_each(terms: list[Term]) -> tuple[Term, ...]:
    """One term for each phrase, in the order typed."""
    kept: dict[Phrase, Term] = {}
    for term in terms:
        kept[term.phrase] = max(kept.get(term.phrase, term), term, key=lambda rival: (rival.need, rival.weight))
    return tuple(kept.values())


def _terms(text: str, language: str, period: Period | None) -> Iterator[Term]:
    previous: Term | None = None
    is_title = text.istitle()
    asks_in_english_abroad = language != "english" and text.lower().startswith(_ENGLISH_OPENINGS)
    for chunk in _CHUNK.finditer(text):
        opens_sentence = not text[: chunk.start()].rstrip().rpartition(".")[2].rpartition("?")[2]
        terms = list(_chunk_terms(chunk[0], language, named=not opens_sentence and not is_title))
        if asks_in_english_abroad:  # few vaults are without English notes
            terms = [term for term in terms if not is_stop_word(term.word, "english")]
        if period and period.span[0] <= chunk.start() < period.span[1]:
            terms = [replace(term, dated=True, weight=term.weight * _LIGHT) for term in terms]
        yield from terms
        word = terms[0] if len(terms) == 1 and terms[0].is_content else None
        if previous and word:
            yield Term(previous.phrase + word.phrase, "", weight=_PAIR, need=0)
        previous = word


def _chunk_terms(chunk: str, language: str, named: bool) -> Iterator[Term]:
    if not chunk.isascii() and len(parts := re.split(_script_runs(), chunk)) > 1:
        for position, part in enumerate(parts):
            yield from _unspaced_terms(part, language) if position % 2 else _chunk_terms(part, language, named)
        return
    prepared = analysis.prepare(chunk if chunk.isalnum() else re.sub(_APOSTROPHE_ENDING, "", chunk))
    words = prepared if prepared.isalnum() else "".join(map(_letter_or_space, prepared))
    for word in words.split():
        if (phrase := tuple(analysis.terms(word, language))) and not is_stop_word(word, language):
            light = phrase[0] in _light_terms(language) and not (named and word[0].isupper())
            exact = (named and not word.islower()) or any(map(str.isdigit, word))
            yield (
                Term(phrase, word, _LIGHT, _FAINT)
                if light
                else Term(phrase, word, exact=exact, forms=_other_forms(language).get(phrase, ()))
            )
    if len(words.split()) > 1 and len(whole := tuple(analysis.terms(words, language))) > 1:
        identifier = any(map(str.isdigit, words))  # TKT-204 and v3.11.2, but not well-known
        yield Term(whole, "", need=float(identifier), exact=identifier)


def _letter_or_space(char: str) -> str:
    return char if char.isalnum() or unicodedata.category(char) in ("Mn", "Mc") else " "


def _unspaced_terms(run: str, language: str) -> Iterator[Term]:
    """Pairs of characters stand in for words. A Han character also means something alone."""
    is_han = bool(re.match(f"[{HAN}]", run))
    is_grammar = bool(re.match(f"[{HIRAGANA}]", run))
    if whole := tuple(analysis.terms(run, language)):
        yield Term(whole, "", weight=_FAINT if is_grammar else 1, need=0)
    for part in re.split(vocabulary.UNSPACED_STOP_WORDS, run):
        characters = analysis.terms(part, language)
        if is_grammar:
            yield from (Term(pair, "", weight=_FAINT, need=0) for pair in pairwise(characters))
        elif len(characters) <= 2:
            yield from [Term(tuple(characters), "")] if characters else []
        else:
            yield from (Term(pair, "", need=0 if is_han else 1) for pair in pairwise(characters))
            yield from (Term((character,), "", weight=_LIGHT) for character in characters if is_han)


def _as_typed(text: str, language: str) -> list[Term]:
    """For a query of nothing but stop words, such as `The Who`."""
    phrase = tuple(analysis.terms(text, language))
    return [Term(phrase, ""), *(Term((term,), "", weight=_FAINT, need=0) for term in phrase)] if phrase else []


def is_stop_word(word: str, language: str) -> bool:
    if len(word) > 1 and word.isupper() and word not in ("AND", "OR", "NOT"):
        return False  # IT, US, WHO
    if language == "english":
        return word.lower() in vocabulary.STOP_WORDS
    return word.lower() in vocabulary.QUESTION_WORDS or analysis.is_stop_word(word, language)


@cache
def _light_terms(language: str) -> frozenset[str]:
    return frozenset(analysis.terms(" ".join(vocabulary.LIGHT_WORDS), language) if language == "english" else ())


@cache
def _other_forms(language: str) -> dict[Phrase, tuple[Phrase, ...]]:
    groups = vocabulary.IRREGULAR_FORMS if language == "english" else []
    terms = iter(analysis.terms(" ".join([word for group in groups for word in group]), language))  # one call is faster
    stemmed = [[(next(terms),) for _ in group] for group in groups]
    return {form: tuple(other for other in forms if other != form) for forms in stemmed for form in forms}


def _script_runs() -> str:
    return f"({'|'.join(f'[{script}]+' for script in _SCRIPTS)})"
