"""A sentence that counts the rows of the table, or the items of the list, beside it, and is wrong."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from garner.markdown.fingerprint import cells
from garner.markdown.model import Block, Kind
from garner.upkeep.findings import Finding, Place
from garner.upkeep.lint.claims import sentences, words_of
from garner.upkeep.lint.examined import Examined
from garner.upkeep.lint.values import SPELLED

_COUNT = re.compile(rf"(?<![\w.,$-])(\d\d?|{'|'.join(SPELLED)}) ((?:[a-z]+ )??[a-z]{{2,}}s)\b", re.IGNORECASE)
_PARTIAL = re.compile(
    r"\b(?:of (?:the|these|them|my|our)|other|more|first|last|top|only|least|most|than|up to|about|some|including|such"
    r"|example|each|every|per|for|in|if|was|were|had|or)\b",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"(?:there are|all|the|these|following|have|has|runs?|uses?|hosts?|keeps?|^)\s*$", re.IGNORECASE)


def miscounts(note: Examined, rule: str) -> Iterator[Finding]:
    for position, block in enumerate(note.blocks):
        is_said = block.kind is Kind.PARAGRAPH and not (block.hold or block.quoted)
        if is_said and _is_beside_entries(note.blocks, position) and _COUNT.search(block.text):
            for line, sentence in sentences(block):
                counts = list(_COUNT.finditer(sentence))
                if len(counts) == 1 and _is_whole(count := counts[0]):
                    entries = _counted(note, position, count)
                    if len(entries) > 1 and len(entries) != int(SPELLED.get(count[1].lower(), count[1])):
                        yield _finding(note, rule, block, line, count, entries)


def _is_beside_entries(blocks: Sequence[Block], position: int) -> bool:
    is_before = position + 1 < len(blocks) and blocks[position + 1].kind in (Kind.ITEM, Kind.TABLE_HEAD)
    return is_before or (position > 0 and blocks[position - 1].kind is Kind.ROW)


def _is_whole(count: re.Match[str]) -> bool:
    """Whether it counts all that there are: `I run three services`, but not `Two services are down`."""
    before, after = count.string[: count.start()], count.string[count.end() :]
    if not before.strip() and not re.match(r" (?:runs?|lives?|exist)\b|:", after):
        return False
    return bool(_WHOLE.search(before)) and not (
        _PARTIAL.search(before) or re.match(r" (?:that|which|with|of)\b", after)
    )


def _counted(note: Examined, position: int, count: re.Match[str]) -> Sequence[Block]:
    block, after = note.blocks[position], note.blocks[position + 1 : position + 200]
    if after and after[0].kind is Kind.ITEM and count.string.endswith(":") and len(count.string) - count.end() < 30:
        inside = takewhile(lambda one: one.depth > block.depth and one.kind is not Kind.HEADING, after)
        return [one for one in inside if one.kind is Kind.ITEM and one.depth == block.depth + 1]
    start = position + 1
    if not (after and after[0].kind is Kind.TABLE_HEAD):
        start = position - 1
        while start >= 0 and note.blocks[start].kind is Kind.ROW:
            start -= 1
    if start < 0 or note.blocks[start].kind is not Kind.TABLE_HEAD:
        return []
    # The rows are what the first column is headed by.
    noun = words_of(count[2].split()[-1], note.policy.language)
    if " " in count[2] or not noun or noun != words_of(cells(note.blocks[start].text)[0], note.policy.language):
        return []
    rows = takewhile(lambda one: one.kind is Kind.ROW, note.blocks[start + 1 :])
    return list({cells(row.text)[0]: row for row in rows if "total" not in cells(row.text)[0].lower()}.values())


def _finding(
    note: Examined, rule: str, block: Block, line: int, count: re.Match[str], rows: Sequence[Block]
) -> Finding:
    what = "table" if rows[0].kind is Kind.ROW else "list"
    message = f'This says "{count[0]}", but the {what} at line {rows[0].first} has {len(rows)}.'
    found = note.finding(rule, block, line, message, count[1])
    other = Place(note.path, rows[0].first, str(len(rows)), max(map(note.since, rows)))
    return replace(found, other=other, since=note.since(block), baseline=note.was_adopted_with(block, *rows))
