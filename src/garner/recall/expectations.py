"""What a text must offer, beyond a question's own words, to be its answer. Kinds are known in English."""

import re

from msgspec import Struct
from msgspec.structs import replace

from garner.index import analysis
from garner.recall.periods import NUMBERS
from garner.recall.question import Question, Term
from garner.recall.vocabulary import STOP_WORDS
from garner.rules.wording import MONTHS, WEEKDAYS

_SPELLED = rf"{'|'.join(NUMBERS)}|zero|half|dozen|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand"
_NUMBER = rf"(?:\d|[¼½¾]|\b(?:{_SPELLED}|[mb]illion)\b)"
_CALENDAR = "|".join(MONTHS + WEEKDAYS)
_UNIT = "second|sec|minute|min|hour|hr|day|night|week|fortnight|month|quarter|year|decade"
_CLOCK = r"\d[:.h]\d\d|\d ?[ap]\.?m\b|o'clock|\b(?:noon|midnight)\b" rf"|\b(?:at|by|until) {_NUMBER}"
_TIME = (
    rf"\d|{_CLOCK}|\b(?:{_CALENDAR}|{_UNIT}|spring|summer|autumn|fall|winter|today|tomorrow|yesterday|tonight"
    r"|morning|afternoon|evening|weekend|daily|\w+(?:week|month|year)ly|(?:week|month|year|annual)ly|christmas"
    r"|easter|when|whenever|after|before|once|until|during|ago)s?\b"
)
_PLACE = (
    r"\b(?:in|inside|at|on|under|behind|beside|by|near|above|below|between|to|from|into|outside|opposite|via|with)"
    rf" (?!(?:(?:the|an?|our|my) )?(?:_|(?:{_CALENDAR})s?\b|\d+:\d))\w"
    r"|\||\w/\w| -?> |_:+ |\b(?:address|location|venue):"
)
_PRICE = (
    rf"[$€£¥₹] ?\d|\d ?[$€£¥₹]|\b(?:dollar|euro|pound|cent|usd|eur|gbp|free)s?\b|(?:cost|price|fee)\D{{0,30}}{_NUMBER}"
)
# Someone to point to: a name, a pronoun, a subject before the question's words, or whatever follows "by" or a colon.
_SOMEONE = (
    r"(?-i:[^.!?\s] +\W*[^\Wa-z\d_])|\b(?:i|we|you|he|she|they|me|us|him|her|them)\b|\bby \w|[:|@—–]"
    r"|(?:^|[.!?] )[^\w.]*(?!(?:(?:the|an?|our|my) )?_)\w[^.!?]* _|_ (?:is|are|was|were) \w"
)
_RATE = rf"\b(?:every|each|once|twice|times|per|daily|(?:{_UNIT}|annual)ly|(?:{'|'.join(WEEKDAYS)}|weekday|weekend)s)\b"
# The verb of "Who wrote it?" and of "What did she write?", with the particle that makes it another verb.
_VERB = re.compile(
    r"^who (?:\w+ly )?(\w+)(?: (out|after|up|off)\b)?"
    r"|^(?:what|who|whe(?:re|n)) (?:do|does|did) (?!(?:i|we|you|the|my|our)\b).*? (\w+)(?: at| for| to)?\W*$",
    re.IGNORECASE,
)
# These ask for what something holds, which a text gives without saying so.
_ASKS_FOR_CONTENT = re.compile(r"what .* (?:say|mean|tell|show|describe|explain|suggest|recommend|think)\W*$", re.I)
_WHO_DOES = re.compile(r"who (?:\w+ly )?(\w+)", re.IGNORECASE)
_ORDER = re.compile(r"\W*(\w+)(?<!ed)(?<!ing)(?<![^s]s) (?!by )[^A-Z:|]*")
_REPORTED = re.compile(r"\b(?:ask|wonder|know|decide|check|find out|sure)\w* who\b", re.IGNORECASE)
# Within a sentence, capitals tell "in May" and "by Will" from "it may" and "we will".
_NAME_LIKE_A_STOP_WORD = re.compile(r"(?<=[a-z_:,] )(?:May|Will|Don|US|IT|WHO)\b(?!['’]t)")
_SAID_AS = {
    "handle": "do does doing responsible charge",
    "write": "wrote written author",
    "make": "made",
    "keep": "kept",
}
_AMOUNTS = "limit|maximum|minimum|percent|percentage|salary|dose|temperature"


class _Kind(Struct, frozen=True):
    asks: str  # its group, if it has one, holds words that an answer needn't repeat
    offers: str


_KINDS = (
    _Kind(r"\b((?:tele)?phone(?: number)?)(?= of| for|\W*$)", r"\d[\d ().-]{5,}\d"),
    _Kind(r"\bwhat (time)\b", _CLOCK),
    _Kind(r"\b(?:what|which) (day|date|month|year)\b", rf"\d|\b(?:{_CALENDAR})"),
    _Kind(r"\bhow (old)\b", rf"_ (?:is|was|turn\w+) {_NUMBER}|\bage|\bborn\b|years?[ -]old"),
    _Kind(
        r"\bhow (long)\b", rf"\b(?:{_UNIT}|met(?:er|re)|mile|page|word|character|inche)s?\b|\d ?[a-z]{{1,2}}\b|until"
    ),
    _Kind(r"\bhow (often)\b", _RATE),
    _Kind(r"^who\b(?! is| are| was| were|['’])", _SOMEONE),
    _Kind(r"\bhow much\b.*\b(cost|pay|charge)\b", _PRICE),
    _Kind(r"\b(?:what|which) (size)\b", r"\d ?[x×] ?\d|\bsize|\b(?:small|medium|large)\b|\d ?(?:[cm]m|inch)"),
    _Kind(r"\bhow many\b", rf"{_NUMBER}\S*(?: \S+){{0,2}} _|_\W+(?:\w+ ){{0,3}}{_NUMBER}"),
    _Kind(rf"\bhow (?:much|far|big|tall|heavy)\b|\bwhat(?:'s| is| was)\b.*\b(?:{_AMOUNTS})\b", _NUMBER),
    _Kind(r"^when(?:'s| (?:is|are|was|were|did|does|will))\b", _TIME),
    _Kind(r"^where\b", _PLACE),
)


def _light_verb(question: Question) -> tuple[Term | None, str | None]:
    """What is asked of someone, if it is a word that coverage would let go unmatched. With its other forms."""
    match = _VERB.match(question.text)
    word = match and (match[1] or match[3])
    verb = next((term for term in question.terms if term.word == word and not term.is_content), None)
    if not (match and verb) or _ASKS_FOR_CONTENT.match(question.text):
        return None, None
    groups = (analysis.terms(f"{base} {others}", question.language) for base, others in _SAID_AS.items())
    forms = next((group for group in groups if verb.phrase[0] in group), [])
    return replace(verb, forms=tuple((form,) for form in forms)), match[2]


class Expectations:
    def __init__(self, question: Question) -> None:
        asked = [(kind, match) for kind in _KINDS if (match := re.search(kind.asks, question.text, re.IGNORECASE))]
        self._offers = [kind.offers for kind, _ in asked]
        self.wants_a_kind = bool(asked)
        implied = {term for _, match in asked for term in analysis.terms(" ".join(match.groups()), question.language)}
        terms = tuple(term for term in question.terms if term.phrase[0] not in implied)
        self.verb, particle = _light_verb(question)
        if self.verb:
            terms = tuple(self.verb if term.phrase == self.verb.phrase else term for term in terms)
        self._offers += [rf"\b{particle}\b"] if particle else []
        # "What time is pickup?" is answered by "Pickup is at 3:10", which lacks the word "time".
        self.question = replace(question, terms=terms)
        self._asked = {part for term in terms for part in term.phrase}

    def are_met(self, text: str) -> bool:
        if text.rstrip("\"'”’) ").endswith(":"):
            return False
        if self._names_no_doer(text):
            return False
        rest = self.without_question(text)
        return self.says_more(text) and all(re.search(offer, rest, re.IGNORECASE) for offer in self._offers)

    def _names_no_doer(self, text: str) -> bool:
        """An order, "Stack the chairs", and a report of the question both have all of "Who stacks the chairs?"."""
        if not (asked := _WHO_DOES.match(self.question.text)):
            return False
        order, language = _ORDER.fullmatch(text), self.question.language
        is_order = order and analysis.terms(order[1], language) == analysis.terms(asked[1], language)
        return bool(is_order or _REPORTED.search(text))

    def says_more(self, text: str) -> bool:
        """Whether the text has anything of substance that the question lacks."""
        return bool(self.new_words(text))

    def new_words(self, text: str) -> list[str]:
        rest = self.without_question(text)
        words = [word for word in re.findall(r"[^\W_]+", rest.lower()) if word not in STOP_WORDS]
        return words + [name.lower() for name in _NAME_LIKE_A_STOP_WORD.findall(rest)]

    def without_question(self, text: str) -> str:
        """With `_` for each of the question's words."""
        language = self.question.language
        return re.sub(
            r"\w+",
            lambda word: "_" if self._asked.issuperset(analysis.terms(word[0], language)) else word[0],
            analysis.prepare(text),
        )
