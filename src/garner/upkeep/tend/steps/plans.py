"""Puts a plan whose day has passed in the past tense, without saying that it happened."""

import re
from collections.abc import Iterator
from datetime import date

from garner.markdown.dates import read_date
from garner.markdown.model import Block
from garner.upkeep.tend.remarks import TASK_FIELD, masked
from garner.upkeep.tend.visit import Visit

_SENTENCE = re.compile(r"(?:[^.!?;|]|[.!?](?=\S))+")
_WHEN = re.compile(r"\b(?:on|by|for|before|due|in) (?:the )?", re.IGNORECASE)
_OPEN_ENDED = re.compile(r"\b(?:if|unless|when(?:ever)?|since|from|after|as of|every|each|always|e\.g)\b", re.I)
_DAY_AND_MONTH = re.compile(r"(?:[A-Z][a-z]+day,? )?(?:[A-Z][a-z]+ \d\d?(?:st|nd|rd|th)?|\d\d?\w{0,2} [A-Z][a-z]+)\b")
_MONTH_AND_YEAR = re.compile(r"([A-Z][a-z]+) (\d{4})\b")
_PLAN = re.compile(
    r"(?P<will> will(?! not\b| never\b| have\b)|['’]ll)(?= )"
    r"|(?P<be> is| are| am|['’]re|['’]m)(?= (?:going to|planning|due|scheduled|planned|expected to|set for)\b)"
    r"| (?P<verb>plan|intend|aim|hope|expect)s?(?= to )"
)
_PLURAL = re.compile(r"(?i:\b(?:we|they|you)|\band \w+)$|\b[a-z]+[^\Wsui]s$")


def run(visit: Visit) -> None:
    for block in visit.prose():
        for row in range(block.first - 1, block.last) if not (block.task or visit.is_history(block)) else ():
            text = visit.draft.lines[row].text
            for start, end, past in reversed(list(_changes(visit, block, text))):
                text = text[:start] + past + text[end:]
            if text != visit.draft.lines[row].text:
                visit.change(visit.draft.reworded(row, text), f"Puts the plan on line {row + 1} in the past tense.")


def _changes(visit: Visit, block: Block, text: str) -> Iterator[tuple[int, int, str]]:
    words = TASK_FIELD.split(masked(text))[0]
    for sentence in _SENTENCE.finditer(words):
        plans = list(_PLAN.finditer(words, *sentence.span()))
        if len(plans) != 1 or _OPEN_ENDED.search(sentence[0]) or words[sentence.end() :].startswith("?"):
            continue
        starts = [when.end() for when in _WHEN.finditer(words, *sentence.span())]
        days = [day for start in starts if (day := _day(visit, block, text[start:]))]
        if days and max(days) < visit.day.isoformat():
            yield *plans[0].span(), _past(plans[0], words[sentence.start() : plans[0].start()])


def _day(visit: Visit, block: Block, text: str) -> str | None:
    """The latest day that the text can mean. One without a year comes no later than its first after the line's age."""
    if day := read_date(text):
        return day
    if month := _MONTH_AND_YEAR.match(text):
        first = read_date(f"{month[1]} 1, {month[2]}")
        return first and first[:8] + "31"
    if yearless := _DAY_AND_MONTH.match(text):
        since = visit.since(block)
        days = (read_date(f"{yearless[0]} {date.fromisoformat(since).year + later}") for later in (0, 1))
        return next((day for day in days if day and day >= since), None)
    return None


def _past(plan: re.Match[str], subject: str) -> str:
    if plan["verb"]:
        return " " + {"plan": "planned", "hope": "hoped"}.get(plan["verb"], plan["verb"] + "ed")
    if plan["be"]:
        return " were" if plan["be"].endswith("re") else " was"
    return " were due to" if _PLURAL.search(subject) else " was due to"
