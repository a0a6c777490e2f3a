"""What an HTML mail's style sheets give each element, as far as that can hide text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from garner.intake.formats.html_limits import over_limit

Style = dict[str, str]

_MAX_STEPS = 5_000_000  # of Python's; the parser makes many in the time of one
_PARSER_STEPS = 20
_READ = {
    "background", "background-color", "background-image", "color", "display", "font-size", "height", "left",
    "margin-left", "max-height", "max-width", "opacity", "overflow", "text-indent", "top", "visibility", "width",
}  # fmt: skip
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BRACKETED = r"\[[^\]]*+\]?"
_STEP = re.compile(rf"\s*+([>+~,]?)\s*+((?:\\.|{_BRACKETED}|\((?:[^()]|\([^()]*+\)?)*+\)?|[^\s>+~,])*+)", re.DOTALL)
_PLAIN_ARGUMENT = re.compile(rf"{_BRACKETED}|\([\dn\s+-]*+\)|,\s*+")
_SEARCHES = re.compile(r":has|:nth-|-of-type|(?<=[^\s(])[\s~]++(?=[^\s)])", re.IGNORECASE)


def declarations(css: str) -> Style:
    compact = "".join(_COMMENT.sub("", css).lower().replace("!important", "").split())
    parts = (part.partition(":") for part in compact.split(";"))
    return {name: value[:200] for name, _, value in parts if value and name in _READ}


def ruled_styles(tree: LexborHTMLParser) -> dict[int, Style]:
    """Later rules win, and those for some media only are left out."""
    styles: dict[int, Style] = defaultdict(dict)
    if rules := list(_rules("\n".join(node.text() for node in tree.css("style")))):
        elements = _Elements(tree)
        for selectors, declared in rules:
            with suppress(SelectolaxError):
                for element in elements.matching(selectors):
                    styles[element] |= declared
    return styles


def _rules(sheet: str) -> Iterator[tuple[str, Style]]:
    depth = 0
    for rule in _COMMENT.sub("", sheet).split("}"):
        *selectors, body = rule.split("{")
        if depth == 0 and len(selectors) == 1 and (declared := declarations(body)):
            yield selectors[0].rpartition(";")[2].strip(), declared
        depth = max(0, depth + len(selectors) - 1)


class _Elements:
    """Follows combinators a step at a time. The parser backtracks, which takes exponential time on `a b b b b`."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree, self._steps = tree, 0
        self._parents: dict[int, int] = {}  # both in the document's order
        self._elders: dict[int, int] = {}
        youngest: dict[int, int] = {}
        reaches: dict[int, int] = {}  # how many elements lie above or before each
        for node in tree.css("*"):
            element, parent = node.mem_id, node.parent.mem_id if node.parent else 0
            self._parents[element], self._elders[element] = parent, youngest.get(parent, 0)
            youngest[parent] = element
            reaches[element] = reaches.get(self._elders[element] or parent, 0) + 1
        self._reach = max(reaches.values(), default=1)

    def matching(self, selectors: str) -> set[int]:
        found: set[int] = set()
        chain: set[int] | None = None
        for combinator, compound in (step.groups() for step in _STEP.finditer(selectors) if step[0].strip()):
            if chain is None or combinator == ",":
                found |= chain or set()
                chain = self._alone(compound)
            elif chain:
                chain = self._after(chain, combinator, self._alone(compound))
        return found | (chain or set())

    def _alone(self, compound: str) -> set[int]:
        searches = len(_SEARCHES.findall(_PLAIN_ARGUMENT.sub("", compound)))
        tests = 1 + len(compound) // 20
        self._spend(20 + len(self._parents) * tests * self._reach ** min(searches, 30) // _PARSER_STEPS)
        nodes = self._tree.css(compound)
        self._spend(2 * len(nodes))
        return {node.mem_id for node in nodes}

    def _after(self, chain: set[int], combinator: str, candidates: set[int]) -> set[int]:
        links = self._elders if combinator in ("+", "~") else self._parents
        if candidates and combinator in ("", "~"):
            self._spend(len(links))
            for element, link in links.items():
                if link in chain:
                    chain.add(element)
        return {element for element in candidates if links.get(element) in chain}

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise over_limit("style rules for a page of its size")
