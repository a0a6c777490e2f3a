"""Links and tags, and where each is written."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from unicodedata import category, normalize
from urllib.parse import unquote

from garner.markdown.layout import Layout
from garner.markdown.model import Link, fold_name

Placed = tuple[int, int, Link]  # the offsets between which a wikilink's target, or another's destination, is spelled

_WIKILINK = re.compile(rb"\[\[(?<!\\\[\[)((?:[^\[\]\n]++|\[[^\[\]\n]*+\])++)\]\]")
_DESTINATION = re.compile(rb"\s*+(?:<([^>#\n]*+)|([^\s#]*+))")
_DEFINITION = re.compile(
    rb"""^[ \t>]*+\[(?!\^)([^\[\]\n]++)\]:[ \t]*+(<[^>\n]*+>|\S++)[ \t]*+(?:$|["'(])""", re.MULTILINE
)
_NOT_IN_VAULT = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:|//|www\.|\[\[|\(\(|\{\{")
_TAG = re.compile(rb"#(?<![^\s*_~]#)(?:\[\[([^\[\]\n]++)\]\]|([\w/\x80-\xff-]++))")
_PLAIN_TAG = re.compile(r"[\w/-]+")
_JOINERS = "\u200c\u200d"


def find_links(layout: Layout, numbers: Sequence[int]) -> list[Placed]:
    """Every link outside code, in order. `numbers` gives each row's line number."""
    placed = _inline_links(layout, numbers)
    if b"[[" in layout.data:
        placed += _wikilinks(layout, numbers)
    if b"]:" in layout.data:
        placed += _definitions(layout, numbers)
    placed.sort(key=itemgetter(0))
    return placed


def target_span(layout: Layout, placed: Placed) -> tuple[int, int]:
    """The offsets between which the link's target is spelled."""
    start, end, link = placed
    spelled = None if link.wiki else _DESTINATION.match(layout.data, start, end)
    return spelled.span(spelled.lastindex or 0) if spelled else (start, end)


def find_tags(layout: Layout) -> Iterator[tuple[int, str]]:
    """Every tag outside code, with its row."""
    data = layout.data
    for found in layout.outside_code(_TAG):
        tag = fold_name(found[1].decode()) if found[1] else fold_name(_tag_characters(found[2].decode()))
        if tag and not tag.isdigit() and not _in_url_or_link(data, found.start()):
            yield layout.row(found.start()), tag


def links_in_value(value: str, line: int) -> list[Link]:
    """The links in a property's value."""
    if "[[" not in value and "](" not in value:
        return []
    layout = Layout(value.strip().encode(errors="replace"))
    return [link for _, _, link in find_links(layout, [line] * len(layout.starts))]


def _wikilinks(layout: Layout, numbers: Sequence[int]) -> Iterator[Placed]:
    for found in layout.outside_code(_WIKILINK):
        address, pipe, label = found[1].partition(b"|")
        spelled, _, anchor = (address.removesuffix(b"\\") if pipe else address).partition(b"#")
        target = _nfc(spelled)
        if (target or anchor) and "://" not in target:
            start = found.start(1)
            embed = layout.data.endswith(b"!", 0, found.start())
            link = Link(target, numbers[layout.row(start)], _nfc(anchor), label.decode().strip(), embed)
            yield start, start + len(spelled), link


def _inline_links(layout: Layout, numbers: Sequence[int]) -> list[Placed]:
    data = layout.data
    placed: list[Placed] = []
    for start, end, destination in layout.links:
        if not destination or _NOT_IN_VAULT.match(destination):
            continue
        middle = data.rfind(b"](", start, end)
        embed = data[start] == 33  # !
        # Images can nest without limit, and each label would hold all those inside it.
        label = data[start + 1 + embed : min(middle, start + 1000)].decode(errors="ignore")
        # The line is that of the destination, so that a later line can't lend a link to an earlier one.
        link = _markdown_link(destination, numbers[layout.row(middle)], label, embed)
        placed.append((middle + 2, end - 1, link))
    return placed


def _definitions(layout: Layout, numbers: Sequence[int]) -> Iterator[Placed]:
    """A reference-style link belongs to its definition, which is where its target can be changed."""
    for found in _DEFINITION.finditer(layout.data):
        destination = found[2].decode().strip("<>")
        if destination and not layout.code_end(found.start(2)) and not _NOT_IN_VAULT.match(destination):
            link = _markdown_link(destination, numbers[layout.row(found.start())], found[1].decode(), False)
            yield *found.span(2), link


def _markdown_link(destination: str, line: int, label: str, embed: bool) -> Link:
    target, _, anchor = destination.partition("#")
    if "%" in destination or not destination.isascii():
        target, anchor = normalize("NFC", unquote(target)), normalize("NFC", unquote(anchor))
    return Link(target, line, anchor, label, embed, False)


def _nfc(spelled: bytes) -> str:
    return normalize("NFC", spelled.decode().strip())


def _tag_characters(word: str) -> str:
    """The start of the word that can be a tag: letters, marks, digits, emoji and `_-/`."""
    if _PLAIN_TAG.fullmatch(word):
        return word
    for index, character in enumerate(word):
        kind = category(character)
        if kind[0] not in "LMN" and kind not in ("So", "Sk") and character not in "_-/" + _JOINERS:
            return word[:index]
    return word


def _in_url_or_link(data: bytes, offset: int) -> bool:
    before = data[max(0, offset - 200) : offset].rpartition(b"\n")[2]
    if before.rfind(b"[[") > before.rfind(b"]]") or before.rfind(b'="') == before.rfind(b'"') - 1 >= 0:
        return True
    word = before.rpartition(b" ")[2]
    return b"/" in word or before.rstrip().endswith((b"]:", b"]("))
