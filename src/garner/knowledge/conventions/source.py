"""A note as the conventions see it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from garner.index.prose import plain
from garner.markdown.dates import date_in_name, read_date
from garner.markdown.fingerprint import ITEM_START
from garner.markdown.links import note_name
from garner.markdown.model import Block, Kind

_PROSE = (Kind.PARAGRAPH, Kind.ITEM)
_YEAR = re.compile(r"\d{4}")
_CALENDAR_WORDS = re.compile(
    r"(?i)(?<=\d)(?:st|nd|rd|th)|\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|of"
    r"|(?:jan|feb)(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|oct|nov|dec)(?:[eo]m?ber)?)\b"
    r"|[\W_年月日년월일]"
)
_CODE_SPAN = re.compile(r"(`++).+?(?<!`)\1(?!`)", re.DOTALL)
# Logseq's `#+BEGIN_SRC` blocks, whose start or end may be outside the text, and its other `#+` lines.
_ORG_KINDS = "(?:SRC|QUERY|EXAMPLE|EXPORT)"
_ORG_CODE = re.compile(
    rf"#\+BEGIN_{_ORG_KINDS}.*?(?:#\+END_\w++|\Z)|\A(?:(?!#\+BEGIN_).)*?#\+END_{_ORG_KINDS}|#\+(?:BEGIN|END)_\w++",
    re.DOTALL | re.IGNORECASE,
)


class Source:
    def __init__(self, path: str, title: str, blocks: Sequence[Block]) -> None:
        self.path = path
        self.title = title
        self.blocks = blocks
        self.properties = {block.name: block for block in blocks if block.kind is Kind.PROPERTY}
        # What a task or a quotation says is not said of the note.
        self.prose = [block for block in blocks if block.kind in _PROSE and not (block.task or block.quoted)]

    def values(self, name: str) -> tuple[str, ...]:
        return self.properties[name].values if name in self.properties else ()

    @cached_property
    def named_date(self) -> str | None:
        return date_in_name(self.path) if _YEAR.search(self.path) else None

    @cached_property
    def is_day(self) -> bool:
        """Whether it is named only by a date. A name with a time in it is an id."""
        return bool(self.named_date) and is_only_date(note_name(self.path))

    def headings_over(self, line: int) -> tuple[str, ...]:
        """The outermost first."""
        position = bisect_right(self._outline, line, key=lambda entry: entry[0])
        return self._outline[position - 1][1] if position else ()

    def date_at(self, line: int) -> str | None:
        """That of the nearest dated heading above the line, else of the file's name."""
        position = bisect_right(self._outline, line, key=lambda entry: entry[0])
        return (self._outline[position - 1][2] if position else None) or self.named_date

    @cached_property
    def _outline(self) -> list[tuple[int, tuple[str, ...], str | None]]:
        outline = []
        above: list[tuple[int, str, str | None]] = []
        for block in self.blocks:
            if block.kind is Kind.HEADING:
                above = [heading for heading in above if heading[0] < block.depth]
                text = heading_text(block)
                date = read_date(text) if _YEAR.search(text) else None
                above.append((block.depth, text, date or (above[-1][2] if above else None)))
                outline.append((block.first, tuple(heading[1] for heading in above), above[-1][2]))
        return outline


def is_only_date(text: str) -> bool:
    digits = _CALENDAR_WORDS.sub("", text)
    return digits.isdigit() and len(digits) <= len("YYYYMMDD")


def heading_text(block: Block) -> str:
    return plain(block.text.partition("\n")[0]).lstrip("# ")


def without_marker(text: str) -> str:
    start = ITEM_START.match(text)
    return text[start.end() :] if start else text


def lines(block: Block) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its text without a list marker, and that text with its code masked."""
    masked = without_org_code(block.text)
    masked = _CODE_SPAN.sub(lambda code: re.sub(".", "\0", code[0]), masked) if "`" in masked else masked
    for number, (line, safe) in enumerate(zip(block.text.split("\n"), masked.split("\n"), strict=True), block.first):
        text = without_marker(line)
        yield number, text.rstrip(), safe[len(line) - len(text) :].rstrip()


def without_org_code(text: str) -> str:
    """Blanked, so that offsets and lines stay as they were."""
    return _ORG_CODE.sub(lambda code: re.sub(".", " ", code[0]), text) if "#+" in text else text
