"""Refusing HTML that would cost its parser far more than its size. The parser can't be stopped once it has begun."""

import re
from collections import Counter

from garner.errors import InputError

MAX_TAGS = 50_000
MAX_DEPTH = 2000  # each tag is compared with those that are open
MAX_ATTRIBUTES = 200  # of one tag, each of which is compared with the others

_MAX_COPIED = 200_000_000  # bytes
_NODE_BYTES = 200
_ATTRIBUTE = r"""[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_TAG = re.compile(rf"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][^\s/>]*+)((?:[\s/]++|{_ATTRIBUTE})*+)", re.DOTALL | re.ASCII)
_VOID = {"br", "img", "hr", "meta", "link", "input", "col", "area", "base", "wbr", "source"}
_SELF_ENDING = {"p", "li", "dt", "dd", "tr", "td", "th", "option"}
_FORMATTING = {"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u", "a"}


def require_parsable(html: str) -> None:
    """A formatting tag that is left open is copied, with its attributes, into each later element."""
    if html.count("<") > MAX_TAGS:
        raise over_limit(f"{MAX_TAGS:,} tags")
    opened: list[str] = []
    spellings: list[tuple[str, str]] = []
    unclosed: Counter[tuple[str, str]] = Counter()
    weight = copied = 0
    for closes, name, attributes in (tag.groups() for tag in _TAG.finditer(html) if tag[2]):
        name = name.lower()
        if not closes:
            if len(attributes) > MAX_ATTRIBUTES and len(_ATTRIBUTES.findall(attributes)) > MAX_ATTRIBUTES:
                raise over_limit(f"{MAX_ATTRIBUTES} attributes in a tag")
            while name in _SELF_ENDING and opened and opened[-1] in _SELF_ENDING:
                del opened[-1], spellings[-1]
            if name not in _VOID:
                opened.append(name)
                spellings.append((name, attributes))
                weight += _reweighed(unclosed, spellings[-1], 1)
        elif opened and opened[-1] == name:
            opened.pop()
            weight += _reweighed(unclosed, spellings.pop(), -1)
        elif name in opened:
            place = len(opened) - 1 - opened[::-1].index(name)
            del opened[place:], spellings[place:]
        if len(opened) > MAX_DEPTH:
            raise over_limit(f"{MAX_DEPTH:,} nested tags")
        if (copied := copied + weight) > _MAX_COPIED:
            raise over_limit("formatting tags that are left open")


def over_limit(what: str) -> InputError:
    return InputError(f"its HTML is over the limit of {what}. Save it as plain text.")


def _reweighed(unclosed: Counter[tuple[str, str]], spelling: tuple[str, str], step: int) -> int:
    """Of tags that are spelled alike, only three are copied."""
    name, attributes = spelling
    if name not in _FORMATTING:
        return 0
    before = min(unclosed[spelling], 3)
    unclosed[spelling] += step
    size = len(attributes) + _NODE_BYTES * (1 + len(_ATTRIBUTES.findall(attributes)))
    return (min(unclosed[spelling], 3) - before) * size
