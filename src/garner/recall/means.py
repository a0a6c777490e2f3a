"""What answers "How?": steps or a means, given for the very deed that was asked about. English only."""

import re

from garner.index import analysis
from garner.index.prose import plain
from garner.recall.coverage import Coverage
from garner.recall.expectations import Expectations
from garner.recall.vocabulary import IRREGULAR_FORMS, STOP_WORDS
from garner.rules.wording import MONTHS, WEEKDAYS

_ASKS_FOR_STEPS = re.compile(
    r"(?:.*\b(?:know|remember|me|explain) )?how (?:to|(?:do|did|can|could|should|would) (?:i|we|you|one))"
    r" (?:\w+ly |best )?(?P<deed>\w+)",
    re.IGNORECASE,
)
_PARTICIPLES = "|".join(["made|done|kept|set|put|written|taken", *(forms[-1] for forms in IRREGULAR_FORMS)])
# "How is Ada?" and "How did the trip go?" ask for news instead.
_ASKS_FOR_MANNER = re.compile(
    rf"how (?:(?:do|does|did|can)\b(?!.* (?:go|look|feel|do)\W*$)|(?:is|are|was|were) .* (?:\w+ed|{_PARTICIPLES})\b)",
    re.IGNORECASE,
)

_ENDING = re.compile(r"(?:(?<=\w{3})ing|(?<!e)ed|(?<!s)s)$")
_NUMBERED = re.compile(r"\s*\d+[.)] ")
_ANY_DEED = ("get", "go", "do", "use", "handle")  # these name no deed, so any order about the rest will do
_SAME_DEED = {"make": "create", "keep": "store", "write": "wrote"}

# The patterns below are matched on text in which `_` stands for each word of the question, and `§` for its deed.
_DETERMINER = r"(?:an?|the|your|my|our|its|their|this|these|each|every|any|all|some|both)"
_OPERATES = "click|press|type|run|use|open|select|choose|go|hit|tap|hold|drag|enter|call|try|set|turn|do"
_NO_VERB = "|".join([*sorted(STOP_WORDS), "now|since|once|although|however|suppose|every|many|most|see|note|fix"])
_ONE_MAY = r"\b(?:you|we|i)(?: can| must| should|(?:['’]ll| will| just)? (?:need|have) to)"
_OPENING = rf"(?:^|[.!?:,;] |{_ONE_MAY} )[^\w§]*(?:(?:just|then|please|first|simply|also|either) |\w[.)] )*"
_BARE_VERB = rf"(?!(?:{_NO_VERB})\b)[a-z]+\b(?<![^e]ed)(?<!\w\w\wing)(?<![^s]s)(?<!ly)"
_ORDER = (
    rf"{_OPENING}(?:(?:right.|double.)?(?:{_OPERATES})\b"
    rf"|(?:{_BARE_VERB} (?:and|or) )?(?:_|{_BARE_VERB}) (?:{_DETERMINER}|it|them|off|out|up|down|\d+)\b)"
)
_TO_TYPE = r"`|~~~|\b(?:ctrl|cmd|alt|shift) ?[+-] ?\w|\w -?> \w"
_STEP = rf"(?:{_ORDER}|{_TO_TYPE})"
_TIMES = "|".join([*MONTHS, *WEEKDAYS, "spring|summer|autumn|fall|winter|morning|evening|night|weekend|time|future"])
_NEW = rf"(?!(?:{_DETERMINER} )?\W*(?:_|(?:{_TIMES})s?\b))\W*\w"
_MANNER = (
    rf"\b(?:(?:by(?! (?-i:[A-Z]))|with|via|through|using|from|until) {_NEW}|(?:by|using) _"
    rf"|(?:in|into|on|onto|at|under|over) (?={_DETERMINER} |another |\d|`){_NEW}|\w{{3,}}(?<!on)(?<!al)(?<!ent)ly[.,])"
)
_IN_CLAUSE = r"(?:(?![.!?;] |, | (?:and|but|that|which|when|because) ).)"
_WISHED = r"(?:ability|support|unable|able|possible|how|fail\w*|forg[eo]t|remember|plan\w*|wanted|need\w*|ha[sv]e?)"
_IN_SENTENCE = r"(?:(?![.!?] ).){0,160}?"
# `OBJECT` is what the deed is done to.
_STEPS_FOR_IT = (
    # To reset it, hold the button.
    rf"(?:^|[.!?:] )\W*(?:in order to|to|how to|if you (?:want|wish|need|would like) to) "
    rf"§(?:OBJECT|(?= [^.]{{0,80}}_)){_IN_SENTENCE}(?:{_STEP}|, {_BARE_VERB} )",
    # There are two ways to reset it: …
    rf"\b(?:(?:ways|steps) to §|steps for §ing|_ can be §(?:ed)?)(?!\w)[^.:]{{0,80}}:.{{0,300}}?{_STEP}",
    # Hold the button to reset it.
    rf"{_STEP}{_IN_SENTENCE}(?<!\S)(?!{_WISHED} )\S+ (?:(?:to|which will|and then) §|for (?:\w+/)?§ing)OBJECT",
    # Choose "Reset router".
    rf"{_OPENING}(?:{_OPERATES})\b[^.]{{0,30}}[`\"“]§OBJECT",
    # Reset it with a pin. Reset it: unplug it and wait.
    rf"(?:{_OPENING}§|\b(?:i|we) §(?:ed)?|\bway to §)OBJECT"
    rf"(?:{_IN_CLAUSE}{{0,40}}?{_MANNER}|[^.:?]{{0,80}}(?=[:?]).{{0,300}}?{_STEP})",
    # You can reset it. To do this, hold the button.
    rf"{_OPENING}§OBJECT[^.]{{0,160}}(?:\. to do (?:this|so|that)|,(?: and)? then)\b",
    # It is reset by holding the button.
    rf"_ (?:is|are|can be|should be|must be) (?:\w+ly )?§(?:ed)? (?:\w+ ){{0,3}}?{_MANNER}",
)
# The red button resets it.
_DOES_IT = (
    r"(?:^|[.!?,] )(?P<doer>(?:(?!\bthis\b)[^.,:]){1,80}?)"
    rf" (?:§s(?= {_DETERMINER} | _)|lets you §|allows you to §)OBJECT"
)
# A condition, or one new word as in "Ada takes it black" and "Ada cycles to school".
_CIRCUMSTANCE = r"_ (?:when|whenever|if|as|based on)\b|^(?:the )?_ (?:(?:\w+ ){0,2}_ \w+\.?$|\w+(?:s|ed) to _)"


class Means:
    def __init__(self, expectations: Expectations, coverage: Coverage) -> None:
        self._expectations = expectations
        self._coverage = coverage
        self._language = expectations.question.language
        asked = _ASKS_FOR_STEPS.match(expectations.question.text)
        self._wants_steps = bool(asked)
        word = asked["deed"].lower() if asked else ""
        deed = next((term for term in coverage.terms if term.word.lower() == word and word not in _ANY_DEED), None)
        self._deeds = {phrase[0] for phrase in (deed.phrase, *deed.forms)} if deed and asked else set()
        self._deeds.update(analysis.terms(_SAME_DEED.get(word, ""), self._language))
        # The deed must be done to what the question names, unless it names nothing else.
        thing = r"(?:_|it\b|them\b|one\b)" if deed and deed.is_content else "_"
        self._object = r"(?!\w)" + rf"(?: [^\s.,:;]+){{0,3}}? \W*{thing}" * (len(coverage.terms) > 1)

    def are_in(self, quote: str, label: str) -> bool:
        """`label` is the heading or the line that the quote stands under."""
        said, label = self._masked(quote), self._masked(label)
        if not self._wants_steps:
            return bool(_has(r"\bhow\b.*_", label)) or self._tells_manner(quote, said)
        if not self._deeds:
            return bool(_has(rf"{_STEP}|_{_IN_CLAUSE}*?{_MANNER}", said))
        is_step = _has(f"{_ORDER}|```|~~~", said) or _NUMBERED.match(quote)
        if _has(r"^```.*§", said) or (is_step and _has(f"§(?:ing)?{self._object}", label)):
            return True
        if any(_has(form.replace("OBJECT", self._object), said) for form in _STEPS_FOR_IT):
            return True
        does = _has(_DOES_IT.replace("OBJECT", self._object), said)
        return bool(does and self._expectations.says_more(does["doer"]))

    def _masked(self, markdown: str) -> str:
        """Code stays marked, and each line of a list opens a clause."""
        lines = re.sub(r"(?<![.!?:,])\n(?=\s*(?:[-*+]|\d+[.)]) )", ";\n", markdown)
        words = re.split(r"([^\W_]+)", plain(lines.replace("§", "").replace("`", "§")).replace("§", "`"))
        for position in range(1, len(words), 2):
            if not self._deeds.isdisjoint(analysis.terms(words[position], self._language)):
                words[position] = "§" + "".join(_ENDING.findall(words[position]))
        return self._expectations.without_question("".join(words))

    def _tells_manner(self, quote: str, said: str) -> bool:
        terms = [term.phrase for term in self._coverage.terms if term.is_content]
        has_it = self._coverage.found_in(plain(quote)).issuperset(terms[-1:])
        return has_it and bool(_has(rf"_{_IN_CLAUSE}{{0,40}}?{_MANNER}|{_CIRCUMSTANCE}", said))


def _has(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)


def asks_how(question: str) -> bool:
    return bool(_ASKS_FOR_STEPS.match(question) or _ASKS_FOR_MANNER.match(question))
