"""Properties as blocks, from YAML frontmatter and from Logseq's `name:: value` lines."""

import re
from collections.abc import Iterable, Iterator, Sequence

from garner.markdown.comments import without_comments
from garner.markdown.fingerprint import BOOKKEEPING, property_key
from garner.markdown.frontmatter import LIST_NAMES, Located
from garner.markdown.holds import hold_in_value
from garner.markdown.inline import links_in_value
from garner.markdown.model import Block, Kind, fold_name

_PROPERTY = Kind.PROPERTY  # enums are slow
_PAGE_PROPERTY = re.compile(r"(- |  )?([^\W\d][\w./-]*+)::(?:[ \t]++(.*)|$)")
_BY_COMMA = re.compile(r"#?\[\[[^\[\]]++\]\]|[^,，\s][^,，]*+")
_BY_COMMA_OR_SPACE = re.compile(r"#?\[\[[^\[\]]++\]\]|[^,，\s]++")


def yaml_property(located: Located) -> Block:
    entry = located.entry
    name = fold_name(without_comments(entry.name))
    values = entry.values
    if LIST_NAMES.get(name) == "tags":
        values = _split(values, _BY_COMMA if entry.listed else _BY_COMMA_OR_SPACE)
    elif name in LIST_NAMES and not entry.listed:
        values = _split(values, _BY_COMMA)
    return _block(name, entry.text(located.source), located.line, entry.parts, values)


def page_properties(rows: Sequence[str], numbers: Sequence[int]) -> tuple[list[Block], int]:
    """The properties with which a Logseq page starts, and the first row after them."""
    blocks: list[Block] = []
    after = 0
    bulleted = False
    for row, text in enumerate(rows):
        if not after and not text.strip():
            continue
        found = _PAGE_PROPERTY.match(text)
        if not found or (after and found[1] == "- " and not bulleted):
            break
        bulleted |= found[1] == "- "
        after = row + 1
        if not BOOKKEEPING.match(text[found.start(2) :]):
            name, value = fold_name(found[2]), (found[3] or "").strip()
            values = _split([value], _BY_COMMA) if name in LIST_NAMES else [value] if value else []
            blocks.append(_block(name, text, numbers[row], [value], values))
    return blocks, after


def repeated(properties: Iterable[Block]) -> Iterator[Block]:
    """Each property that has the name of an earlier one."""
    seen = set()
    for block in properties:
        if block.name in seen:
            yield block
        seen.add(block.name)


def _block(name: str, text: str, line: int, parts: Sequence[str], values: Sequence[str]) -> Block:
    name = LIST_NAMES.get(name, name)
    links = []
    position, at = 0, line
    for value in values:
        if "[" in value:
            if (found := text.find(value, position, position + len(value) + 1000)) >= 0:
                at += text.count("\n", position, found)
                position = found
            links += links_in_value(value, at)
    if name in LIST_NAMES:
        values = [bare for value in values if (bare := _bare(value, name))]
    last, key = line + text.count("\n"), property_key(name, parts)
    hold = hold_in_value(" ".join((name, *parts)))
    tags = tuple(dict.fromkeys(map(fold_name, values))) if name == "tags" else ()
    return Block(_PROPERTY, text, line, last, key, 0, False, hold, tuple(links), tags, None, name, tuple(values))


def _split(values: Iterable[str], part: re.Pattern[str]) -> list[str]:
    return [found.strip() for value in values for found in part.findall(value)]


def _bare(value: str, name: str) -> str:
    value = value.removeprefix("#") if name == "tags" else value
    return value[2:-2] if value.startswith("[[") and value.endswith("]]") else value
