"""Takes the mark off a line whose own checks all pass."""

from collections.abc import Sequence
from shlex import quote

from garner.markdown.holds import without_marks
from garner.markdown.model import Block, Hold
from garner.rules.constitution import Way
from garner.upkeep.tend.visit import Visit


def run(visit: Visit) -> None:
    for block in visit.borne_out if visit.standing.verdict.way in tuple(Way) else ():
        if block.hold in (Hold.SPECULATION, Hold.UNCONFIRMED) and without_marks(block.text) != block.text:
            _unmark(visit, block)


def _unmark(visit: Visit, block: Block) -> None:
    draft, rows = visit.draft, range(block.first - 1, block.last)
    unmarked = without_marks("\n".join(draft.lines[row].text for row in rows))
    for row, text in zip(rows, unmarked.split("\n"), strict=True):
        draft = draft.reworded(row, text)
    # A diff wouldn't show all that an approval vets: a long block's other lines, or what else the mark holds back.
    is_shown = len(rows) <= 2 and _held(visit.draft.note.blocks) - _held(draft.note.blocks) == {block.first}
    step = f"Takes the mark off line {block.first}, whose check passes, so that it can be cited."
    if block.task or not (is_shown and visit.clear(block, draft, step)):
        place = quote(f"{visit.file.path}:{block.first}")
        visit.notices.append(f"The check on line {block.first} passes. `garner confirm {place}` takes its mark off.")


def _held(blocks: Sequence[Block]) -> set[int]:
    return {block.first for block in blocks if block.hold}
