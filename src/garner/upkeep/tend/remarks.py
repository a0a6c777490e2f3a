"""Adding a remark to a line, clear of what other tools read from its end."""

import re

from garner.markdown.model import Block, Kind
from garner.upkeep.tend.draft import Draft

# The Tasks plugin parses from the end of the line, so words after its fields would hide them.
TASK_FIELD = re.compile(r"[📅📆🗓⏳⌛🛫➕✅❌🔁🆔⛔🏁🔺⏫🔼🔽⏬]|[\[(][\w -]+::")
_TAIL = re.compile(rf"\s*(?:{TASK_FIELD.pattern}|\.?\s*(?:<!--|%%)|(?<=\s)\^[A-Za-z0-9-]+\s*$|[.:]?\\?\s*$)")
_FIELD_LINE = re.compile(r"\s*(?:[\w.-]+::|SCHEDULED:|DEADLINE:|:LOGBOOK:|:END:|CLOCK:)")
_CELL_END = re.compile(r"\s*(?:(?<!\\)\||$)")
# Each ends at the next opener, so that a line of openers isn't scanned from every one.
_CODE_OR_LINK = r"`[^`]*`|\[\[(?:(?!\[\[).)*?\]\]"
_LITERAL = re.compile(
    _CODE_OR_LINK + r'|\]\((?:(?!\]\()[^)])*+\)|\b\w++://\S+|%%.*?%%|<!--(?:(?!<!--).)*?-->|"[^"]*"|“[^“”]*”'
)


def masked(text: str) -> str:
    """The line with its code, link targets, comments and quotations blotted out, at the same length."""
    return _LITERAL.sub(lambda found: "\0" * len(found[0]), text)


def with_remark(draft: Draft, block: Block, line: int, remark: str, after: int = 0) -> Draft:
    """In brackets, at the end of the table cell or the sentence that goes on from this line and column."""
    row = line - 1
    if block.kind is Kind.ROW:
        text = draft.lines[row].text
        end = _CELL_END.search(masked(text), after or len(text.rstrip().removesuffix("|")) - 1)
    else:
        while row + 1 < block.last and not block.task and _runs_on(draft, row):
            row, after = row + 1, 0
        text = draft.lines[row].text
        end = _TAIL.search(re.sub(_CODE_OR_LINK, lambda found: "x" * len(found[0]), text), after)
    assert end
    return draft.reworded(row, f"{text[: end.start()]} ({remark}){text[end.start() :]}")


def _runs_on(draft: Draft, row: int) -> bool:
    following = draft.lines[row + 1].text
    is_open = not draft.lines[row].text.rstrip().endswith((".", "!", "?"))
    return is_open and following.lstrip()[:1].islower() and not _FIELD_LINE.match(following)
