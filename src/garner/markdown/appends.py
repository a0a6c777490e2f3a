"""Joining two versions of a note that were each only added to, at the end.

Sync services keep no common ancestor, so the shared beginning stands for it. Endings that repeat or resemble
each other tell of an edit, and are not joined.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from garner.markdown.lines import clean, line_end, raw_lines
from garner.markdown.model import Kind, Note
from garner.markdown.parse import parse

_COMMENT = re.compile(r"\s*<!--.*-->\s*")
_HEADING = re.compile(r"#{1,6}\s")
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_REWORDED = 0.5  # the share of their words, in order, from which two lines are versions of one
_COMPARED_WORDS = 200


def bare_lines(text: str) -> list[str]:
    """As they compare: without a BOM, line ends or trailing spaces."""
    return [line.rstrip() for line in raw_lines(text)[1]]


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def join_appended(original: str, copy: str, *, even_alike: bool = False) -> str | None:
    """Every byte of the original, with the lines that the copy added. None if either did more than add.

    `even_alike` takes endings that resemble each other for two additions, rather than for one line reworded.
    """
    ours, theirs = _Version(original), _Version(copy)
    start = shared_start(ours.bare, theirs.bare)
    if not any(ours.bare[:start]) or max(ours.body, theirs.body) > start:
        return None
    if not any(theirs.bare[start:]):
        return original
    if any(ours.bare[start:]):
        start = min(ours.opening_at(start), theirs.opening_at(start))
    endings = ours.said_from(start), theirs.said_from(start)
    if not set(endings[0]).isdisjoint(endings[1]) or (not even_alike and _are_alike(*endings)):
        return None
    return next(
        (text for text, at in _joinings(ours, theirs, start) if _reads_alike(text, ours, theirs, start, at)), None
    )


class _Version:
    def __init__(self, text: str) -> None:
        self.text, self.bare, self.note = text, bare_lines(text), parse(text)
        self.bom, self.lines = raw_lines(text)
        self.body = max((block.last for block in self.note.blocks if block.kind is Kind.PROPERTY), default=0)
        self._signatures = {section.first - 1 for section in self.note.sections}

    def opening_at(self, start: int) -> int:
        """One agent on two machines signs alike. Each of its sections keeps its own heading."""
        above = start - 1
        while above >= 0 and (not self.bare[above] or _COMMENT.fullmatch(self.bare[above])):
            above -= 1
        return above if above in self._signatures else start

    def said_from(self, start: int) -> list[str]:
        """Less the lines that any two additions may share: blanks, fences, rules, comments and signatures."""
        lines = (line.strip() for row, line in enumerate(self.bare[start:], start) if row not in self._signatures)
        return [line for line in lines if _WORD.search(line) and not (_COMMENT.fullmatch(line) or line[:3] == "```")]

    def opens_section(self, start: int) -> bool:
        return bool(_HEADING.match(next(filter(None, self.bare[start:]), "")))


def _are_alike(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    return bool(ours and theirs) and any(_is_reworded(ours[end], theirs[end]) for end in (0, -1))


def _is_reworded(one: str, other: str) -> bool:
    ours, theirs = (_WORD.findall(line.casefold())[:_COMPARED_WORDS] for line in (one, other))
    if one.startswith(other) or other.startswith(one):
        return True
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio() >= _REWORDED


def _joinings(ours: _Version, theirs: _Version, start: int) -> Iterator[tuple[str, int]]:
    """Each with the row where the copy's lines begin. Loose lines go before a new heading, not under it."""
    end = line_end(ours.text)
    added = clean("".join(theirs.lines[start:])).replace("\n", end)
    rows = [len(ours.lines), start]
    if ours.opens_section(start) and not theirs.opens_section(start):
        rows.reverse()
    is_spaced = not ours.bare[start - 1] and any(ours.bare[start:])  # both began with the same blank line
    for row in rows:
        before, after = ours.bom + "".join(ours.lines[:row]), "".join(ours.lines[row:])
        for gap in (end, "") if is_spaced else ("", end):
            if after:
                yield before + _ended(added, end) + gap + after, row
            else:
                yield _ended(before, end) + gap + added, row + bool(gap)


def _ended(text: str, end: str) -> str:
    return text if text.endswith(("\n", "\r")) else text + end


def _reads_alike(text: str, ours: _Version, theirs: _Version, start: int, at: int) -> bool:
    """No block is swallowed by a paragraph, an open fence or a comment, and no signed section gains a line."""
    joined = _Version(text)
    moved = len(joined.lines) - len(ours.lines)
    expected = {(row + moved * (row >= at), kind) for row, kind in _openings(ours.note)}
    expected |= {(row - start + at, kind) for row, kind in _openings(theirs.note) if row >= start}
    return (
        _openings(joined.note) == expected
        and joined.note.unclear == ours.note.unclear == theirs.note.unclear
        and _signed(joined) <= _signed(ours) | _signed(theirs)
    )


def _openings(note: Note) -> set[tuple[int, tuple[object, ...]]]:
    return {(block.first - 1, (block.kind, block.hold, block.depth)) for block in note.blocks}


def _signed(version: _Version) -> set[str]:
    return {"\n".join(version.bare[section.first - 1 : section.last]).strip() for section in version.note.sections}
