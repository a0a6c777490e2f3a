"""Frontmatter, and the properties with which a Logseq page starts."""

import re
from collections.abc import Iterator

from garner.knowledge.conventions.housekeeping import is_housekeeping
from garner.knowledge.conventions.source import Source
from garner.knowledge.conventions.values import facts_of
from garner.knowledge.findings import Stated
from garner.markdown.model import Block
from garner.rules.constitution import CONTRACT_TYPES

_NAME = re.compile(r"""[\s"'-]*+([^:"'\n]++)""")
# Values with names of their own, which the property's name alone would misdescribe.
_NESTED = re.compile(r"""[^:\n]*+:[ \t]*+(?:\[?\{|\n[\s-]*+["']?\w[\w -]*+["']?:(?:\s|$))""")
_DEGREES = re.compile(r"-?\d{1,3}\.\d{3,}")


def read(source: Source) -> Iterator[Stated]:
    if "template" in source.properties and "template::" in source.properties["template"].text:
        return  # Logseq copies these to the pages that are made from it
    # Under the contract, the author is who wrote the note. Elsewhere it is who wrote the book.
    is_contract = any(value.lower() in CONTRACT_TYPES for value in source.values("type"))
    for name, block in source.properties.items():
        if block.values and not _NESTED.match(block.text) and not (is_contract and name in ("author", "authors")):
            yield from _facts(block)


def _facts(block: Block) -> Iterator[Stated]:
    spelled = _NAME.match(block.text)
    name = spelled[1].strip() if spelled and spelled[1].strip().casefold() == block.name else block.name
    if is_housekeeping(name, block.values[0]):
        return
    if len(block.values) == 2 and all(map(_DEGREES.fullmatch, block.values)):  # one point on a map
        yield from facts_of(name, ", ".join(block.values), block.text, block.first)
        return
    rows, row = block.text.split("\n"), 0
    for value in block.values:
        # A value that is folded or escaped is on no one line, so the whole property is quoted.
        found = next((number for number in range(row, len(rows)) if value in rows[number]), None)
        if found is None:
            yield from facts_of(name, value, block.text, block.first)
        else:
            yield from facts_of(name, value, rows[found].strip(), block.first + found)
            row = found
