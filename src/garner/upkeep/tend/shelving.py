"""Moving list items, with all that hangs on them, to a section at the end of their note."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from garner.index.prose import plain
from garner.markdown.model import Block, Kind
from garner.upkeep.tend.draft import Draft, Line
from garner.upkeep.tend.visit import Visit

_BULLET = re.compile(r"[ \t]*[-*+] ")
_SHELF = re.compile(r"\W*(?:dormant|done|completed?|finished|archived?|history|(?:change)?log|someday)\b", re.I)
_CHECK = re.compile(r"\s*(?:<!--|%%)\s*check\b.*(?:-->|%%)", re.IGNORECASE)  # right below a task, it is the task's
_LONGEST_LABEL = 60


class Item(Struct, frozen=True):
    """A task that can be moved whole: it is no step of a numbered list, and no part of another task."""

    blocks: Sequence[Block]  # its own, then those below it
    stop: int  # the row after it
    heading: Block | None
    context: Sequence[Block]  # the heading and bullets that it was under


def items(visit: Visit) -> Iterator[Item]:
    """In the draft as it now is. A board's headings are its columns, so nothing on one moves."""
    draft, blocks = visit.draft, visit.draft.note.blocks
    if any(block.name.endswith("-plugin") for block in blocks):
        return
    headings: list[Block] = []
    above: list[Block] = []
    for position, block in enumerate(blocks):
        text = draft.lines[block.first - 1].text
        above = [one for one in above if _indent(draft.lines[one.first - 1].text) < _indent(text)]
        if block.kind is Kind.HEADING:
            headings = [*(one for one in headings if one.depth < block.depth), block]
        elif block.task and _is_free(visit, [*above, block]) and not any(_is_shelf(one) for one in headings):
            stop = _stop(draft, block)
            below = [one for one in blocks[position : position + stop - block.first + 1] if one.first <= stop]
            context = [one for one in headings[-1:] if not _is_title(one, blocks)] + above
            yield Item(below, stop, headings[-1] if headings else None, context)
        if block.kind is Kind.ITEM:
            above.append(block)


def shelve(visit: Visit, chosen: Sequence[Item], title: str, step: str) -> None:
    if not chosen:
        return
    draft = visit.draft
    unit = "\t" if visit.is_outline or any(line.text.startswith("\t") for line in draft.lines) else "  "
    moved = list(_grouped(draft, chosen, unit))
    for item in reversed(chosen):
        draft = _without(draft, item)
    visit.change(_placed(visit, draft, moved, title), step)


def _is_free(visit: Visit, chain: Sequence[Block]) -> bool:
    lines = [visit.draft.lines[block.first - 1] for block in chain]
    return (
        all(_BULLET.match(line.text) and not any(map(visit.is_signed, line.sources)) for line in lines)
        and not any(block.quoted or block.hold for block in chain)
        and not any(block.task or _is_shelf(block) for block in chain[:-1])
    )


def _is_shelf(block: Block) -> bool:
    return bool(_SHELF.match(plain(block.text)))


def _is_title(heading: Block, blocks: Sequence[Block]) -> bool:
    return heading.depth == 1 and sum(one.kind is Kind.HEADING and one.depth == 1 for one in blocks) == 1


def _indent(text: str) -> int:
    return len(text.expandtabs(4)) - len(text.expandtabs(4).lstrip())


def _stop(draft: Draft, block: Block) -> int:
    stop, indent = block.last, _indent(draft.lines[block.first - 1].text)
    for row in range(stop, len(draft.lines)):
        if text := draft.lines[row].text.rstrip():
            if _indent(text) <= indent and not (row == stop and _CHECK.fullmatch(text)):
                break
            stop = row + 1
    return stop


def _grouped(draft: Draft, chosen: Sequence[Item], unit: str) -> Iterator[Line]:
    """Under a bullet that says where they came from, since `Call her back` means nothing alone."""
    for context, group in groupby(chosen, lambda item: item.context):
        if context:
            sources = [source for block in context for source in draft.lines[block.first - 1].sources]
            yield Line(f"- From {' > '.join(map(_label, context))}", tuple(sources))
        for item in group:
            lines = draft.lines[item.blocks[0].first - 1 : item.stop]
            old = lines[0].text.removesuffix(lines[0].text.lstrip())
            yield from (_indented(line, old, unit if context else "") for line in lines)


def _label(block: Block) -> str:
    words = plain(block.text.partition("\n")[0]).lstrip("# ").replace("#", "").replace("::", ":").rstrip(":")
    return words if len(words) <= _LONGEST_LABEL else words[:_LONGEST_LABEL].rsplit(" ", 1)[0] + "…"


def _indented(line: Line, old: str, new: str) -> Line:
    return Line(new + line.text.removeprefix(old), line.sources, line.end) if line.text.strip() else line


def _without(draft: Draft, item: Item) -> Draft:
    start, stop = item.blocks[0].first - 1, item.stop
    around = [*draft.lines[max(start - 1, 0) : start], *draft.lines[stop : stop + 1]]
    leaves_gap = start > 0 and not any(line.text for line in around)
    return draft.spliced(start - leaves_gap, stop, [])


def _placed(visit: Visit, draft: Draft, moved: Sequence[Line], title: str) -> Draft:
    """At the end of the section with this title, which is made if need be, before any agent's."""
    headings = [block for block in draft.note.blocks if block.kind is Kind.HEADING and not block.quoted]
    signed = [one for one in headings if any(map(visit.is_signed, draft.lines[one.first - 1].sources))]
    own = next((one for one in headings if _label(one).casefold() == title.casefold() and one not in signed), None)
    is_bulleted = bool(_BULLET.match(own.text)) if own else visit.is_outline
    if is_bulleted:
        indent = own.text.removesuffix(own.text.lstrip()) if own else ""
        moved = [_indented(line, "", indent + "\t") for line in moved]
    if own and is_bulleted:
        row = _stop(draft, own)
        return draft.spliced(row, row, moved)
    following = [one for one in headings if one.first > own.first] if own else signed
    row = following[0].first - 1 if following else len(draft.lines)
    while row and not draft.lines[row - 1].text.strip():
        row -= 1
    if not own:
        is_first = all(block.kind is Kind.PROPERTY for block in draft.note.blocks)
        lead = [Line("")] * bool(row and (is_first or not is_bulleted))
        lead += [Line(f"- ## {title}")] if is_bulleted else [Line(f"## {title}"), Line("")]
    else:
        lead = [] if _BULLET.match(draft.lines[row - 1].text) else [Line("")]
    gap = [Line("")] * bool(row < len(draft.lines) and draft.lines[row].text.strip() and not is_bulleted)
    return draft.spliced(row, row, [*lead, *moved, *gap])
