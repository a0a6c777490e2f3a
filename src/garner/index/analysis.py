"""Text to index terms. Notes and questions go through the same two steps: `prepare`, then `analyzer`."""

import re
import unicodedata
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from garner.rules.folding import tamed

# Scripts without spaces between words are indexed by character, and searched by adjacent characters.
HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"

_LONGEST_TERM_BYTES = 130  # a SHA-512 in hex still fits

# Compiled on first use: these ranges take milliseconds, and most queries are ASCII.
_UNSPACED = f"[{HAN}{HIRAGANA}{KATAKANA}{HANGUL}{SOUTHEAST_ASIAN}]+"
_EMOJI = "[\u2600-\u27bf\U0001f300-\U0001faff]"
_ACCENTED = "[ёЁİ\u0386-\u0390\u03aa-\u03b0\u03ca-\u03ce]"  # those that tantivy's folding leaves
_OPTIONAL_MARKS = "[\u00ad\u0300-\u036f\u05b0-\u05bc\u0640\u064b-\u0652]"
_PAST_LATIN = "[^\x00-\xac\xae-\u012f\u2010-\u2015\u2018-\u201f]"
_SHARP = re.compile(r"#(?<=\b[A-Ga-g]#)(?!\w)")
_PLUS_PLUS = re.compile(r"\+\+(?<=[A-Za-z]\+\+)")


def prepare(text: str) -> str:
    """Rewrite what the analyzer would lose or run together: `C++`, emoji, unspaced scripts."""
    if not text.isascii():
        text = _prepare_unicode(unicodedata.normalize("NFKC", tamed(text)))
    if "++" in text:
        text = _PLUS_PLUS.sub("plusplus ", text)
    return _SHARP.sub("sharp", text) if "#" in text else text


@cache
def _past_latin() -> re.Pattern[str]:
    return re.compile(_PAST_LATIN)


def _prepare_unicode(text: str) -> str:
    if not _past_latin().search(text):
        return text
    text = re.sub(_OPTIONAL_MARKS, "", text)
    text = re.sub(_ACCENTED, lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)
    text = re.sub(_EMOJI, lambda emoji: f" emoji{ord(emoji[0])} ", text)
    return re.sub(_UNSPACED, lambda run: f" {' '.join(run[0])} ", text)


@cache
def analyzer(language: str) -> TextAnalyzer:
    """Keeps stop words, so that `The Who` can be found. Questions drop theirs."""
    return _words().filter(Filter.ascii_fold()).filter(Filter.stemmer(language)).build()


def terms(text: str, language: str) -> list[str]:
    return analyzer(language).analyze(prepare(text))


def words(text: str) -> list[str]:
    """As `terms` gives them, but not stemmed."""
    return _unstemmed().analyze(prepare(text))


@cache
def _unstemmed() -> TextAnalyzer:
    return _words().filter(Filter.ascii_fold()).build()


def is_stop_word(word: str, language: str) -> bool:
    """By tantivy's list for the language, if it has one."""
    dropping = _dropping_stop_words(language)
    return dropping is not None and not dropping.analyze(word)


def count_stop_words(text: str, language: str) -> int:
    dropping = _dropping_stop_words(language)
    return len(_unstemmed().analyze(text)) - len(dropping.analyze(text)) if dropping else 0


@cache
def _dropping_stop_words(language: str) -> TextAnalyzer | None:
    try:
        return _words().filter(Filter.stopword(language)).build()
    except ValueError:
        return None


def _words() -> TextAnalyzerBuilder:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    return builder.filter(Filter.remove_long(_LONGEST_TERM_BYTES)).filter(Filter.lowercase())
