"""Text without the differences that a reader would overlook."""

import re
import unicodedata

_UNSEEN = "[\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff]"
_PHRASES = "\ufdfa\ufdfb"  # each is one character, and 18 or 8 once normalised
_MOST_REPEATS = 3


def tamed(text: str) -> str:
    """Safe to normalise: a character that stands for a whole phrase is blanked once it has been repeated enough."""
    for phrase in _PHRASES:
        if phrase in text:
            *first, rest = text.split(phrase, _MOST_REPEATS)
            text = phrase.join([*first, rest.replace(phrase, "\ufffd")])
    return text


def without_long_runs(text: str) -> str:
    """As `tamed`, where no mention may be missed: it takes only the middle of a long run of such characters."""
    if not any(phrase in text for phrase in _PHRASES):
        return text
    within = rf"[{_PHRASES}\s]"
    return re.sub(rf"([{_PHRASES}]{within}{{20}}){within}+({within}{{20}})", r"\1\2", text)


def folded(text: str) -> str:
    """Without case, accents or invisible characters. Tombstones hold hashes of this, so it can never change."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", re.sub(_UNSEEN, "", unicodedata.normalize("NFKD", text).casefold()))
