"""Dataview's fields: `name:: value` on a line of its own, `[name:: value]` and `(name:: value)`."""

import re
from collections.abc import Iterator

from garner.knowledge.conventions.housekeeping import is_housekeeping
from garner.knowledge.conventions.source import Source, lines
from garner.knowledge.conventions.values import facts_of
from garner.knowledge.findings import Stated
from garner.markdown.model import Block, Kind

_NAME = r"[*_]{0,2}+(?P<name>[^\W\d_][\w ./'-]{0,40}?)[*_]{0,2}::(?!:)(?:\*\*|__)?"
# Without a space after the colons it is more likely `std::vector`.
_WHOLE_LINE = re.compile(rf"[^\w\s\[(\0]{{0,2}}+ ?{_NAME}(?=\s|\[\[|$)")
_OPENING = re.compile(rf"(?:(?<![\[\]])\[|(?<![\w\]])\((?=[^:]{{1,44}}::[\s\[\d])){_NAME}")
_NAME_WORDS = 4
_CLOSERS = {"[": "]", "(": ")"}


def read(source: Source) -> Iterator[Stated]:
    for block in source.blocks:
        if "::" in block.text and block.kind in (Kind.PARAGRAPH, Kind.ITEM) and not block.task:
            for name, value, quote, line in _fields(block, source.is_day):
                if len(name.split()) <= _NAME_WORDS and not is_housekeeping(name, value):
                    yield from facts_of(name, value, quote, line)


def _fields(block: Block, is_day: bool) -> Iterator[tuple[str, str, str, int]]:
    in_bullet = False
    for number, text, safe in lines(block):
        if whole := _WHOLE_LINE.match(safe):
            if not in_bullet:
                yield whole["name"].strip(), text[whole.end() :].strip(), text, number
            continue
        # Logseq writes a bullet's own properties under its text. They say nothing of the page.
        in_bullet |= block.kind is Kind.ITEM and not is_day
        for opening in _OPENING.finditer(safe):
            if end := _closing(safe, opening.start()):
                quote = text[opening.start() : end + 1]
                yield opening["name"].strip(), text[opening.end() : end].strip(), quote, number


def _closing(text: str, start: int) -> int | None:
    opener, depth = text[start], 0
    for position, character in enumerate(text[start : start + 1000], start):
        depth += (character == opener) - (character == _CLOSERS[opener])
        if not depth:
            return position
    return None
