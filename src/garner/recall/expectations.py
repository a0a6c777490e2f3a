"""What a text must offer, beyond a question's own words, to be its answer."""

import re

from garner.index import analysis
from garner.recall.periods import MONTHS, NUMBERS, WEEKDAYS
from garner.recall.question import Question
from garner.recall.vocabulary import STOP_WORDS

_NUMBER = rf"\d|\b(?:{'|'.join(NUMBERS)}|zero|no|none|half|dozen|\w+teen|\w+ty|hundred|thousand|[mb]illion|free)\b"
_TIME = (
    rf"\d|\b(?:{'|'.join(MONTHS + WEEKDAYS)}|spring|summer|autumn|fall|winter|\w*day|daily|tomorrow|\w*night"
    r"|morning|noon|afternoon|evening|minute|hour|week\w*|month\w*|year\w*|annual\w*|quarter\w*|christmas|easter"
    r"|when\w*|after|before|once|twice|until|during|every|each|ago|never|always)s?\b"
)
_AMOUNTS = "number|price|cost|fee|age|size|limit|maximum|minimum|percent(?:age)?|salary|dose|temperature"

# What an English question asks for, and what its answer must then hold.
_KINDS = (
    (rf"\bhow (?:many|much|old|far|big|tall|heavy)\b|\b(?:what|which)\b.*\b(?:{_AMOUNTS})\b", _NUMBER),
    (r"\bhow (?:long|often)\b", f"{_NUMBER}|{_TIME}"),
    (r"^when(?:'s| (?:is|are|was|were|did|does|will))\b|\b(?:what|which) (?:time|day|date|month|year)\b", _TIME),
)


def are_met(question: Question, text: str) -> bool:
    news = _beyond(question, text)
    if not news or text.rstrip("\"'”’) ").endswith(("?", "？", ":")):
        return False
    return all(re.search(offer, news, re.I) for asks, offer in _KINDS if re.search(asks, question.text, re.I))


def leads_on(text: str) -> bool:
    """Whether the text only introduces what follows it."""
    return text.endswith((":", "?", "？")) or not text.endswith((".", "!", "。"))


def _beyond(question: Question, text: str) -> str:
    """The text without the question's own words; empty if nothing of substance is left."""
    asked = {term for entry in question.terms for term in entry.phrase}
    words = re.findall(r"\w+", analysis.prepare(text))
    left = [word for word in words if not asked.issuperset(analysis.terms(word, question.language))]
    return " ".join(left) if any(word.lower() not in STOP_WORDS for word in left) else ""
