"""The one check of a finding against its evidence, whoever found it."""

import re

from msgspec import Struct
from msgspec.structs import replace

from garner.index.forgotten import words_of
from garner.intake.dream import days
from garner.intake.dream.backlog import Portion
from garner.intake.dream.finding import DroppedError, Fault, Finding
from garner.intake.dream.screening import LEFT_OUT
from garner.intake.dream.sources import Part
from garner.recall.compiled.words import is_stop_word, stem

_SHORTEST_QUOTE = 12  # bytes
_LONGEST = 2000
_TOKEN = re.compile(r"\d+(?:[.:,]\d+)*|[^\W\d_]+")
# How a summary begins a sentence. Any other capitalised word may be a name.
_OPENER = re.compile(
    r"\w+(?:ed|ing|ly)|use|keep|kept|chose|choose|user|person|agent|decision|reason|because|instead|however"
    r"|also|after|before|since|although|both|each|never|always|prefers?|switch|move|drop|avoid|go|no|not|yes",
    re.IGNORECASE,
)


class Checked(Struct, frozen=True):
    finding: Finding  # with its quote as the evidence spells it, and its dates as YYYY-MM-DD
    part: Part  # where the quote is, which says whose words they are


def check(portion: Portion, finding: Finding) -> Checked:
    part, quote = locate(portion, finding.quote)
    spoken = days.spoken(quote, part.day)
    allowed = {*(spoken or days.spoken(part.text, part.day)).values(), *([] if spoken else [part.day])}
    since, until = (_day(given, part, allowed) for given in (finding.since, finding.until))
    source = portion.source
    evidence = " ".join([source.title, source.project, source.author, *(part.text for part in portion.parts)])
    known = {stem(token) for token in _TOKEN.findall(evidence)}
    for text in (finding.text, finding.predicate, finding.value):
        if len(text) > _LONGEST or _names_more(_without_days(text, part, allowed), known):
            raise DroppedError(Fault.INVENTED)
    if finding.kind == "fact" and not _is_from(_without_days(finding.value, part, allowed), quote):
        raise DroppedError(Fault.INVENTED)
    value = days.spoken(finding.value, part.day).get(finding.value.strip(), finding.value)
    return Checked(replace(finding, quote=quote, value=value, since=since, until=until), part)


def locate(portion: Portion, quote: str) -> tuple[Part, str]:
    """Spacing may differ, and nothing else. A quote lies within one turn, and the first to say it owns it."""
    if len(quote.strip().encode()) >= _SHORTEST_QUOTE and len(quote) <= _LONGEST and LEFT_OUT not in quote:
        pattern = re.compile(r"(?<![A-Za-z0-9])" + r"\s+".join(map(re.escape, quote.split())) + r"(?![A-Za-z0-9])")
        for part in portion.parts:
            if found := pattern.search(part.text):
                return part, found[0]
    raise DroppedError(Fault.NO_QUOTE)


def is_mentioned(portion: Portion, name: str) -> bool:
    source = portion.source
    evidence = " ".join([source.title, source.project, *(part.text for part in portion.parts)])
    if not source.mode:
        evidence += f" {source.author}"
    return set(map(stem, words_of(name))) <= set(map(stem, words_of(evidence)))


def _day(given: str, part: Part, allowed: set[str]) -> str:
    day = next(iter(days.spoken(given, part.day).values()), None)
    if given and day not in allowed:
        raise DroppedError(Fault.INVENTED)
    return day or ""


def _without_days(text: str, part: Part, allowed: set[str]) -> str:
    text = " ".join(text.split())
    for phrase, day in days.spoken(text, part.day).items():
        if day not in allowed:
            raise DroppedError(Fault.INVENTED)
        text = text.replace(phrase, " ")
    return text


def _names_more(text: str, known: set[str]) -> bool:
    for found in _TOKEN.finditer(text):
        word = found[0]
        opens = text[: found.start()].rstrip(' "“(*-')[-1:] in ".!?:;"
        is_name = word != word.lower() and not is_stop_word(word) and not (opens and _OPENER.fullmatch(word))
        if (is_name or word[0].isdigit()) and stem(word) not in known:
            return True
    return False


def _is_from(value: str, quote: str) -> bool:
    """A value has no word of its own, in whatever case or script."""
    return {stem(word) for word in words_of(value) if not is_stop_word(word)} <= set(map(stem, words_of(quote)))
