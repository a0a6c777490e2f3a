"""Sentences that are only a relation and its links: `Owner: [[Ada]]`, `Lives in [[Oslo]]`, `Engineer at [[Acme]]`."""

import re
from collections.abc import Iterator

from garner.knowledge.conventions.labels import LABEL, names_predicate
from garner.knowledge.conventions.source import Source, lines
from garner.knowledge.conventions.values import LINKS, STAMP, facts_of
from garner.knowledge.findings import Stated
from garner.knowledge.predicates import EMPLOYER, MEMBER, ROLE, canonical, is_known

_PHRASE = r"(?P<phrase>[A-Z][\w-]*+(?: [\w-]++){0,4}+) "
_SENTENCE = re.compile(
    rf"(?:^|(?<=[.!?] ))(?:{LABEL}|{_PHRASE})(?P<links>{LINKS})(?P<stamp> (?i:{STAMP.pattern}))?(?:\.(?= |$)|$)"
)
_RELATION = re.compile(r" (?:at|by|for|in|of|on|to|with)$")
_JOB = re.compile(
    r"(?!.*\b(?:former|formerly|previous|previously|ex|was|retired|future|not|met|ask|call|the|an?|with|to)\b)"
    r"(.*\b(?:c[eoftim]o|vp|president|director|manager|head|lead|engineer|developer|designer|scientist|researcher"
    r"|analyst|architect|accountant|lawyer|teacher|professor|nurse|doctor|intern)\b.*) at",
    re.IGNORECASE,
)
_MAP = re.compile(r"(?:home|start here|readme|dashboard)$|.*\b(?:index|moc|map of contents?|contents)$", re.IGNORECASE)


def read(source: Source) -> Iterator[Stated]:
    for block in source.prose:
        if block.links and block.depth <= 1:  # a nested item is about its parent
            for number, text, safe in lines(block):
                for sentence in _SENTENCE.finditer(safe):
                    yield from _facts(sentence, text[sentence.start() : sentence.end()], number, source)


def _facts(sentence: re.Match[str], quote: str, line: int, source: Source) -> Iterator[Stated]:
    label, phrase, stamp = sentence["label"], sentence["phrase"], sentence["stamp"] or ""
    links = sentence["links"] + stamp
    if label and names_predicate(label) and (canonical(label) == MEMBER or not _is_a_map(source)):
        yield from (fact for fact in facts_of(label, links, quote, line) if fact.link)
    elif phrase and not source.is_day:  # in a diary the subject left out is its writer
        if _RELATION.search(phrase) and is_known(phrase):
            yield from facts_of(phrase, links, quote, line)
        elif job := _JOB.fullmatch(phrase):
            yield from facts_of(ROLE, job[1] + stamp, quote, line)
            yield from facts_of(EMPLOYER, links, quote, line)


def _is_a_map(source: Source) -> bool:
    """In a note that is there to lead to others, a label only groups links."""
    return any(map(_MAP.match, (source.title, *source.values("type"), *source.values("tags"))))
