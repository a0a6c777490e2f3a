"""What a question asks: the kind of answer, its qualifiers, and the words that remain to be matched."""

import re
import unicodedata
from datetime import date
from enum import Enum, auto

from msgspec import Struct

from garner.knowledge.patterns import weekday
from garner.recall import periods
from garner.recall.compiled.words import WORD, is_stop_word, root, stem
from garner.recall.periods import Period
from garner.rules.wording import WEEKDAYS


class Wants(Enum):
    WHO = auto()
    WHERE = auto()
    WHEN = auto()
    TIME = auto()
    DAY = auto()
    AMOUNT = auto()
    FREQUENCY = auto()
    ANYTHING = auto()


class Cue(Enum):
    USUAL = auto()
    CHANGE = auto()
    NEXT = auto()
    LAST = auto()
    FORMER = auto()
    CONNECTION = auto()
    PAST = auto()
    REASONING = auto()


# The words that a pattern's group matches are spent: no claim need hold them.
_WANTS = (
    (Wants.TIME, r"\bwhat (time)\b(?! zone)"),
    (Wants.DAY, r"\b(?:what|which) ((?:(?:week)?day|night|evening)s?(?: of the week)?)\b"),
    (Wants.WHEN, r"\bwhen\b|\b(?:what|which) (date|year|month)\b"),
    (Wants.WHO, r"\bwho(?:m|se)?\b|\b(?:what|which) (people|person)\b"),
    (Wants.WHERE, r"\bwhere\b"),
    (Wants.AMOUNT, r"\bhow (much|many)\b"),
    (Wants.FREQUENCY, r"\b(how (?:often|frequently))\b"),
)
_THEN = r"(?= (?:about|with|at|for|from|in|on|to|since|this|last|lately|recently)\b|\W*$)"
_CHANGE = rf"changed|(?:changes?|new|news|different|updates?|latest){_THEN}|happen(?:ed|ing)|going on|been up to"
# Not "Who changed the oil?" or "Is the car new?"
_OPENS_CHANGE = r"(?:tell me )?(?:what|any|is there|has|have|did|how ha|when did|latest|news|changes)"
_CUES = (
    (Cue.USUAL, r"usual(?:ly)?|normally|typically|generally|mostly|regularly|tends?|most (?:often|of the time|weeks)"),
    (Cue.CHANGE, _CHANGE),
    (Cue.NEXT, r"next(?! (?:week|month|year))|upcoming"),
    (Cue.LAST, r"last(?: time)?|latest|most recent(?:ly)?|recently|lately"),
    (Cue.FORMER, r"before|previous(?:ly)?|former(?:ly)?|used? to"),
    (Cue.CONNECTION, r"connect(?:ed|ion)|relat(?:ed|ionship)|linked"),
)
_FILLER = r"these days|right now|at the moment|nowadays|now|current(?:ly)?|still|tell|remind|list|actually|exactly"
# Claims give no reasons, methods or denials, and they compare nothing.
_REASONING = (
    r"\b(?:why|not|never|no|except|without|should|(?<!look )(?<!looks )after)\b|n['’]t\b"
    r"|\bhow\b(?! much| many| is| are| old| tall| has| have)"
)
_OPENING_VERB = r"^(will|may)\b(?!['’])"  # its capital doesn't make it a name
_PAST = r"\b(?:did|was|were|had)\b|^who \w+ed\b"
_WEEKDAY = rf"\b({'|'.join(WEEKDAYS)})s?\b"


class Word(Struct, frozen=True):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def stem(self) -> str:
        return stem(self.text)

    @property
    def root(self) -> str:
        return root(self.text)


class Inquiry(Struct, frozen=True):
    text: str
    day: date  # that "now" means
    wants: Wants
    cues: frozenset[Cue]
    weekday: str | None
    period: Period | None
    words: tuple[Word, ...]  # to be matched to names, predicates and values
    qualifiers: tuple[Word, ...]  # spent above, though a name may hold them too

    def is_within(self, day: str) -> bool:
        """Whether a day fits the weekday and the period."""
        in_period = not self.period or str(self.period.first) <= day <= str(self.period.last)
        return in_period and (self.weekday is None or self.weekday == weekday(day))


def parse(question: str, day: date) -> Inquiry:
    text = unicodedata.normalize("NFKC", question.encode(errors="replace").decode()).strip()
    period = _period(text, day)
    rest = _blanked(text, period.span) if period else text
    rest, _ = _spend(rest, rf"\b({_FILLER})\b")
    rest, _ = _spend(rest, _OPENING_VERB)
    rest, weekdays = _spend(rest, _WEEKDAY)
    rest, wants = _wanted(rest)
    rest, cues = _cues(rest, text)
    if len(weekdays) > 1 or re.search(_REASONING, rest, re.IGNORECASE):
        cues.add(Cue.REASONING)
    if period and re.fullmatch(r"what did .* do\W*", rest, re.IGNORECASE):
        cues.add(Cue.CHANGE)
    words = _words(rest)
    unspent = set(words)
    qualifiers = tuple(word for word in _words(text) if word not in unspent)
    return Inquiry(
        text, day, wants, frozenset(cues), weekdays[0].title() if weekdays else None, period, words, qualifiers
    )


def _cues(rest: str, text: str) -> tuple[str, set[Cue]]:
    cues = {Cue.PAST} if re.search(_PAST, text, re.IGNORECASE) else set()
    for cue, pattern in _CUES:
        if cue is not Cue.CHANGE or re.match(_OPENS_CHANGE, text, re.IGNORECASE):
            rest, found = _spend(rest, rf"\b({pattern})\b", within=text)
            cues |= {cue} if found else set()
    return rest, cues


def _period(text: str, day: date) -> Period | None:
    """A period after "since" runs up to the day."""
    since = re.search(r"\bsince\b", text, re.IGNORECASE)
    period = periods.find(text[: since.start()] + "   in" + text[since.end() :] if since else text, day)
    if period and since:
        return Period(period.first, day, (since.start(), period.span[1]), period.is_relative)
    return period or _coming(text, day)


def _coming(text: str, day: date) -> Period | None:
    """Notes are never dated ahead, so `periods` knows no future. Calendars are."""
    if not (match := re.search(r"\b(?:tomorrow|next (week|month))\b", text, re.IGNORECASE)):
        return None
    unit = (match[1] or "").lower()
    ahead = {"": 1, "week": 7, "month": 32 - day.day}[unit]
    found = periods.find(
        f"this {unit}" if unit else "today", date.fromordinal(min(day.toordinal() + ahead, date.max.toordinal()))
    )
    return found and Period(found.first, found.last, match.span(), True)


def _wanted(text: str) -> tuple[str, Wants]:
    """The first question word decides: "Who was there when it broke?" asks who."""
    found = [(match, wants) for wants, pattern in _WANTS if (match := re.search(pattern, text, re.IGNORECASE))]
    if not found:
        return text, Wants.ANYTHING
    match, wants = min(found, key=lambda pair: pair[0].start())
    return _blanked(text, match.span(1)) if match.lastindex else text, wants


def _spend(text: str, pattern: str, within: str | None = None) -> tuple[str, list[str]]:
    """Blank each match that is still there. Offsets stay as they are."""
    found = [match for match in re.finditer(pattern, within or text, re.IGNORECASE) if text[match.start(1)] != " "]
    for match in found:
        text = _blanked(text, match.span())
    return text, [match[1] for match in found]


def _blanked(text: str, span: tuple[int, int]) -> str:
    return text[: span[0]] + " " * (span[1] - span[0]) + text[span[1] :]


def _words(text: str) -> tuple[Word, ...]:
    return tuple(Word(match[0], match.start()) for match in WORD.finditer(text) if not is_stop_word(match[0]))
