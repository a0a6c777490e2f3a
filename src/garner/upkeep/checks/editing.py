"""What adding a check and confirming a line share: finding the line, and writing at its end."""

import re
from collections.abc import Iterator

from garner.errors import InputError
from garner.index.files import NoteFile
from garner.index.lookup import find_note
from garner.index.space import Space
from garner.markdown.lines import raw_lines
from garner.markdown.model import Block, Kind

_BLOCK_ID = re.compile(r" \^[\w-]+$")


def find_place(space: Space, given: str) -> tuple[NoteFile, Block | None]:
    """`NOTE` or `NOTE:LINE`."""
    found = re.fullmatch(r"(.+):([0-9]{1,9})(?:-[0-9]+)?", given)
    file = find_note(space, found[1] if found else given)
    block = file.note.block_at(int(found[2])) if found else None
    if found and not block:
        raise InputError(f"{file.path} has no text on line {found[2]}.")
    return file, block


def with_ending(text: str, block: Block, addition: str) -> Iterator[str]:
    """The ways to end a block with these words, best first. They go before a block id or a row's last border."""
    bom, lines = raw_lines(text)
    for row in range(block.last - 1, max(block.first, block.last - 20) - 2, -1):  # Logseq's bookkeeping comes last
        words = lines[row].rstrip()
        if block.kind is Kind.ROW or block.kind is Kind.TABLE_HEAD:
            words = words.removesuffix("|").rstrip()
        words = _BLOCK_ID.sub("", words).removesuffix("\\")
        if not re.match(r"\s*(?:[\w-]+:: |:[A-Z]+:|CLOCK:)", words) or row == block.first - 1:
            yield "".join([bom, *lines[:row], words, " ", addition, lines[row][len(words) :], *lines[row + 1 :]])
