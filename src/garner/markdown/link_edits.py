"""Pointing links at new targets. Only the bytes that spell a target change."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote as percent_encode

from garner.errors import InputError
from garner.markdown.frontmatter import Located, read_frontmatter
from garner.markdown.inline import find_links, target_span
from garner.markdown.layout import Layout
from garner.markdown.lines import clean, raw_lines
from garner.markdown.model import Link
from garner.markdown.yaml_entries import BrokenError, read_entries

NewTarget = Callable[[Link], str | None]

_BREAKS_WIKILINK = re.compile(r"[#|\r\n]|\[\[|\]\]|%%|\]\Z")
_BREAKS_DESTINATION = re.compile(r"""[\s\x00-\x1f%#?()<>\[\]\\|&:"'`^]""")


def with_targets(text: str, new_target: NewTarget, quote: Callable[[str], str]) -> str:
    cleaned = clean(text)
    front = read_frontmatter(cleaned)
    bom, lines = raw_lines(text)
    new = _in_markdown(cleaned[front.end :], front.closing + 1, new_target)
    for row, line in zip(range(front.closing, len(lines)), new.split("\n"), strict=False):
        lines[row] = line + _end_of(lines[row])
    # From the end, so that the places still to be changed stay where they were.
    for located in reversed(front.entries):
        for line_number, column, old, spelled in reversed(list(_in_property(located, new_target, quote))):
            _splice(lines, line_number - 1, column, old, spelled)
    return bom + "".join(lines)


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


def _in_property(
    located: Located, new_target: NewTarget, quote: Callable[[str], str]
) -> Iterator[tuple[int, int, str, str]]:
    """The line, column, old spelling and new spelling of each value that changes."""
    source = located.source
    line, position = located.line, located.entry.start
    for scalar in located.entry.scalars:
        if scalar.is_key or "[" not in scalar.value:
            continue
        line += source.count("\n", position, scalar.start)
        position = scalar.start
        value = _in_markdown(scalar.value, line, new_target)
        if value != scalar.value:
            old = source[scalar.start : scalar.end].rstrip(" \n")
            patched = "\n".join(_in_line(text, at, new_target) for at, text in enumerate(old.split("\n"), line))
            column = scalar.start - source.rfind("\n", 0, scalar.start) - 1
            yield line, column, old, patched if _reads_as(patched, value) else quote(value)


def _in_line(text: str, line: int, new_target: NewTarget) -> str:
    words = text.lstrip()
    return text[: len(text) - len(words)] + _in_markdown(words, line, new_target)


def _reads_as(spelled: str, value: str) -> bool:
    try:
        entries = read_entries(f"name: {spelled}\n")
    except BrokenError:
        return False
    return [scalar.value.strip() for entry in entries for scalar in entry.scalars[1:]] == [value.strip()]


def _splice(lines: list[str], row: int, column: int, old: str, new: str) -> None:
    """Replaces text that starts at a row and column, keeping each line's own end where it can."""
    span = lines[row : row + old.count("\n") + 1]
    joined = "\n".join(line.rstrip("\r\n") for line in span)
    changed = (joined[:column] + new + joined[column + len(old) :]).split("\n")
    lines[row : row + len(span)] = [text + _end_of(line) for text, line in zip(changed, span, strict=False)]


def _end_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
