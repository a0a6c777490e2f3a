"""The text that a reader of an HTML mail sees. Hidden text is where instructions for an agent get planted."""

import re

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from garner.intake.formats.html_limits import require_parsable
from garner.intake.formats.html_styles import Style, declarations, ruled_styles

_UNSEEN = {"head", "script", "style", "template", "title", "noscript", "iframe", "object", "svg"}
_PARAGRAPHS = ("p", "blockquote", "table", "ul", "ol", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
_LINES = ("div", "tr", "li", "dt", "dd", "section", "article", "header", "footer", "center", "address")
_BREAKS = {**dict.fromkeys(_PARAGRAPHS, 2), **dict.fromkeys(_LINES, 1)}
_QUOTED = "blockquote[type=cite], blockquote.gmail_quote, .gmail_quote > blockquote, .yahoo_quoted"
_NOTHING = re.compile(r"(?:0++|0*+\.0++|0?\.0\d++)[a-z%]*|0?\.\d+p[xt]|1p[xt]")
_FAR_OFF = re.compile(r"-\d{3,}")
_COLOURS = {"white": "#ffffff", "#fff": "#ffffff", "rgb(255,255,255)": "#ffffff", "black": "#000000", "#000": "#000000"}


class _Look(Struct, frozen=True):
    """What an element hands down, and its children may change."""

    tiny: bool = False
    invisible: bool = False
    colour: str = "#000000"
    background: str = "#ffffff"
    preformatted: bool = False

    def within(self, tag: str, style: Style) -> _Look:
        background = style.get("background-image") or style.get("background-color") or style.get("background")
        return _Look(
            bool(_NOTHING.fullmatch(style["font-size"])) if "font-size" in style else self.tiny,
            style["visibility"] != "visible" if "visibility" in style else self.invisible,
            _colour(style.get("color"), self.colour),
            _colour(background if background not in ("transparent", "none") else None, self.background),
            self.preformatted or tag == "pre",
        )

    @property
    def shows(self) -> bool:
        return not (self.tiny or self.invisible or self.colour in (self.background, "transparent"))


def visible_text(html: str) -> str:
    """A quoted reply comes out as a line of `>`, as it would in plain text."""
    require_parsable(html)
    tree = LexborHTMLParser(html)
    ruled, quoted = ruled_styles(tree), {node.mem_id for node in tree.css(_QUOTED)}
    pieces: list[str | int] = []  # a number asks for that many line breaks
    stack: list[tuple[LexborNode | int, _Look]] = [(tree.body, _Look())] if tree.body else []
    while stack:
        node, look = stack.pop()
        if isinstance(node, int):
            pieces.append(node)
        elif node.is_text_node:
            text = (node.text_content or "") if look.shows else ""
            pieces.append(text if look.preformatted else re.sub(r"\s+", " ", text))
        elif node.mem_id in quoted:
            pieces += [1, ">", 1]
        elif node.is_element_node and not _is_hidden(node, style := _style(node, ruled)):
            tag = node.tag or ""
            pieces += [_BREAKS.get(tag, 0), {"br": "\n", "td": " ", "th": " ", "li": "- "}.get(tag, "")]
            inner = look.within(tag, style)
            stack.append((_BREAKS.get(tag, 0), look))
            stack += [(child, inner) for child in reversed(list(node.iter(include_text=True)))]
    return _joined(pieces)


def _joined(pieces: list[str | int]) -> str:
    written, owed = [], 0
    for piece in pieces:
        if isinstance(piece, int):
            owed = max(owed, piece)
        elif piece.strip(" ") or not owed:
            written.append("\n" * owed + piece)
            owed = 0
    return "\n".join(" ".join(line.split()) for line in "".join(written).split("\n"))


def _is_hidden(node: LexborNode, style: Style) -> bool:
    def is_nothing(*names: str) -> bool:
        return any(_NOTHING.fullmatch(style.get(name, "")) for name in names)

    return (
        node.tag in _UNSEEN
        or "hidden" in node.attributes
        or style.get("display") == "none"
        or is_nothing("opacity")
        or (style.get("overflow") == "hidden" and is_nothing("height", "max-height", "width", "max-width"))
        or any(_FAR_OFF.match(style.get(name, "")) for name in ("left", "top", "text-indent", "margin-left"))
    )


def _style(node: LexborNode, ruled: dict[int, Style]) -> Style:
    attributes = node.attributes
    named = {"color": attributes.get("color"), "background": attributes.get("background") or attributes.get("bgcolor")}
    style = {name: value.lower() for name, value in named.items() if value}
    return style | ruled.get(node.mem_id, {}) | declarations(attributes.get("style") or "")


def _colour(stated: str | None, inherited: str) -> str:
    return _COLOURS.get(stated, stated) if stated and stated != "inherit" else inherited
