"""People's text as HTML. Markup in it is shown as typed, and an image is only ever a link."""

import re
from collections.abc import Sequence
from itertools import pairwise
from textwrap import dedent
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from garner.markdown.fingerprint import BOOKKEEPING
from garner.recall.read import Reading
from garner.recall.results import Hit
from garner.web.addresses import is_import, url

_LONGEST_PARSED = 200_000  # characters; the parser takes about a second a megabyte
_WIKI_LINK = re.compile(r"!?\[\[([^\[\]\n|]{1,300}?)(?:\\?\|([^\[\]\n]{1,300}))?\]\]")
_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]{2}", re.IGNORECASE)
_UPWARDS = re.compile(r"^(\.\.?/)+")
_TASK = re.compile(r"\[([ xX])\] ")
_NESTED_ITEM = re.compile(r"\s+(?:[-*+]|\d+[.)]) |\t+  \S")  # or a later line of one, as Logseq indents it
_MARKED = ("paragraph_open", "heading_open", "tr_open", "fence", "code_block")
_PROPERTY = r"\w(?:[\w -]|\.(?=\w)){0,40}:(?: .*)?"
_PROPERTIES = re.compile(rf"{_PROPERTY}(?:\n(?:{_PROPERTY}|[ -].*))*(?=\n\n|\Z)")
_WRAPPED = 72  # a line this long was broken by an editor, not by its writer
_NOWHERE = (0, 0)
_MIRRORED = "/mirrored"  # which no note's path can be


def shown_as(cited: Hit | Reading) -> str:
    """The path to show a text under. A mirrored file is Markdown, but its links don't lead to the vault's notes."""
    return _MIRRORED if cited.mirror else cited.path


def source_html(text: str, path: str, first: int, quoted: tuple[int, int]) -> Markup:
    """A note's properties come without the dashes around them, from line 2, and are not Markdown.

    A mail's headers are set like them.
    """
    has_head = text.startswith("Subject: ") if is_import(path) else first == 2
    if not has_head or not (properties := _PROPERTIES.match(text)):
        return as_html(text, path, first, quoted)
    lines = properties[0].split("\n")
    head = _as_typed(lines, quoted[0] - first, quoted[1] - first)
    body = as_html(text[properties.end() + 2 :], path, first + len(lines) + 1, quoted)
    return Markup('<div class="properties">{}</div>{}').format(head, body)


def as_html(text: str, path: str, first: int = 1, quoted: tuple[int, int] = _NOWHERE) -> Markup:
    """The text begins at line `first` of its source, and the lines `quoted` are marked."""
    low, high = quoted[0] - first, quoted[1] - first
    if is_import(path) or len(text) > _LONGEST_PARSED:
        return _as_typed(text.split("\n"), low, high)
    tokens = _PARSER.parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        token.attrs.pop("style", None)  # a table's alignment, which the security policy would refuse
        if token.type.startswith("heading"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"  # the page has the only h1
        if token.type == "inline" and token.children:
            _tick(token.children[0])
            _keep_breaks(token.content, token.children)
        if token.type in _MARKED and token.map and token.map[0] <= high and token.map[1] > low:
            (before if token.hidden and before and before.nesting == 1 else token).attrJoin("class", "quoted")
    html = _PARSER.renderer.render(tokens, _PARSER.options, {"in_vault": path != _MIRRORED})
    # Text can't hold these words, since its quotation marks are escaped.
    return Markup(html.replace(' class="quoted', ' id="quoted" class="quoted', low >= 0))


def quotation(text: str, path: str) -> Markup:
    """Rows cut from a table no longer parse as one, and an item cut from a nested list would parse as code."""
    if is_import(path):
        return source_html(text, path, 1, _NOWHERE)
    text = dedent(text).lstrip() if _NESTED_ITEM.match(text) else text
    is_rows = text.lstrip().startswith("|") and "-|" not in text.replace(" ", "").replace(":", "")
    rows = (" · ".join(cell.strip() for cell in row.strip("| \t").split(" | ")) for row in text.split("\n"))
    return as_html("\n".join(rows) if is_rows else text.removeprefix("summary: "), path)


def _as_typed(lines: list[str], low: int, high: int) -> Markup:
    if high < max(low, 0) or low >= len(lines):
        return Markup('<div class="typed">{}</div>').format("\n".join(lines))
    anchor, low = Markup(' id="quoted"') if low >= 0 else "", max(low, 0)
    parts = ("".join(f"{line}\n" for line in part) for part in (lines[:low], lines[low : high + 1], lines[high + 1 :]))
    return Markup('<div class="typed">{1}<mark{0} class="quoted">{2}</mark>{3}</div>').format(anchor, *parts)


def _tick(token: Token) -> None:
    if token.type == "text" and (box := _TASK.match(token.content)):
        token.content = ("☐ " if box[1] == " " else "☑ ") + token.content[box.end() :]


def _keep_breaks(text: str, tokens: list[Token]) -> None:
    breaks = (token for token in tokens if token.type in ("softbreak", "hardbreak"))
    for token, (line, following) in zip(breaks, pairwise(text.split("\n")), strict=False):
        if len(line) < _WRAPPED or _PROPERTIES.match(following):
            token.type = "hardbreak"


def _drop_bookkeeping(state: StateCore) -> None:
    """Logseq's own lines, which it doesn't show either. Done once blocks are found, so that they keep their lines."""
    for token in state.tokens:
        if token.type == "inline" and BOOKKEEPING.search(token.content):
            token.content = "\n".join(line for line in token.content.split("\n") if not BOOKKEEPING.match(line))


def _wiki_link(state: StateInline, silent: bool) -> bool:
    if not (link := _WIKI_LINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("wiki_link", "", 0)
        token.content, token.info = link[2] or link[1], link[1]
    state.pos = link.end()
    return True


def _opening(target: str, in_vault: bool) -> str:
    if _OUTSIDE.match(target):
        return f'<a href="{escape(target)}" rel="noreferrer noopener" class="outside">'
    note = "" if _SCHEME.match(target) else _UPWARDS.sub("", target.partition("#")[0])
    return f'<a href="{escape(url("/source", path=note))}">' if note and in_vault else "<a>"


def _render(_renderer: object, tokens: Sequence[Token], index: int, _options: object, env: dict[str, Any]) -> str:
    token, in_vault = tokens[index], env["in_vault"]
    if token.type == "wiki_link":
        return f"{_opening(token.info, in_vault)}{escape(token.content)}</a>"
    target = str(token.attrs.get("href") or token.attrs.get("src") or "")
    if token.type == "image":
        opening = _opening(target, in_vault) if _OUTSIDE.match(target) else "<a>"
        return f"{opening}[image{': ' * bool(token.content)}{escape(token.content)}]</a>"
    return _opening(target if _OUTSIDE.match(target) else unquote(target), in_vault)


_PARSER = MarkdownIt("js-default", {"html": False})
_PARSER.core.ruler.before("inline", "bookkeeping", _drop_bookkeeping)
_PARSER.inline.ruler.before("link", "wiki_link", _wiki_link)
for _kind in ("wiki_link", "link_open", "image"):
    _PARSER.add_render_rule(_kind, _render)
