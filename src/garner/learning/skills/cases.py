"""A skill's eval cases, run by code. Selection counts shared words, so it only approximates a host's model."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from garner.index import analysis
from garner.learning.skills.format import Case, parse

Texts = Mapping[str, str]  # of skills, by name


class Trial(Struct, frozen=True):
    skill: str
    check: str
    before: bool | None  # None: there was no such skill
    after: bool | None
    dropped: bool  # the change takes the case out


def select(request: str, texts: Texts, language: str) -> str | None:
    """The one skill whose name and description share most words with the request, if they share a third of them."""
    wanted = _words(request, language)
    fronts = (parse(text).front for text in texts.values())
    scores = {front.name: len(wanted & _words(f"{front.name} {front.description}", language)) for front in fronts}
    best = max(scores.values(), default=0)
    leaders = [name for name, score in scores.items() if score == best]
    return leaders[0] if len(leaders) == 1 and best and best * 3 >= len(wanted) else None


def compare(name: str, text: str, texts: Texts, language: str) -> list[Trial]:
    """The old cases run too, so that dropping one hides nothing; and so do other skills', where the result moves."""
    after = {other: one for other, one in {**texts, name: text}.items() if one}
    trials = []
    for skill in dict.fromkeys([name, *texts]):
        old, new = _checks(texts.get(skill)), _checks(after.get(skill))
        for check in dict.fromkeys([*old, *new]):
            was, now = _passes(check, skill, texts, language), _passes(check, skill, after, language)
            if skill == name or was != now:
                trials.append(Trial(skill, _told(check), was, now, check not in new))
    return trials


def failing(name: str, texts: Texts, language: str) -> list[str]:
    return [_told(check) for check in _checks(texts[name]) if not _passes(check, name, texts, language)]


def _checks(text: str | None) -> list[Case]:
    """Each case, split into cases that check one thing."""
    checks = []
    for case in parse(text).cases if text else ():
        checks += [Case(case.request, case.selects)] if case.request else []
        checks += [Case(must=(phrase,)) for phrase in case.must]
        checks += [Case(must_not=(phrase,)) for phrase in case.must_not]
    return checks


def _passes(check: Case, name: str, texts: Texts, language: str) -> bool | None:
    if name not in texts:
        return None
    if check.request:
        return (select(check.request, texts, language) == name) == check.selects
    return (_folded((check.must or check.must_not)[0]) in _folded(parse(texts[name]).body)) == bool(check.must)


def _told(check: Case) -> str:
    if check.request:
        return f"is {'' if check.selects else 'not '}selected for {check.request!r}"
    return f"holds {check.must[0]!r}" if check.must else f"doesn't hold {check.must_not[0]!r}"


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


@lru_cache(maxsize=1024)
def _words(text: str, language: str) -> frozenset[str]:
    telling = " ".join(word for word in text.lower().split() if not analysis.is_stop_word(word, language))
    return frozenset(analysis.terms(telling, language))
