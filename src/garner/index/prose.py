"""Markdown reduced to the words that a reader sees."""

import re

from garner.index.passages import HEADING_SEPARATOR

_ADDRESS = re.compile(r"\]\((?:[^()\s]|\([^()\s]*\))*\)|https?://\S+|</?[a-zA-Z][^<>\n]{0,200}>")
_WIKI_TARGET = re.compile(r"\[\[[^\[\]|\n]*\|")
_OPENER = re.compile(r"\n[ \t>]*(?:[-*+] +(?:\[.\] )?|#+ )?")
_RULE = re.compile(r"[-=_~][-=_~]+")
_MARKS = re.compile(r"[\[\]*`]")


def plain(markdown: str) -> str:
    """One line of text, without addresses, tags and marks."""
    # Each pattern opens with a fixed character, which `re` finds much faster than it tries alternatives.
    text = _OPENER.sub("\n", "\n" + _WIKI_TARGET.sub("", _ADDRESS.sub("", markdown)))
    return " ".join(_MARKS.sub("", _RULE.sub("", text)).split())


def in_context(title: str, heading: str, text: str) -> str:
    """What is embedded for a text: it often names its subject only in the title or heading."""
    labels = dict.fromkeys(plain(label) for label in (title, *heading.split(HEADING_SEPARATOR)))
    context = ", ".join(label for label in labels if any(map(str.isalpha, label)))
    return f"{context}: {plain(text)}" if context else plain(text)
