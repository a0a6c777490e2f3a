"""`undated-fact` and `expired-stamp`."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.index.prose import plain
from garner.knowledge.conventions.values import POINTER, STAMP, day_in
from garner.markdown.model import Block, Kind
from garner.upkeep.lint.examined import Examined, Raised, days_after, short
from garner.upkeep.lint.values import letter_runs

UNDATED, EXPIRED = "undated-fact", "expired-stamp"

_COUNTED = (
    "deals?|leads|tickets?|issues|bugs|tasks|pull requests|prs|customers|clients|users|subscribers|followers|members"
    "|employees|engineers|people|staff|orders|invoices|downloads|installs|stars|contributors|seats|tenants|students"
    "|patients|applicants|candidates|sign-?ups|accounts|vacancies|positions|roles|projects|servers|nodes|plugins"
)
_MEASURED = (
    "balance|revenue|mrr|arr|runway|burn|headcount|price|rent|salary|debt|savings|backlog|pipeline|churn|valuation"
    "|weight|mileage|inventory|stock|version|rate|usage|total|budget|net worth"
)
_NUMBER = r"(?<![\w.#/-])[$€£¥v]?\d[\d,.]*+[kKmM%+]?"
_VOLATILE = re.compile(
    rf"{_NUMBER} (?:(?!now )[a-z-]+ ){{0,2}}(?:{_COUNTED})\b"
    rf"|\b(?:{_MEASURED}|{_COUNTED})\b(?: [a-z]+){{0,3}}(?::| is| are| at)(?: [a-z]+)? {_NUMBER}"
    rf"|\b(?:on|at|running|runs|using) version {_NUMBER}"
    rf"|{_NUMBER} (?:(?:in|of) )?(?:{_MEASURED})\b",
    re.IGNORECASE,
)
_PRESENT = re.compile(
    r"\b(?:current(?:ly)?|now|at (?:the moment|present)|presently|so far|to date|today|these days|latest|stands at"
    rf"|(?:we|i) have(?! to| \w+ed\b)|(?:has|have|are) (?:\w+ )?{_NUMBER} (?:open|active|pending|paying|unpaid|unread)"
    rf"|the (?:\w+ )?(?:team|company|department|club|newsletter) has (?:\w+ )?{_NUMBER} (?:{_COUNTED})"
    rf"|(?:our|my) (?:\w+ ){{1,2}}(?:is|has)|(?:balance|mrr|arr|runway|headcount) is)\b",
    re.IGNORECASE,
)
# Each of its alternatives has one of these.
_PRESENT_WORDS = frozenset(
    b"current currently now moment present presently far date today days latest stands have has are is".split()
)
_SUPPOSED = re.compile(
    r"\b(?:if|when|suppose|imagine|say|example|e\.g|would|could|should|might|was|were|you)\b|\?", re.I
)
_DATED = re.compile(r"\b(?:19|20)\d\d\b(?![,.]?\d| (?:[a-z]+s)\b)|\bas of\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_DIGIT = re.compile(r"\d")
_BOUND = re.compile(r"\b(as of|until) \[*+([^()]*+)", re.IGNORECASE)
_CLAUSE_END = re.compile(r",(?! \d{4}(?![\d-]))")  # not the comma of `March 3, 2024`
_PERIOD = re.compile(r"(?:([a-z]{3,9})\.? )?((?:19|20)\d\d)\s*", re.IGNORECASE)
_WINDOW = re.compile(r"(\d{1,5}) ?([dwmy]?)[a-z]*", re.IGNORECASE)
_DAYS_IN = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}
_HISTORY = re.compile(r"\b(?:was|were|had|used to|previously|formerly|earlier|observed|planned|noted)\b", re.IGNORECASE)


def check(note: Examined) -> Iterator[Raised]:
    for block in note.blocks if note.is_knowledge else ():
        if block.hold or block.task or block.kind is Kind.CODE or not _DIGIT.search(block.text):
            continue
        if "(" in block.text and STAMP.search(block.text):
            yield from _expired(note, block) if _is_current(note, block) else ()
        elif _is_of_the_present(block.text) and _is_current(note, block):
            yield from _undated(note, block)


def _is_of_the_present(text: str) -> bool:
    return not _PRESENT_WORDS.isdisjoint(letter_runs(text)) and bool(_PRESENT.search(text))


def _is_current(note: Examined, block: Block) -> bool:
    """What stands under a date is a record of that day."""
    return not (note.source.date_at(block.first) or note.is_shelved(block))


def _undated(note: Examined, block: Block) -> Iterator[Raised]:
    if _DATED.search(block.text) or any(map(POINTER.match, re.split(r"[\s(]", block.text))):
        return
    for line, text in note.own_lines(block):
        for sentence in _SENTENCE_END.split(plain(text)):
            if (fact := _VOLATILE.search(sentence)) and _PRESENT.search(sentence) and not _SUPPOSED.search(sentence):
                message = f'"{short(fact[0])}" will change. Add (as of YYYY-MM-DD), or link to where it is kept.'
                yield Raised(note.finding(UNDATED, block, line, message, fact[0]))


def _last_day(text: str) -> str | None:
    """Of the day, month or year that is named."""
    if not (period := _PERIOD.fullmatch(text)):
        return day_in(text, last=True)
    first = day_in(f"1 {period[1] or 'December'} {period[2]}")
    return day_in(first[:7], last=True) if first else None


def _expired(note: Examined, block: Block) -> Iterator[Raised]:
    stated = _WINDOW.fullmatch(" ".join(note.properties.get("freshness-window", ())))
    window = int(stated[1]) * _DAYS_IN[stated[2].lower()] if stated else note.policy.untended_days
    for line, text in note.own_lines(block):
        for stamp in STAMP.finditer(text) if not _HISTORY.search(text) else ():
            bounds = {word.lower(): _last_day(rest) for word, rest in _BOUND.findall(_CLAUSE_END.sub(")", stamp[0]))}
            until = bounds.get("until")
            if not (since := until or bounds.get("as of")):
                continue
            due = days_after(since, 1 if until else window + 1)
            told = "has passed" if until else f"is more than {window} days old"
            found = note.finding(EXPIRED, block, line, f"The stamp {short(stamp[0])} {told}.", stamp[0])
            # An end that the writer set is news when it comes, however old the line.
            is_news = bool(until or stated) and due > (note.vault.ages.adopted(note.path) or due)
            yield Raised(replace(found, since=since, baseline=found.baseline and not is_news), due)
