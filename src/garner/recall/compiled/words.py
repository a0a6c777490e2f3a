"""English words reduced far enough that a question's verb meets a predicate's noun: `advises`, `advisor`."""

import re
from functools import lru_cache

from garner.index import analysis
from garner.knowledge.names import name_key
from garner.recall.vocabulary import IRREGULAR_FORMS, STOP_WORDS

WORD = re.compile(r"[^\W_]+(?:\+\+|#)?")

NAMES_TOO = ("Will", "May")  # stop words that people are called

_LIGHT_FORMS = "child/kid/kids go/goes/went take/took/taken write/wrote/written make/made keep/kept give/gave/given"
_FORMS = (*IRREGULAR_FORMS, *(forms.split("/") for forms in _LIGHT_FORMS.split()))
_AMERICAN = (
    (re.compile(r"(?<=\w{3})our(?=(?:ite|hood|ed|ing)?s?$)"), "or"),
    (re.compile(r"(?<=\w{4})is(?=(?:e[drs]?|ers|ing|ations?)$)(?<!advis)(?<!rvis)(?<!revis)"), "iz"),
    (re.compile(r"(?<=\w{2}t)re(?=s?$)"), "er"),
)
_BASE_FORMS = {form: forms[0] for forms in _FORMS for form in forms}
_DOER_ENDING = re.compile(r"(?<=\w{4})(?:ori|or|er|e)$|(?<=own)er$")


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    word = name_key(word)
    for british, american in _AMERICAN:
        word = british.sub(american, word)
    return " ".join(analysis.terms(_BASE_FORMS.get(word, word), "english")) or word


@lru_cache(maxsize=1 << 14)
def root(word: str) -> str:
    """Too blunt for names, where `Fisher` isn't `fish`."""
    return _DOER_ENDING.sub("", stem(word))


def content(text: str) -> list[str]:
    words = WORD.findall(text)
    return [word for word in words if not is_stop_word(word)] or words


def name_words(key: str) -> list[str]:
    """A name's key has lost the capital that tells Will from will."""
    return content(key.capitalize())


def is_stop_word(word: str) -> bool:
    return word.lower() in STOP_WORDS and word not in NAMES_TOO and not (len(word) > 1 and word.isupper())


def roots(text: str) -> frozenset[str]:
    return frozenset(map(root, content(text)))
