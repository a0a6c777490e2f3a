"""What a question is after, whatever its wording. It depends on the words alone, so every machine agrees."""

import re
from functools import cache, lru_cache

from garner.index import analysis
from garner.knowledge.names import digest
from garner.recall import vocabulary

_WORD = re.compile(r"[^\W_]+(?:\+\+|#)?|\S")
_ENDING = re.compile(r"['’](?:s|d|m|re|ve|ll)\b", re.IGNORECASE)
_POLITE = re.compile(r"^\W*(?:do|does) (?:you|we|i|anyone) (?:know|remember)\b", re.IGNORECASE)
_TELLING = {"not", "no", "before", "after", "when", "where", "why", "off"}  # stop words that change a question
_FILLER = "actually called current currently exactly hey know name now really remind still tell use used uses get got"
_PHRASES = {
    r"\bhow much(?= (?:is|are|was|were|do|does|did|will)\b)": "cost",
    r"\b(?:tele)?phone number\b": "phone",
    r"\be-?mail(?: address)?\b": "email",
    r"\bwi-fi\b": "wifi",
    r"\bruns? out\b": "expire",
    r"\b(?:in charge of|responsible for|looks after|takes care of)\b": "handles",
    r"n['’]t\b": " not",
}
_ALIKE = """when/date/time/day where/address/location/located why/reason cost/price/fee/charge phone/telephone
    expire/expiry/expiration start/begin buy/purchase fix/repair kept/keep/store password/passphrase doctor/physician
    choose/pick manage/manager/boss renew/renewal deadline/due car/vehicle child/kid mother/mum/mom father/dad"""


@lru_cache(maxsize=1 << 14)
def gist(question: str, language: str) -> frozenset[str]:
    """Every name, number and thing in it counts, so questions about different ones never share a gist."""
    text = _ENDING.sub("", _POLITE.sub("", question))
    for phrase, word in _PHRASES.items():
        text = re.sub(phrase, word, text, flags=re.IGNORECASE)
    cased = not (text.istitle() or text.isupper())
    words = [word for at, word in enumerate(_WORD.findall(text)) if _tells(word, language, cased and at > 0)]
    terms = analysis.terms(" ".join(words), language) or analysis.terms(question, language)
    found = {_usual(language).get(term, term) for term in terms}
    if found & {"deadlin", "birthday"}:  # which say "when" by themselves
        found.discard("when")
    return frozenset(found or [question.strip()])


def gist_id(question: str, language: str) -> str:
    return digest("gap", *sorted(gist(question, language)))


def _tells(word: str, language: str, case_counts: bool) -> bool:
    if case_counts and word[0].isupper() and word != "I":  # Will, May, plan A
        return True
    if language != "english":
        return not analysis.is_stop_word(word, language) or word.lower() in vocabulary.QUESTION_WORDS
    word = word.lower()
    return word in _TELLING or not (word in vocabulary.STOP_WORDS or word in _FILLER.split())


@cache
def _usual(language: str) -> dict[str, str]:
    groups = [*vocabulary.IRREGULAR_FORMS, *(group.split("/") for group in _ALIKE.split())]
    usual: dict[str, str] = {}
    for group in groups if language == "english" else ():
        terms = analysis.terms(" ".join(group), language)
        usual |= dict.fromkeys(terms, terms[0])
    return {term: usual[first] for term, first in usual.items()}
