"""The words that ask for a predicate, and which end of a relation a question names."""

import re
from collections.abc import Iterable, Sequence

from garner.knowledge import predicates
from garner.knowledge.findings import ATTENDEE, CANCELLED, CHILD, HANDLED_BY, MEMBER_OF, ORGANISATION, PLACE, TIME
from garner.knowledge.predicates import EMPLOYER, ROLE
from garner.recall.compiled.inquiry import Inquiry, Wants, Word
from garner.recall.compiled.words import WORD, content, root, roots, stem

# People ask in these words, though nobody would name a property so.
_ASKED_AS = {
    HANDLED_BY: "handles, responsible for, job, turn, duty, takes care of, looks after, covers, runs, "
    "deals with, takes out, puts out",
    ATTENDEE: "attends, goes to, comes to, joins, takes part in",
    PLACE: "takes place",
    TIME: "starts, begins",
    CANCELLED: "called off, skipped",
    MEMBER_OF: "belongs to, part of",
    EMPLOYER: "staff of",
    ROLE: "job, occupation",
    "lives in": "based in",
    "school": "goes to, attends, studies at, pupil at, student at",
    "age": "old",
    "height": "tall",
    "phone": "number",
    "mobile": "phone, phone number, number",
    "sister": "sibling",
    "brother": "sibling",
    "creator": "made by",
    "maker": "made by",
    "manufacturer": "made by",
    "cast": "starring, actor",
}
_ALSO_CALLED = {ORGANISATION: "organization company business firm startup", CHILD: "person"}
_KIND_OF_VALUE = {EMPLOYER: ORGANISATION, "lives in": "city town country place"}
# Only verbs that take one kind of thing. What Ada likes needn't be the language that was asked for.
_KIND_OF_OBJECT = {"drive": "car vehicle", "ride": "bike bicycle", "speak": "language", "teach": "subject"}
# These may go unmatched: "Where does Theo go to school?" says no more than "Theo's school".
_IDLE = frozenset(map(root, ("go", "get", "name", "called", "know", "please", "doing", "done", "ever")))

_PREPOSITIONS = frozenset({"as", "at", "for", "from", "in", "of", "on", "to", "with", "after"})
_TELLING = frozenset({"as", "on", "with"})
_PARTICLES = frozenset({"out", "after"})
_DOER_NOUN = re.compile(r"\w{3}[eo]rs?$")
_VERB = re.compile(r"\w(?:[^su]s|ed)$")


def unmatched(words: Iterable[Word], known: frozenset[str] = frozenset()) -> list[Word]:
    return [word for word in words if word.root not in known and word.root not in _IDLE]


def asking_for(inquiry: Inquiry, predicate: str, words: Sequence[Word]) -> tuple[str, list[Word]] | None:
    """The spelling of the predicate that the words use, and those words. Its last word is enough."""
    options = [
        (spelling, used)
        for spelling in spellings(predicate)
        if (used := [word for word in words if word.root in roots(spelling)])
        and (is_whole(spelling, used) or (spelling == predicate and root(content(spelling)[-1]) == used[-1].root))
        and _agrees(inquiry, spelling, used[-1])
    ]
    return max(options, key=_closeness, default=None)


def _agrees(inquiry: Inquiry, spelling: str, word: Word) -> bool:
    """To work at, to work as and to work on are three relations, and `born on` is no answer to "where"."""
    last, following = spelling.split()[-1], "".join(WORD.findall(inquiry.text[word.end :].lower())[:1])
    if last in _TELLING | _PARTICLES:
        return last in WORD.findall(inquiry.text.lower()) or (last == "on" and inquiry.wants is Wants.WHEN)
    return not (last in _PREPOSITIONS and following in _TELLING and not (inquiry.weekday or inquiry.period))


def _closeness(option: tuple[str, list[Word]]) -> tuple[int, int]:
    """The words "employees" and "employer" share a root, and point opposite ways."""
    spelling, used = option
    return len(used), len({word.stem for word in used}.intersection(map(stem, content(spelling))))


def is_whole(spelling: str, used: Iterable[Word]) -> bool:
    return roots(spelling) <= {word.root for word in used}


def spellings(predicate: str) -> tuple[str, ...]:
    return (*predicates.spellings(predicate), *filter(None, _ASKED_AS.get(predicate, "").split(", ")))


def subject_acts(spelling: str) -> bool | None:
    """True of `manages`, false of `manager` and `managed by`, and None of `email`, where nobody acts."""
    words = spelling.lower().split()
    if words[-1] in _PREPOSITIONS:
        return True
    if words[-1] == "by" or _DOER_NOUN.search(words[-1]):
        return False
    return True if len(words) == 1 and _VERB.search(words[0]) else None


def named_acts(inquiry: Inquiry, name: Sequence[Word], relation: Sequence[Word]) -> bool:
    """Whether the one named acts: "Who does Ada manage?", but not "Who manages Ada?" or "Ada's manager"."""
    text = inquiry.text.lower()
    if re.search(r"\bby (?:the )?$", text[: name[0].start]):
        return True
    if name[0].start > relation[0].start:
        return text.startswith("whose ")
    return not (is_owner(inquiry, name) or text[relation[-1].end :].startswith(" by"))


def is_owner(inquiry: Inquiry, name: Sequence[Word]) -> bool:
    """As in "Ada's hobbies" and "the hobbies of Ada"."""
    before, after = inquiry.text[: name[0].start], inquiry.text[name[-1].end :]
    return (
        after[:1] in ("'", "’") or name[0].text.lower() in ("our", "my") or bool(re.search(r"\bof (?:the )?$", before))
    )


def is_a(kind: str, noun: str) -> bool:
    return root(noun) in roots(f"{kind} {_ALSO_CALLED.get(kind, '')}")


def gives_a(predicate: str, noun: str) -> bool:
    return is_a(_KIND_OF_VALUE.get(predicate) or _KIND_OF_OBJECT.get(stem(predicate), ""), noun)


def kind_asked(inquiry: Inquiry, words: Sequence[Word]) -> Word | None:
    """The noun of "which companies". In "What depends on it?" the only word is the verb."""
    if len(words) == 1 and not re.match(r" (?:is|are|was|were)\b", inquiry.text[words[0].end :]):
        return None
    starts = {match.end() for match in re.finditer(r"\b(?:which|what) ", inquiry.text, re.IGNORECASE)}
    return next((word for word in words if word.start in starts), None)
