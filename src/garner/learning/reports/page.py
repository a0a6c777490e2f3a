"""Markdown as one HTML page that needs nothing else. HTML in the text is shown as text, and images by their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import count, takewhile
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from garner.learning.reports import charts, limits

_LONGEST_TITLE = 120
_LETTERS_ACROSS = 84
_WHOLE_LETTERS = 10  # a sum or a date is never broken
_WIDE_COLUMNS = 7
_WIDEST_CELL = 56
_GUTTER = 7  # letters
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,300}\|)?([^\[\]|\n]{1,300})\]\]")
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header>{byline}</header>
<main>
{body}</main>
</body>
</html>
"""


class Page:
    """Making one checks the text and its length. Nothing is drawn until `html`."""

    def __init__(self, markdown: str) -> None:
        limits.check_text(markdown)
        self._parser = MarkdownIt("js-default")  # tables and strikethrough, and no HTML
        for kind, rule in (("chart", _chart), ("image", _image), ("link_open", _link)):
            self._parser.add_render_rule(kind, rule)
        self._parser.inline.ruler.before("link", "wikilink", _wikilink)
        self._tokens = self._parser.parse(markdown)
        for token in self._tokens:
            if token.type == "fence" and token.info.strip().lower() == "chart" and token.map:
                token.type, token.meta["chart"] = "chart", charts.read(token.content, token.map[0] + 1)
        limits.check_layout(self._tokens)
        _fit_tables(self._tokens)
        _line_up_tables(self._tokens)

    @property
    def title(self) -> str:
        """The first heading, else the first words."""
        texts = [(self._tokens[n - 1], token) for n, token in enumerate(self._tokens) if token.type == "inline"]
        texts.sort(key=lambda pair: pair[0].type != "heading_open")
        parts = (texts[0][1].children or []) if texts else []
        words = "".join(" " if part.type.endswith("break") else part.content for part in parts).split()
        return " ".join(words)[:_LONGEST_TITLE] or "Report"

    def html(self, byline: str) -> str:
        body = self._parser.renderer.render(self._tokens, self._parser.options, {})
        style = (files(__package__) / "page.css").read_text("utf-8")
        return _PAGE.format(title=escape(self.title), style=style, byline=escape(byline), body=body)


def _wikilink(state: StateInline, silent: bool) -> bool:
    """As the words that a reader of the note sees."""
    if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[1]
    state.pos = found.end()
    return True


def _fit_tables(tokens: Sequence[Token]) -> None:
    """Only a word that would push its table off the page may be broken."""
    columns = 1
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            head = takewhile(lambda part: part.type != "tr_close", map(tokens.__getitem__, count(at)))
            columns = sum(part.type == "th_open" for part in head)
            if columns >= _WIDE_COLUMNS:
                token.attrSet("class", "wide")
        elif token.type in ("th_open", "td_open"):
            longest = max(map(len, tokens[at + 1].content.split()), default=0)
            if longest > max(_LETTERS_ACROSS / columns, _WHOLE_LETTERS):
                token.attrSet("class", "long")


def _line_up_tables(tokens: Sequence[Token]) -> None:
    """Tables with the same heads get the same columns, so that they read as one."""
    alike: defaultdict[tuple[str, ...], list[list[int]]] = defaultdict(list)
    for start in (at for at, token in enumerate(tokens) if token.type == "table_open"):
        within = takewhile(lambda at: tokens[at].type != "table_close", count(start))
        cells = [at for at in within if tokens[at].type in ("th_open", "td_open")]
        alike[tuple(tokens[at + 1].content for at in cells if tokens[at].tag == "th")].append(cells)
    for heads, tables in alike.items():
        if len(tables) < 2:
            continue
        lengths = [min(len(tokens[at + 1].content), _WIDEST_CELL) for cells in tables for at in cells]
        widths = [max(lengths[column :: len(heads)]) + _GUTTER for column in range(len(heads))]
        for cells in tables:
            for at, width in zip(cells, widths, strict=False):
                tokens[at].attrSet("style", f"width:{width / sum(widths):.0%};{tokens[at].attrGet('style') or ''}")


def _chart(_: object, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    from garner.learning.reports.drawing import svg

    chart = tokens[at].meta["chart"]
    title = chart.title.encode(errors="replace").decode()  # JSON can spell half a character
    return f"<figure><figcaption>{escape(title)}</figcaption>{svg(chart)}</figure>\n"


def _image(_: object, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    return f'<span class="absent">[image not shown: {escape(tokens[at].content or "no description")}]</span>'


def _link(_: object, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    """A path would lead nowhere once the page is sent on, or into the reader's own files."""
    target = str(tokens[at].attrs["href"])
    return f'<a href="{escape(target)}">' if re.match(r"(?i)https?://|mailto:", target) else "<a>"
