"""What answers "Why?": a cause or a purpose, given for the very thing that was asked about. English only."""

import re
from collections.abc import Iterator

from garner.index.prose import plain
from garner.index.statements import prose_sentences
from garner.recall.coverage import Coverage
from garner.recall.expectations import Expectations

_ASKS_WHY = re.compile(r"(?:.*\b(?:know|remember|me|explain) )?(?:why|how come)\b", re.IGNORECASE)

_SUBJECT = r"(?:i|we|you|he|she|it|they|there|this|nobody|no one)\b"
_CLAUSE = rf"(?:{_SUBJECT}|(?:\S+ ){{1,4}}(?:is|are|was|were|has|have|had|can|will|would|\w+n['’]t|\w+ed)\b)"
_NO_VERB = r"(?:an?|the|my|our|your|his|her|its|their|this|that|these|those|each|all|any|some|it|them|me|us|you)\b"
_CAUSE_FOLLOWS = re.compile(
    r"\b(?:because|due to|owing to|thanks to|caused by|as a result of|on account of|for the sake of|otherwise|or else"
    r"|in order to|so that|so as to|in case|to (?:avoid|prevent|ensure)"
    r"|(?<!some )(?<!no )reasons?\b[^.]*?(?: is| was|:)"
    rf"|since(?= {_CLAUSE})|as(?= {_SUBJECT})|(?<=, )as(?= {_CLAUSE})|(?<=\w )(?<!and )so(?= {_SUBJECT}| {_NO_VERB})"
    r"|for(?= (?:its|their|\w+(?:ity|ety|ness)|speed|convenience|performance|\w+ reasons)\b))(?!\w)",
    re.IGNORECASE,
)
_EFFECT_FOLLOWS = re.compile(
    r"(?:^|[,;—–] ?|\band )so\b|\b(?:therefore|thus|hence|consequently|as a result(?! of)|in which case"
    r"|(?:which|that|this)(?: is|['’]s| was) why|(?:which|that|this) (?:means|meant)|caus(?:es|ing|ed(?! by))"
    r"|(?:leads?|led) to)\b",
    re.IGNORECASE,
)
# These are in most sentences, so they must come straight after the question's words and few others.
_BESIDES = 3
_PURPOSE = re.compile(rf"(?<=\w)(?:,? to(?= (?!{_NO_VERB})[a-z]+ \w)|(?::| ?[—–]| -)(?= ?(?i:(?!this){_CLAUSE})|$))")
_CHOICE = re.compile(
    r"\b(?:cho(?:ose|se|sen)|pick(?:s|ed)?|prefer\w*|went with|moved|left|switched)\b.*? for\b", re.IGNORECASE
)
_OPENS_WITH_PURPOSE = re.compile(r"to (?=[a-z]+ [^,]+,)", re.IGNORECASE)
# "We dropped the van. It was too slow."
_JUDGES = re.compile(
    r"(?:it|this|that|they|doing (?:so|this|that))\b[^,]{0,30}?"
    r"\b(?:too|enough|way|will|would|\w+er than|(?:cheap|fast|easi|saf|bett|simpl)er"
    r"|(?:sav|help|prevent|avoid|ensur|stop|reduc)e?[sd]|keeps|kept|lets|allows|makes)\b",
    re.IGNORECASE,
)
# "Wedge the clay. Air bursts a pot." What follows advice is its reason, unless that is more advice or an example.
_ASKS_OF_ADVICE = re.compile(
    r"why (?:(?:should|must|do|would) (?:i|we|you) |(?!is|are|was|were|do|did|has|have|can))(\w+)", re.I
)
_STATES = re.compile(
    rf"(?!for (?:example|instance)|e\.g|if |when |also )(?:{_CLAUSE}|(?:\S+ ){{1,2}}(?:\w+[^\Wsu]s|force|help|make) )",
    re.I,
)
_INTRODUCES_REASONS = re.compile(r"\b(?:why|reasons?|rationale|motivation|advantages|benefits)\b", re.IGNORECASE)
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:no|not|never|cannot|without|only|un\w+(?:ed|ble)|(?:fail|lack|stop|avoid|refus)\w*)\b", re.I
)
_DENIES = re.compile(r"n['’]t\b|\b(?:no|not|never|cannot)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:it|they|he|she|them|him|her)\b|^ ?(?:is|are|was|were|has|have)\b", re.IGNORECASE)


class Reasons:
    def __init__(self, expectations: Expectations, coverage: Coverage) -> None:
        self._expectations = expectations
        self._coverage = coverage
        content = [term for term in coverage.terms if term.is_content]
        self._terms = [term.phrase for term in (content if len(content) > 1 else coverage.terms)]
        advised = _ASKS_OF_ADVICE.match(expectations.question.text)
        self._advice = f"{advised[1]} ".lower() if advised else None
        self._is_negative = bool(_DENIES.search(expectations.question.text))

    def are_in(self, quote: str, label: str) -> bool:
        """`label` is the heading or the line that the quote stands under."""
        # Code stays marked, so that "set it to `false` first" isn't read as a purpose.
        sentences = [plain(quote[start:end].replace("`", "'")) for start, end in prose_sentences(quote)]
        if _INTRODUCES_REASONS.search(label) and self._is_asked_effect(label, "") and sentences:
            return self._expectations.says_more(" ".join(sentences))
        return any(
            self._expectations.says_more(cause) and self._is_asked_effect(effect, cause)
            for before, sentence, after in zip([label, *sentences], sentences, _rests(sentences), strict=False)
            for effect, cause in self._readings(before, sentence, after)
        )

    def _readings(self, before: str, sentence: str, after: str) -> Iterator[tuple[str, str]]:
        """Each way to take the sentence as an effect and its cause."""
        for cue in filter(None, (*_CAUSE_FOLLOWS.finditer(sentence), _OPENS_WITH_PURPOSE.match(sentence))):
            effect, cause = sentence[: cue.end()], f"{sentence[cue.end() :]} {after * sentence.endswith(':')}"
            yield effect, cause
            if not self._expectations.says_more(sentence[: cue.start()]):  # "Because…" or "This is because…"
                cause, _, rest = cause.partition(", ")
                yield from ((f"{effect} {rest}", cause), (f"{before} {effect}", cause))
        for cue in _EFFECT_FOLLOWS.finditer(sentence):
            yield sentence[cue.end() :], sentence[: cue.start()] if cue.start() else before
        for cue in _PURPOSE.finditer(sentence):
            effect = sentence[: cue.start()]
            ends_with_it = self._coverage.found_in(" ".join(effect.split()[-2:]))
            if ends_with_it and len(self._expectations.new_words(effect.rpartition(", ")[2])) <= _BESIDES:
                yield effect, sentence[cue.end() :] or after
        if choice := _CHOICE.search(sentence):
            yield sentence[: choice.end()], sentence[choice.end() :]
        asks = sentence.endswith("?") and (_INTRODUCES_REASONS.search(sentence) or _CAUSE_FOLLOWS.search(after))
        advises = self._advice and sentence.lower().lstrip("0123456789. ").startswith(self._advice)
        if asks or _JUDGES.match(after) or (advises and _STATES.match(after)):
            yield sentence, after

    def _is_asked_effect(self, effect: str, cause: str) -> bool:
        """In "The shelf is glass, so go gently", that it is glass is the cause, and has no reason."""
        if self._is_negative and not _NEGATION.search(effect):
            return False
        found = self._coverage.found_in(effect).intersection(self._terms)
        elsewhere = self._coverage.found_in(cause).intersection(self._terms) - found
        stands_in = self._terms[:-1] if _PRONOUN.search(effect) else self._terms[:1]
        return found.issuperset(self._terms[-1:]) and elsewhere.issubset(stands_in)


def asks_why(question: str) -> bool:
    return bool(_ASKS_WHY.match(question))


def _rests(sentences: list[str]) -> Iterator[str]:
    return (" ".join(sentences[position + 1 :]) for position in range(len(sentences)))
