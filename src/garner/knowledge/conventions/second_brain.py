"""obsidian-second-brain's stamped sentences, pointers and `timeline:` property."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.index.statements import statements
from garner.knowledge.conventions.labels import LABEL, names_predicate
from garner.knowledge.conventions.source import Source, lines, without_marker
from garner.knowledge.conventions.values import POINTER, STAMP, day_in, facts_of
from garner.knowledge.findings import Freshness, Stated
from garner.markdown.model import Block

_UNLABELLED = "fact"
_LABELLED = re.compile(rf"{LABEL}(?P<value>.+)", re.DOTALL)
_POINTING = re.compile(rf"{LABEL}(?P<value>{POINTER.pattern})")


def read(source: Source) -> Iterator[Stated]:
    if timeline := source.properties.get("timeline"):
        yield from _timeline(timeline)
    for block in source.prose:
        if "(" in block.text and STAMP.search(block.text):
            yield from _stamped(block)
        if ": " in block.text and block.depth <= 1 and POINTER.search(block.text):
            yield from _pointers(block)


def _stamped(block: Block) -> Iterator[Stated]:
    if not any(STAMP.search(safe) for _, _, safe in lines(block)):
        return  # it is in code
    for statement in statements(block.text):
        if len(statement.sentences) == 1 and STAMP.search(statement.sentences[0]):
            quote = without_marker(statement.sentences[0]).strip()
            line = block.first + block.text.count("\n", 0, statement.start)
            yield from (fact for fact in _said(quote, quote, line) if fact.since or fact.until)


def _pointers(block: Block) -> Iterator[Stated]:
    for number, text, safe in lines(block):
        if (pointing := _POINTING.fullmatch(safe)) and names_predicate(pointing["label"]):
            yield from facts_of(pointing["label"], text[pointing.start("value") :].strip("<>."), text, number)


def _said(text: str, quote: str, line: int) -> Iterator[Stated]:
    labelled = _LABELLED.fullmatch(text)
    if labelled and names_predicate(labelled["label"]):
        return facts_of(labelled["label"], labelled["value"].removesuffix("."), quote, line)
    return facts_of(_UNLABELLED, text.removesuffix("."), quote, line)


def _timeline(block: Block) -> Iterator[Stated]:
    rows = block.text.split("\n")
    for row, entry in _entries(block.text):
        since, until = day_in(entry.get("from", "")), day_in(entry.get("until", ""), last=True)
        for fact in _said(entry.get("fact", ""), rows[row].strip(), block.first + row):
            yield replace(fact, since=since, until=until, freshness=Freshness.DATED) if since or until else fact


def _entries(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each entry's plain values, and the row of its `fact`."""
    import yaml

    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError, RecursionError:
        return
    listed = root.value[0][1] if isinstance(root, yaml.MappingNode) else None
    for entry in listed.value if isinstance(listed, yaml.SequenceNode) else ():
        pairs = entry.value if isinstance(entry, yaml.MappingNode) else ()
        nodes = {str(name.value): node for name, node in pairs if name.id == node.id == "scalar"}
        if "fact" in nodes:
            yield nodes["fact"].start_mark.line, {name: node.value for name, node in nodes.items()}
