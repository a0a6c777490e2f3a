"""gbrain's timelines and facts tables."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.knowledge.conventions.source import Source, without_marker
from garner.knowledge.conventions.values import day_in, facts_of, visible
from garner.knowledge.findings import EVENT, Freshness, Stated
from garner.knowledge.predicates import words_of
from garner.markdown.dates import read_date
from garner.markdown.fingerprint import cells
from garner.markdown.model import Block, Kind

_DAY = r"(\d{4}-\d\d-\d\d)"
_ENTRY = re.compile(rf"\*\*{_DAY}\*\* *+\|\s*+(?:[^—\[\]\n]{{1,60}}? — )?(.+)", re.DOTALL)
_LOOSE_ENTRY = re.compile(rf"[*\[]{{0,2}}{_DAY}[*\]]{{0,2}}[\s:|—–-]++(.+)", re.DOTALL)
_HEADING = re.compile(rf"#++ {_DAY} ++[—–-]++ ++(.+)")
_TIMELINES = ("timeline", "history")
_ENTRY_LEVEL = 3

_COLUMNS = (
    "number", "claim", "kind", "confidence", "visibility", "notability", "valid from", "valid until", "source",
    "context", "metric", "value", "unit", "period",
)  # fmt: skip
_OTHER_NAMES = {"since": "valid from", "until": "valid until"}


def read(source: Source) -> Iterator[Stated]:
    columns: tuple[str, ...] = ()
    for block in source.blocks:
        if block.kind is Kind.ROW:
            if columns:
                yield from _row(dict(zip(columns, cells(block.text), strict=False)), block)
        elif block.kind is Kind.TABLE_HEAD:
            columns = _columns(block)
        else:
            columns = ()
            if (entry := _entry(block, source)) and (day := read_date(entry[1])) and (text := visible(entry[2])):
                yield Stated("", EVENT, text, block.text.strip(), block.first, None, day, None, True, Freshness.DATED)


def _entry(block: Block, source: Source) -> re.Match[str] | None:
    if block.kind is Kind.HEADING:
        entry = _HEADING.match(block.text)
        return entry if entry and (block.depth == _ENTRY_LEVEL or _in_timeline(block, source)) else None
    if block.kind is not Kind.ITEM or block.task or block.quoted:
        return None
    text = without_marker(block.text)
    loose = _LOOSE_ENTRY.match(text)
    return loose and (_ENTRY.match(text) or (loose if _in_timeline(block, source) else None))


def _in_timeline(block: Block, source: Source) -> bool:
    return any(heading.lower() in _TIMELINES for heading in source.headings_over(block.first))


def _columns(head: Block) -> tuple[str, ...]:
    """Nothing, unless it is a facts table. The fence around one is a comment, so it is known by its head."""
    names = [words_of(cell).removeprefix("claim ") for cell in cells(head.text)]
    if names[1:4] == ["claim", "kind", "confidence"]:
        return _COLUMNS
    names = [_OTHER_NAMES.get(name, name) for name in names]
    return tuple(names) if "claim" in names and "valid from" in names else ()


def _row(row: dict[str, str], block: Block) -> Iterator[Stated]:
    predicate, value = row.get("kind") or "fact", row.get("claim", "").replace("\\|", "|")
    if value.startswith("~~") or row.get("visibility", "").lower() == "private":
        return
    if row.get("metric") and row.get("value"):
        predicate, value = row["metric"], f"{row['value']} {row.get('unit', '')}"
    since, until = day_in(row.get("valid from", "")), day_in(row.get("valid until", ""), last=True)
    for fact in facts_of(predicate, value, block.text.strip(), block.first):
        dated = replace(fact, since=since, until=until, freshness=Freshness.DATED)
        yield replace(dated, occasion=predicate == EVENT and bool(since)) if since or until else fact
