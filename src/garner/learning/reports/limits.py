"""How large a report may be. Length is judged before anything is drawn, so that a refusal is quick."""

import math
from collections.abc import Sequence

from markdown_it.token import Token

from garner.errors import InputError

MAX_PAGES = 20
MAX_MIB = 5
MAX_BYTES = MAX_MIB * 1024 * 1024
MAX_CHARTS = 24
MAX_COLUMNS = 12
MAX_CHARACTERS = 150_000  # more than the pages can hold

# A little more than fits, so that what would fit is never refused.
_LINES_A_PAGE = 52
_LETTERS_A_LINE = 115
_LINES_AN_INCH = 5
_HOW_TO_FIT = "To fit, shorten the text, keep only the top rows of tables, use fewer charts, or split it into several."


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The report is over the limit of {MAX_MIB} MiB. {_HOW_TO_FIT}")


def check_text(markdown: str) -> None:
    check_bytes(len(markdown))
    if len(markdown) > MAX_CHARACTERS:
        raise InputError(
            f"The report has {len(markdown):,} characters, and the limit is {MAX_CHARACTERS:,} "
            f"in {MAX_PAGES} pages. {_HOW_TO_FIT}"
        )


def check_pages(pages: int, *, exact: bool = True) -> None:
    if pages > MAX_PAGES:
        length = f"{pages:,}" if exact else f"at least {pages:,}"
        raise InputError(f"The report takes {length} pages, and the limit is {MAX_PAGES}. {_HOW_TO_FIT}")


def check_layout(tokens: Sequence[Token]) -> None:
    charts = [token.meta["chart"] for token in tokens if token.type == "chart"]
    if len(charts) > MAX_CHARTS:
        raise InputError(f"The report has {len(charts):,} charts, and the limit is {MAX_CHARTS}. {_HOW_TO_FIT}")
    lines, columns, in_row = sum(chart.inches for chart in charts) * _LINES_AN_INCH, 0, False
    for token in tokens:
        if token.type in ("tr_open", "tr_close"):
            in_row, columns = token.type == "tr_open", 0
        columns += token.type == "th_open"
        if columns > MAX_COLUMNS:
            raise InputError(f"A table has over {MAX_COLUMNS} columns. To fit, drop some or split the table.")
        lines += 0 if in_row else _lines(token)
    check_pages(math.ceil(lines / _LINES_A_PAGE), exact=False)


def _lines(token: Token) -> float:
    if token.type in ("fence", "code_block"):
        return 0.8 * token.content.count("\n") + 1
    if token.type == "inline":
        parts = token.children or []
        letters = sum(len(part.content) for part in parts)
        return max(math.ceil(letters / _LETTERS_A_LINE), sum(part.type == "hardbreak" for part in parts))
    return {"tr_close": 1, "hr": 1, "list_item_close": 0.1}.get(token.type, 0)
