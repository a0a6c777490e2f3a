"""Lines as a file holds them, and as the parser sees them."""

import re

BOM = "\ufeff"

_RAW_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


def clean(text: str) -> str:
    """The text without a BOM and with LF line ends. Line numbers stay the same."""
    text = text.lstrip(BOM)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def raw_lines(text: str) -> tuple[str, list[str]]:
    """The BOM, if any, and the lines with their own ends. Joined, they are the text again."""
    rest = text.lstrip(BOM)
    return text[: len(text) - len(rest)], _RAW_LINE.findall(rest)


def line_end(text: str) -> str:
    """The line end that new lines in this text should have."""
    found = _LINE_END.search(text)
    return found[0] if found else "\n"
