"""Reading a note into blocks."""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from garner.markdown.blocks import read_blocks, without_block_id
from garner.markdown.comments import Body
from garner.markdown.fingerprint import block_key
from garner.markdown.frontmatter import LIST_NAMES, Frontmatter, read_frontmatter
from garner.markdown.inline import find_tags
from garner.markdown.layout import Layout
from garner.markdown.lines import clean
from garner.markdown.model import Block, Kind, Note, Problem
from garner.markdown.properties import page_properties, repeated, yaml_property
from garner.markdown.sections import signed_sections

# A split is looked for this many lines from either end of a block, in blocks up to this long.
_SPLIT_LINES = 32
_SPLIT_CHARACTERS = 50_000


def parse(text: str) -> Note:
    """Never raises: what can't be read becomes a problem. A BOM and line ends make no difference."""
    return parse_each([text])[0]


def parse_each(texts: Iterable[str]) -> list[Note]:
    """Faster than one by one, as all go through each step together."""
    texts = [*map(clean, texts)]
    fronts = [*map(read_frontmatter, texts)]
    properties = [[*map(yaml_property, front.entries)] for front in fronts]
    bodies = [Body(text[front.end :], front.closing + 1) for text, front in zip(texts, fronts, strict=True)]
    return [*map(_note, texts, fronts, properties, bodies, strict=True)]


def _note(text: str, front: Frontmatter, properties: list[Block], body: Body) -> Note:
    logseq, from_row = page_properties(body.rows, body.numbers)
    properties += logseq
    problems = front.problems + body.problems
    unclear = [LIST_NAMES.get(name, name) for name in front.unclear]
    for block in repeated(properties):
        problems.append(Problem(block.first, "This property is set more than once."))
        unclear.append(block.name)
    if body.layout.failure:
        # Without the layout, the reach of a mark or a signed section can't be told.
        problems.append(Problem(front.closing + 1, body.layout.failure))
        return Note(tuple(properties), (), tuple(problems), tuple(dict.fromkeys(unclear)))
    blocks, headings = read_blocks(body, from_row, text.count("\n") + (not text.endswith("\n")))
    return Note(
        (*properties, *blocks),
        signed_sections(headings, body.markers),
        tuple(sorted(problems, key=lambda problem: problem.line)),
        tuple(dict.fromkeys(unclear)),
    )


def vetted_prefix(block: Block, keys: Container[str]) -> tuple[Block, Block] | None:
    """Splits a paragraph or item into its longest leading lines with a key in `keys`, and the rest.

    The rest is never empty, and is a paragraph. Both parts keep the block's hold.
    """
    if block.first == block.last or block.kind not in (Kind.PARAGRAPH, Kind.ITEM):
        return None
    lines = block.text[:_SPLIT_CHARACTERS].split("\n")
    counts = range(len(lines) - 1, 0, -1)
    for count in (*counts[:_SPLIT_LINES], *counts[_SPLIT_LINES:][-_SPLIT_LINES:]):
        if not lines[count - 1].strip():
            continue
        spelled = "\n".join(lines[:count])
        text = without_block_id(spelled)
        key = block_key(block.kind, text, block.quoted)
        if key and key in keys:
            rest = block.text[len(spelled) :].lstrip("\n")
            rest_key = block_key(Kind.PARAGRAPH, rest, block.quoted)
            if not rest_key:
                return None
            tail = replace(block, kind=Kind.PARAGRAPH, task=None)
            return (
                _part(block, text, block.first, key),
                _part(tail, rest, block.last - rest.count("\n"), rest_key),
            )
    return None


def _part(block: Block, text: str, first: int, key: str) -> Block:
    last = first + text.count("\n")
    links = tuple(link for link in block.links if first <= link.line <= last)
    tags: tuple[str, ...] = ()
    if block.tags:
        unindented = "\n".join(line.lstrip() for line in text.split("\n"))
        written = {tag for _, tag in find_tags(Layout(unindented.encode()))}
        tags = tuple(tag for tag in block.tags if tag in written)
    return replace(block, text=text, first=first, last=last, key=key, links=links, tags=tags)
