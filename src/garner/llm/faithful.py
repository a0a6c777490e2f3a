"""Whether a model's prose says only what its source says. It compares English words, and uses no model.

It errs towards refusing: a fair paraphrase in new words fails, since a new word may be a new claim.
"""

import re
import unicodedata
from enum import StrEnum

from msgspec import Struct

from garner.index import analysis
from garner.rules.wording import MONTHS


class Fault(StrEnum):
    EMPTY = "says nothing"
    LINK = "has a link that its source lacks"
    NUMBER = "has a number or date that its source lacks"
    WORD = "has a name or word that its source lacks"
    MIXED = "joins things that its source keeps apart"
    NEGATION = "drops or adds a negation"
    CAVEAT = "drops or adds a caveat, such as contested"


class Problem(Struct, frozen=True):
    fault: Fault
    text: str  # from the prose, so it is unvetted


class _Statement(Struct, frozen=True):
    terms: frozenset[str]
    negated: frozenset[str]  # the term after each negation
    caveats: frozenset[str]


_JOINING_WORDS = """
a an the and but also as at by for from in into of on to with about is are am be been being has have had having do
does did was were it its they them their he him his she her this that these those there which who whom whose where
when while since s both currently now located situated
"""
_JOINING = frozenset(_JOINING_WORDS.split())
_NEGATIONS = frozenset({"no", "not", "never", "none", "nobody", "nothing", "neither", "nor", "without"})
_CAVEAT_WORDS = """
contested usually sometimes until unless except if only may might maybe probably cancelled canceled rejected formerly
"""
_CAVEATS = frozenset(_CAVEAT_WORDS.split())
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS.split())}

_LINK = re.compile(r"\b[a-z]{2,12}://[^\s)>\]]*[\w/]|\b[\w.+-]{1,64}@[\w.-]*\w|\b[\w-]{1,64}\.[a-z]{2,}\b(?:/\S*\w)?")
_MARKUP = re.compile(r"\[\[[^\]\n]{0,200}\]\]|\]\([^)\n]{0,500}\)?|\[\d+\]|<[a-z][^>\n]{0,200}>")
_TERM = re.compile(r"(?:(?<![\w-])-)?[$€£¥]?\d+(?:[-.,:/]\d+)*(?:%|[^\W_]+)?|[$€£¥%]|[^\W_]+(?:\+\+|#)?")
_DAY, _MONTH = r"(\d\d?)(?:st|nd|rd|th)?", f"({'|'.join(MONTHS)})"
_WRITTEN_DATE = re.compile(rf"\b(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}),? (\d{{4}})\b")
_SENTENCE_BREAK = re.compile(r"\n+|(?<=[.!?]) +(?!(?:this|that|it) is contested)")
_CLAUSE_BREAK = re.compile(r"[,;] | (?:and|but|while) ")


def problems(prose: str, source: str) -> list[Problem]:
    """Empty if the prose may stand for its source. Each sentence or line of the source is taken as one statement."""
    prose, source = _normal(prose), _normal(source)
    if not _terms(prose):
        return [Problem(Fault.EMPTY, prose)]
    stated = [_statement(sentence) for sentence in _SENTENCE_BREAK.split(source)]
    return (
        _additions(prose, source)
        or [problem for sentence in _SENTENCE_BREAK.split(prose) for problem in _distortions(sentence, stated)]
        or _omissions(_statement(prose), stated)
    )


def _additions(prose: str, source: str) -> list[Problem]:
    links, terms = {*_LINK.findall(source), *_MARKUP.findall(source)}, set(_terms(source))
    found = [Problem(Fault.LINK, link) for link in _LINK.findall(prose) + _MARKUP.findall(prose) if link not in links]
    for term in dict.fromkeys(_terms(prose)):
        if term not in terms and term not in _NEGATIONS:
            found.append(Problem(Fault.NUMBER if any(map(str.isdigit, term)) else Fault.WORD, term))
    return found


def _distortions(sentence: str, stated: list[_Statement]) -> list[Problem]:
    """Each clause must come from one statement, and its sentence must keep what qualifies that statement."""
    whole, found = _statement(sentence), []
    for text in _CLAUSE_BREAK.split(sentence):
        clause = _statement(text)
        origins = [origin for origin in stated if clause.terms <= origin.terms]
        agreeing = [origin for origin in origins if clause.negated <= origin.negated <= whole.negated]
        if not (clause.terms or clause.negated):
            continue
        if not agreeing:
            found.append(Problem(Fault.NEGATION if origins else Fault.MIXED, text))
        elif not any(origin.caveats <= whole.caveats for origin in agreeing):
            found.append(Problem(Fault.CAVEAT, text))
    return found


def _omissions(whole: _Statement, stated: list[_Statement]) -> list[Problem]:
    if any(not origin.negated <= whole.negated for origin in stated):
        return [Problem(Fault.NEGATION, "")]
    contested = any("contested" in origin.caveats for origin in stated)
    return [Problem(Fault.CAVEAT, "")] if contested and "contested" not in whole.caveats else []


def _statement(text: str) -> _Statement:
    terms = _terms(text)
    negated = {after for term, after in zip(terms, [*terms[1:], ""], strict=False) if term in _NEGATIONS}
    return _Statement(frozenset(terms) - _NEGATIONS, frozenset(negated), _CAVEATS.intersection(terms))


def _terms(text: str) -> list[str]:
    return [_stem(word) for word in _TERM.findall(text) if word not in _JOINING]


def _stem(word: str) -> str:
    if word in _NEGATIONS or word in _CAVEATS or word in _DIGITS or not word.isalpha():
        return _DIGITS.get(word, word)
    return " ".join(analysis.terms(word, "english")) or word


def _normal(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("*", "")
    text = re.sub(r"\b(?:cannot|can't)", "can not", text).replace("won't", "will not").replace("n't", " not")
    return _WRITTEN_DATE.sub(_iso, text)


def _iso(date: re.Match[str]) -> str:
    month = MONTHS.index(date[2] or date[3]) + 1
    return f"{date[5]}-{month:02}-{int(date[1] or date[4]):02}"
