"""What a note's lines say is so, each as a subject and its values. What is past, supposed or quoted says nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import add

from msgspec import Struct
from msgspec.structs import replace

from garner.index.analysis import terms
from garner.index.prose import plain
from garner.knowledge.conventions.source import without_marker, without_org_code
from garner.markdown.fingerprint import cells
from garner.markdown.model import Block, Kind
from garner.recall.vocabulary import STOP_WORDS
from garner.rules.wording import WEEKDAYS
from garner.upkeep.lint.examined import Examined
from garner.upkeep.lint.values import SPELLED, STATES, Value, letter_runs, listed, state, values_in

SENTENCE, FIELD, CELL, CHANGE = "sentence", "field", "cell", "change"

_LONGEST = 200
_MOST_WORDS = 10
_MOST_COLUMNS = 12
# These only join a subject to its value, so `runs on port 80` and `uses port 80` are one claim.
_LINKING = "is|are|has|have|runs?|uses?|listens?|holds?|contains?|includes?|sits|lives|serves|stands|happens|takes"
_STATING = (
    "costs?|ends|starts|begins|expires|renews|opens|closes|keeps?|lasts|rotates|meets|pays?|weighs|supports|needs"
    "|requires|allows|owns|charges|launches|ships|retains|lists|tracks|stores|earns|employs|seats|leaves|backs|syncs"
)
_CHANGING = (
    "moved|changed|switched|upgraded|downgraded|raised|lowered|increased|reduced|bumped|rescheduled|extended|set"
    "|updated|pushed|postponed|migrated|went|rose|dropped"
)
_FILLER = frozenset(
    f"{_LINKING.replace('s?', 's|run|use|listen|hold|contain|include')}|{_CHANGING}|now|currently|still|every|today"
    "|total|only|exactly|status|scheduled".split("|")
)
_VERB = re.compile(rf"(?<=\S) (?:{_LINKING}|{_STATING})\b")
_CHANGE = re.compile(rf"\b(?:{_CHANGING})\b.* (?:to|till) |\bnow\b", re.IGNORECASE)
_NOW = re.compile(r"\bnow\b", re.IGNORECASE)
_FROM = re.compile(r" from (?:(?! to ).){1,30}(?= to )")
_SWITCHED = re.compile(r"(?:I |We )?(\w+(?:ed)) (.{1,60}?)(?: today)?\.?", re.IGNORECASE)
_FIELD = re.compile(r"([^\W\d][^:.!?]{0,50}?)::? +(\S.*)")
_HEDGED = re.compile(
    r"\b(?:if|when|unless|until|before|after|was|were|had|used to|previously|formerly|would|could|should|might"
    r"|can|will|not|no|never|or|example|e\.g|say|suppose|about|around|roughly|approximately|least|most|than|some"
    r"|may(?! \d)|means|usually|often|sometimes|maybe|probably|old|but|(?:is|are) \w+ed in)\b|n['’]t\b|[?~<>=≈{]",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\W*(?:it|its|this|that|these|those|they|their|he|she|his|her|here|you|your|an?|each|to|for)\b", re.I
)
_OPENS_ASIDE = "as of|since|from|was|previously|formerly|until|see|source|per"
_ASIDE = re.compile(
    rf"~~.+?~~| ?\((?:{_OPENS_ASIDE}|\[*\d{{4}}-\d\d)[^()]*+\)"
    r"|,? as of \d{4}-\d\d(?:-\d\d)?|^\W*\d{4}-\d\d-\d\d\W+|\"[^\"]*+\"|“[^”]*+”",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?:[^.!?;]|[.!?](?=\S))++[.!?;]?")
_MAY_HOLD_ASIDE = re.compile(rf'~~|"|“|-\d\d|\((?i:{_OPENS_ASIDE})')
_DIGIT = re.compile(r"\d")
_VERBS = frozenset(
    form.encode()
    for verb in f"{_LINKING}|{_STATING}".split("|")
    for form in (verb.removesuffix("?"), verb.removesuffix("s?"))
)
_LABEL_END = re.compile(r":(?![^\W_]|/)(?<!^- :)(?=\s*\S)")  # with something before it, and after
_TELLING = frozenset(word.split()[-1].encode() for word in (*SPELLED, *WEEKDAYS, *STATES) if len(word) > 2)
_WORD = re.compile(r"\w+(?:[./-]\w+)*")
_NAME = re.compile(r"(?<!^)\b(?!I\b)[A-Z]\w|^(?!The |Our |My |We |There |All )[A-Z]\w")


class Claim(Struct, frozen=True, array_like=True):
    form: str
    line: int
    words: tuple[str, ...]  # its subject, as sorted stems
    values: tuple[Value, ...]
    named: bool = False  # whether it names what it is about, so that it reads the same anywhere
    row: tuple[str, ...] = ()  # a cell's: the words of its row's first cell
    place: str = ""  # the headings and the item that it stands under
    dated: bool = False  # it is a record of one day


@lru_cache(maxsize=65_536)
def _stem(word: str, language: str) -> str:
    return "" if word in STOP_WORDS or word in _FILLER else "-".join(terms(word, language))


def words_of(text: str, language: str) -> tuple[str, ...]:
    # A lone capital is a name, as in `plan A`.
    stems = (w if len(w) == 1 and w.isupper() and w != "I" else _stem(w.lower(), language) for w in _WORD.findall(text))
    return tuple(sorted(set(stems) - {""}))


def claims(note: Examined) -> list[Claim]:
    found: list[Claim] = []
    head: list[str] = []
    parents: list[Block] = []
    for block in note.blocks:
        if parents:
            parents = [one for one in parents if one.depth < block.depth and block.kind is not Kind.HEADING]
        if block.kind is Kind.TABLE_HEAD:
            head = [plain(cell) for cell in cells(block.text)]
            parents = [block]
        elif not (block.hold or block.quoted or (block.task and not (block.task.done and note.is_log))):
            read = _cells(note, block, head) if block.kind is Kind.ROW else _prose(note, block)
            if (said := list(read)) and not note.is_shelved(block):
                place = "\n".join([*note.source.headings_over(block.first), *(one.key for one in parents)])
                dated = note.is_log or note.source.date_at(block.first) is not None
                found += [replace(claim, place=place, dated=dated) for claim in said]
        if block.kind is Kind.ITEM or (block.kind is Kind.PARAGRAPH and block.text.rstrip("*_ ").endswith(":")):
            parents.append(block)
    return found


def sentences(block: Block) -> Iterator[tuple[int, str]]:
    """Each with the line on which it starts. A line that is a field stands alone."""
    return ((block.first + row, sentence) for row, sentence in _sentences(block.text))


def _sentences(markdown: str) -> Iterator[tuple[int, str]]:
    rows = [plain(_without_asides(row)) for row in without_marker(without_org_code(markdown)).split("\n")]
    ends = [";\n" if ": " in after and _FIELD.match(after) else "\n" for after in [*rows[1:], ""]]
    text = "".join(map(add, rows, ends, strict=False))
    for found in _SENTENCE.finditer(text):
        sentence = " ".join(found[0].split()).rstrip(";")
        if 0 < len(sentence) <= _LONGEST:
            yield text.count("\n", 0, found.end() - len(found[0].lstrip())), sentence


def _without_asides(text: str) -> str:
    return _ASIDE.sub("", text) if _MAY_HOLD_ASIDE.search(text) else text


def _prose(note: Examined, block: Block) -> list[Claim]:
    if block.kind not in (Kind.PARAGRAPH, Kind.ITEM) or not _may_hold_value(block.text):
        return []
    is_dated = note.is_log or note.source.date_at(block.first) is not None
    said = _read(block.text, is_dated, note.policy.language) if is_dated or _may_state(block.text) else ()
    return [replace(claim, line=block.first + claim.line) for claim in said]


def _may_state(markdown: str) -> bool:
    """Whether it has a verb or a label that `_stated` could find, which is far quicker to tell than its sentences."""
    return bool(_LABEL_END.search(markdown)) or not _VERBS.isdisjoint(letter_runs(markdown))


def _may_hold_value(text: str) -> bool:
    if "," in text or " and " in text or " & " in text or _DIGIT.search(text) or "day" in text:
        return True
    words = letter_runs(text)
    return not _TELLING.isdisjoint(words) or words[-1:] in ([b"on"], [b"up"])


@lru_cache(maxsize=16_384)  # notes made from one form repeat its text
def _read(markdown: str, is_dated: bool, language: str) -> tuple[Claim, ...]:
    """Their lines count from 0."""
    said = []
    for row, sentence in _sentences(markdown):
        read = _changed(sentence) if is_dated else None
        if read := read or (_stated(sentence) if _may_hold_value(sentence) else None):
            form, subject, values = read
            if values and 0 < len(words := words_of(subject, language)) <= _MOST_WORDS:
                said.append(Claim(form, row, words, tuple(values), bool(_NAME.search(subject))))
    return tuple(said)


_Read = tuple[str, str, list[Value]]  # its form, its subject and its values


def _stated(sentence: str) -> _Read | None:
    if verb := _VERB.search(sentence.partition(": ")[0]):
        form, subject, rest = SENTENCE, sentence[: verb.end()], sentence[verb.end() :]
    elif field := _FIELD.fullmatch(sentence):
        form, subject, rest = FIELD, field[1], field[2]
    else:
        return None
    if _POINTS_BACK.match(sentence) or _HEDGED.search(sentence):
        return None
    rest = re.sub(r"^[ :]*(?:(?:now|currently|still) )?", "", rest)
    if whole := state(rest):
        return form, subject, [whole]
    values, others = values_in(rest)
    if not values and (whole := listed(rest)):
        return form, subject, [whole]
    return form, f"{subject} {others}", values


def _changed(sentence: str) -> _Read | None:
    """A log tells of a change in the past tense: `Moved Grafana from port 3000 to 3001`, `Disabled the timer`."""
    sentence = re.split(r",? (?:because|since|so|after|as|but) |, | [–—-] ", sentence)[0]
    if _HEDGED.search(sentence) or re.search(
        r"(?i)\b(?:plan|want|need|going|thinking|consider)\w* (?:to|of)\b", sentence
    ):
        return None
    if _CHANGE.search(sentence):
        old = _FROM.search(sentence)
        before, to, after = _FROM.sub("", sentence).rpartition(" to ")
        values, others = values_in(after) if to else ([], "")
        if values:
            return CHANGE, f"{before} {values_in(old[0])[1] if old else ''} {others}", values
        if _NOW.search(sentence) and (stated := _stated(sentence)):
            return CHANGE, stated[1], stated[2]
    if (switched := _SWITCHED.fullmatch(sentence)) and (whole := state(switched[1])):
        return CHANGE, switched[2], [whole]
    return None


def _cells(note: Examined, block: Block, head: list[str]) -> Iterator[Claim]:
    name, *rest = [plain(_without_asides(cell)) for cell in cells(block.text)[:_MOST_COLUMNS]]
    if not (row := words_of(name, note.policy.language)) or len(row) > _MOST_WORDS:
        return
    for column, cell in zip(head[1:], rest, strict=False):
        if len(cell) > _LONGEST or _HEDGED.search(cell):
            continue
        values, others = values_in(cell)
        if not values and (whole := state(cell) or listed(cell)):
            values, others = [whole], ""
        if values and len(words := words_of(f"{name} {column} {others}", note.policy.language)) <= _MOST_WORDS:
            yield Claim(CELL, block.first, words, tuple(values), True, row)
