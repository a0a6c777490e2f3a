"""Telling which language notes are in, by their stop words."""

import re
from collections import Counter
from typing import get_args

from garner.recall.vocabulary import STOP_WORDS
from garner.rules.policy import Language

_FEWEST_WORDS = 100
_LEAST_SHARE = 0.1  # of all words; in prose it is about 0.4, but notes hold code and lists too
_LEAD = 2  # over English, which is kept for a mixed vault


def guess(text: str) -> Language:
    """English, unless another language clearly has the most."""
    words = Counter(re.findall(r"[^\W\d_]+", text.lower()))
    english = sum(count for word, count in words.items() if word in STOP_WORDS and len(word) > 2)
    if words.total() < _FEWEST_WORDS or english >= _LEAST_SHARE * words.total():
        return "english"

    from garner.index.analysis import count_stop_words

    languages: tuple[Language, ...] = get_args(Language)
    prose = " ".join(word for word in words.elements() if word not in STOP_WORDS)
    count, best = max((count_stop_words(prose, language), language) for language in languages)
    return best if count >= max(_LEAST_SHARE * words.total(), _LEAD * english) else "english"
