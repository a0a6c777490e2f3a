"""Pointing links at new targets. Only the bytes that spell a target change."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from urllib.parse import quote as percent_encode

from garner.errors import InputError
from garner.markdown.frontmatter import Located, read_frontmatter
from garner.markdown.inline import find_links, target_span
from garner.markdown.layout import Layout
from garner.markdown.lines import clean, raw_lines
from garner.markdown.model import Link
from garner.markdown.yaml_entries import BrokenError, read_entries

NewTarget = Callable[[Link], str | None]
_Edit = tuple[int, int, str, str]  # the row, column, old spelling and new spelling of a value

_BREAKS_WIKILINK = re.compile(r"[#|\r\n]|\[\[|\]\]|%%|\]\Z")
_BREAKS_DESTINATION = re.compile(r"""[\s\x00-\x1f%#?()<>\[\]\\|&:"'`^]""")


def with_targets(text: str, new_target: NewTarget, quote: Callable[[str], str]) -> str:
    cleaned = clean(text)
    front = read_frontmatter(cleaned)
    bom, lines = raw_lines(text)
    new = _in_markdown(cleaned[front.end :], front.closing + 1, new_target)
    for row, line in zip(range(front.closing, len(lines)), new.split("\n"), strict=False):
        lines[row] = line + _end_of(lines[row])
    return bom + _spliced(lines, _in_properties(front.entries, new_target, quote))


def _in_markdown(text: str, first: int, new_target: NewTarget) -> str:
    data = text.encode(errors="surrogatepass")
    # Links in comments are repaired too, and Markdown would see none in an HTML comment.
    layout = Layout(re.sub(rb"\xed[\xa0-\xbf].", b"???", data).replace(b"<!--", b"!!!!"))
    pieces: list[bytes] = []
    position = 0
    for placed in find_links(layout, range(first, first + len(layout.starts))):
        (start, end), link = target_span(layout, placed), placed[2]
        target = new_target(link)
        if target is not None and target != link.target and start >= position:
            pieces += (data[position:start], _spelled(link, target).encode())
            position = end
    return b"".join((*pieces, data[position:])).decode(errors="surrogatepass")


def _spelled(link: Link, target: str) -> str:
    if not link.wiki:
        return _BREAKS_DESTINATION.sub(lambda found: percent_encode(found[0], safe=""), target)
    if _BREAKS_WIKILINK.search(target):
        raise InputError(f"The link at line {link.line} can't name `{target}`. Choose a name without # | [ ].")
    return target


def _in_properties(entries: list[Located], new_target: NewTarget, quote: Callable[[str], str]) -> Iterator[_Edit]:
    line_starts: dict[int, int] = {}  # found once, as one line may hold thousands of values
    for located in entries:
        source, line, position = located.source, located.line, located.entry.start
        for scalar in located.entry.scalars:
            if scalar.is_key or "[" not in scalar.value:
                continue
            line += source.count("\n", position, scalar.start)
            position = scalar.start
            value = _in_markdown(scalar.value, line, new_target)
            if value != scalar.value:
                old = source[scalar.start : scalar.end].rstrip(" \n")
                patched = "\n".join(_in_line(text, at, new_target) for at, text in enumerate(old.split("\n"), line))
                if line not in line_starts:
                    line_starts[line] = source.rfind("\n", 0, position) + 1
                yield (
                    line - 1,
                    position - line_starts[line],
                    old,
                    patched if _reads_as(patched, value) else quote(value),
                )


def _in_line(text: str, line: int, new_target: NewTarget) -> str:
    words = text.lstrip()
    return text[: len(text) - len(words)] + _in_markdown(words, line, new_target)


def _reads_as(spelled: str, value: str) -> bool:
    try:
        entries = read_entries(f"name: {spelled}\n")
    except BrokenError:
        return False
    return [scalar.value.strip() for entry in entries for scalar in entry.scalars[1:]] == [value.strip()]


def _spliced(lines: list[str], edits: Iterable[_Edit]) -> str:
    """The lines with these edits, which are in order. Each line keeps its own end."""
    text, starts = "".join(lines), [0, *accumulate(map(len, lines))]
    pieces: list[str] = []
    position = 0
    for row, column, old, new in edits:
        *whole, last = new.split("\n")
        pieces.append(text[position : starts[row] + column])
        pieces += (*(line + _end_of(lines[at]) for at, line in enumerate(whole, row)), last)
        breaks = old.count("\n")
        position = starts[row + breaks] + (0 if breaks else column) + len(old.rpartition("\n")[2])
    return "".join((*pieces, text[position:]))


def _end_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
