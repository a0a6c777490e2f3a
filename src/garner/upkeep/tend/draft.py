"""A note's text on its way to being tended. Each line knows the lines that it was made from."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from garner.markdown.lines import line_end, raw_lines
from garner.markdown.model import Note
from garner.markdown.parse import parse


class Line(Struct, frozen=True, array_like=True):
    text: str
    sources: tuple[int, ...] = ()  # lines of the note as it is, from 1; none for Garner's own words
    end: str = ""  # empty for the note's usual one


class Draft:
    """Never changes: an edit gives a new one. Rows count from 0."""

    def __init__(self, lines: Sequence[Line], original: str) -> None:
        self.lines = lines
        self.original = original

    @classmethod
    def of(cls, text: str) -> Draft:
        split = [(line.rstrip("\r\n"), line) for line in raw_lines(text)[1]]
        return cls([Line(bare, (number,), line[len(bare) :]) for number, (bare, line) in enumerate(split, 1)], text)

    @cached_property
    def text(self) -> str:
        bom, lines = raw_lines(self.original)
        usual = line_end(self.original)
        text = bom + "".join(line.text + (line.end or usual) for line in self.lines)
        was_unended = lines and not lines[-1].endswith(("\r", "\n"))
        return text.rstrip("\r\n") if was_unended and self.lines and self.lines[-1].text else text

    @cached_property
    def note(self) -> Note:
        return parse(self.text)

    def spliced(self, start: int, stop: int, new: Iterable[Line]) -> Draft:
        return Draft([*self.lines[:start], *new, *self.lines[stop:]], self.original)

    def reworded(self, row: int, text: str) -> Draft:
        return self.spliced(row, row + 1, [Line(text, self.lines[row].sources, self.lines[row].end)])

    def as_text(self, text: str) -> Draft:
        """After an edit to the whole text that either changed lines in place or added one run of them."""
        old, new = self.lines, Draft.of(text).lines
        added = len(new) - len(old)
        at = next((row for row, line in enumerate(old) if line.text != new[row].text), len(old))
        sources = [line.sources for line in old]
        sources[at:at] = [()] * added
        return Draft([Line(line.text, its, line.end) for line, its in zip(new, sources, strict=False)], self.original)

    def packed(self) -> list[int | Line]:
        """Lines that are as they were are only numbered, so a record holds no more of the note than changes."""
        kept = set(Draft.of(self.original).lines)
        return [line.sources[0] if line in kept else line for line in self.lines]

    def unpacked(self, packed: Sequence[int | Line]) -> Draft:
        return Draft([self.lines[line - 1] if isinstance(line, int) else line for line in packed], self.original)
