"""Questions that only name a thing, "What is X?" and "What does X do?". Most text that holds the name is no answer."""

import re
from enum import IntEnum

from garner.index.passages import HEADING_SEPARATOR
from garner.index.prose import plain
from garner.knowledge.conventions.values import LINK
from garner.recall import properties
from garner.recall.expectations import Expectations
from garner.recall.results import Hit
from garner.recall.vocabulary import STOP_WORDS

_NAME = r"(?P<name>[\w.'’/+#-]+(?: [\w.'’/+#-]+){0,3}?)"
_ARTICLE = r"(?:(?:an?|the) )?"
_ASKS_PURPOSE = (
    rf"what (?:does|do) {_ARTICLE}{_NAME} do",
    rf"what(?:['’]s| is| are) {_ARTICLE}{_NAME} (?:used )?for",
)
_ASKS_MEANING = (rf"what(?:['’]s| is| are) (?:an? )?{_NAME}", rf"define {_ARTICLE}{_NAME}")
_ASKS_ANYTHING = (rf"(?:tell me about|explain|describe) {_ARTICLE}{_NAME}",)
# "What is Ada reading?" and "What is Ada's allergy?" ask for a fact, but "What is Boyle's Law?" doesn't.
_A_FACT = re.compile(r"^[A-Z].* [a-z]+(?:ing|ed)\b|['’]s? (?!law\b|rule\b|principle\b|theorem\b|razor\b)[a-z]")

# A verb in -s. What follows it tells "Sorts files" from "Photos of the trip".
_ACTS = (
    r"(?:\w+ly )?(?!(?:was|has|its|this|his|likes|loves|hates|prefers|wants|needs)\b)[a-z]+[^\Wsu]s "
    r"(?!(?:of|from|for|about|and|or|are|were|have|can|will)\b)"
)
_USED = r"used (?:to|for|in|as|by)\b"
_IS = (
    rf"(?:(?:is|are|was|were) (?:\w+ly |just )?(?:(?:an?|the|one of|our|my|when|how|what|where|short for) |{_USED})"
    r"|are (?:[\w-]+ ){0,2}\w+s (?:that|which|of|for|with|in|to)\b|means? |refers? to|stands for)"
)
_ASIDE = r"(?: ?\([^()]*\)|,[^,]{1,60},)?"
_GLOSS = rf"(?:an? |{_USED}|{_ACTS}|(?:it|he|she|they|this(?: \w+)?) (?:{_IS}|{_ACTS}))"
_NOT_PROSE = re.compile(rf"`[^`]*`|\{{\{{[^{{}}]*\}}\}}|{LINK}")
_SUMMARIES = ("synopsis", "summary", "description", "short description", "definition", "overview", "abstract", "about")


class Fit(IntEnum):
    NONE = 0
    ACTS = 1  # something that it does, which may be a detail
    DEFINES = 2
    INTRODUCES = 3  # its own note or section opens by saying what it is


class Subject:
    """The thing asked about. Patterns are matched on text in which `_` stands for each word of the question."""

    def __init__(self, name: str, expectations: Expectations, *, by_deeds: bool, is_strict: bool) -> None:
        self.is_strict = is_strict  # only a description answers
        self._by_deeds = by_deeds
        self._masked = expectations.without_question
        self._name = r"(?:['’]s)?\W{1,2}".join("_" * self._masked(name).count("_")) + r"(?![\w-])[\"'”’]?"

    def is_named_by(self, label: str) -> bool:
        """Whether a title or heading is its name and no more."""
        return bool(re.fullmatch(rf"(?:.*/)?\W*{_ARTICLE}{self._name}\W*", self._masked(plain(label)), re.IGNORECASE))

    def fit(self, source: Hit, start: int, end: int) -> Fit:
        quote = source.text[start:end]
        if properties.is_description(quote):
            return Fit.INTRODUCES if self.is_named_by(source.title) else Fit.NONE
        if not re.search(r"[^\W\d_]", self._masked(plain(_NOT_PROSE.sub("", quote)))):
            return Fit.NONE
        said, opens = self._masked(plain(quote)), properties.are_all(source.text[:start])
        *above, heading = (source.title, *filter(None, source.heading.split(HEADING_SEPARATOR)))
        is_summary = plain(heading).lower() in _SUMMARIES and any(map(self.is_named_by, above[-1:]))
        defines, acts = self._defines(said), self._acts(said)
        if opens and (is_summary or self.is_named_by(heading)):
            is_gloss = re.match(_GLOSS, plain(quote), re.IGNORECASE) and not properties.are_all(quote)
            if defines or acts or is_gloss or (is_summary and said.endswith(".")):
                return Fit.INTRODUCES
        return Fit.DEFINES if defines else Fit.ACTS if acts and self._by_deeds else Fit.NONE

    def _defines(self, said: str) -> bool:
        name = self._name
        opening = rf"(?:in [^,]{{1,40}}, )?[^\w]*{_ARTICLE}{name}"
        forms = (
            rf"^{opening}(?: \w+)?{_ASIDE} {_IS}",
            rf"^{opening}{_ASIDE}(?: ?[:=–—|]| -|, (?:an?|the|or)\b| {_USED}| an? ) ?\W*[^\W_]",
            rf"\b(?:called|known as|th(?:is|at) is|that['’]s) {_ARTICLE}\W?{name}(?! \w)",
        )
        return any(re.search(form, said, re.IGNORECASE) for form in forms)

    def _acts(self, said: str) -> bool:
        subject = rf"\W*(?:the {self._name}(?: \w+)?|{_ARTICLE}{self._name}){_ASIDE}"
        return bool(re.match(rf"{subject} (?:{_ACTS}|_ |(?:allow|let|help)s? )", said, re.IGNORECASE))


def subject_of(expectations: Expectations) -> Subject | None:
    question = expectations.question
    text = re.sub(r"[`\"“”]", "", question.text).rstrip("?.! ")
    for forms in () if question.period else (_ASKS_PURPOSE, _ASKS_MEANING, _ASKS_ANYTHING):
        name = next((match["name"] for form in forms if (match := re.fullmatch(form, text, re.IGNORECASE))), "")
        if name and not _A_FACT.search(name) and not any(word in STOP_WORDS for word in name.split()):
            is_strict = forms is not _ASKS_ANYTHING
            return Subject(name, expectations, by_deeds=forms is _ASKS_PURPOSE, is_strict=is_strict)
    return None
