"""The parts of a text that a rewrite's checker counts. It knows English cues, and uses no model."""

import re

from garner.index import analysis
from garner.index.prose import plain

_LINK = re.compile(
    r"!?\[\[[^\[\]|\n]+|(?<=\]\()[^)\n]+|!\[|\w+://[^\s)>\]]*[\w/]|[\w.+-]{1,64}@[\w.-]*\w|\bwww\.\S*\w"
    r"|\[\^[^\]\n]+\]|\(\([0-9a-f-]{36}\)\)|\{\{[^}\n]*\}\}|(?<!\S)#[^\W\d][\w/-]*"
)
_NUMBER = re.compile(
    r"[$€£¥]?\d+(?:[-.,:/]\d+)*%?|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion|half|twice|dozen)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_NUMBERING = re.compile(r"^\s*\d+[.)] ", re.MULTILINE)
_BREAK = re.compile(r"(?<=[.!?]) +|\n(?=\s*(?:[-*+#|>]|\d+[.)] |\n))|\n\n")
_NEGATION = re.compile(r"\b(?:no|not|never|none|nobody|nothing|neither|nor|without|cannot)\b|n['’]t\b", re.I)
_OWN = """
i we you he she it they our my his her its their them us this that these those there here was were is are has have had
been being be do does did also now still then due as of about from so both each all since after before until while when
done dormant history open current next notes tasks decisions summary status earlier previously s t
"""
_FREE_WORDS = frozenset(_OWN.split())


def links(text: str) -> set[str]:
    """With addresses, embeds, footnotes, block references and tags."""
    return {link.strip().casefold() for link in _LINK.findall(text)}


def numbers(text: str) -> set[str]:
    return {number.casefold() for number in _NUMBER.findall(_NUMBERING.sub("", _LINK.sub(" ", text)))}


def names(text: str) -> set[str]:
    """Any word with a capital may be one, even at the start of a sentence."""
    return {word.casefold() for word in _telling(text) if not word.islower()}


def stems(text: str) -> set[str]:
    return {stem for word in _telling(text) for stem in analysis.terms(word, "english")}


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _BREAK.split(text) if sentence.strip()]


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def _telling(text: str) -> list[str]:
    words = _WORD.findall(_NEGATION.sub(" ", plain(text)))
    return [w for w in words if w.lower() not in _FREE_WORDS and not analysis.is_stop_word(w.lower(), "english")]
