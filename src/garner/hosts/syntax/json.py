"""JSON, with or without JSON5's comments and bare keys.

Parsers give no positions, and json-five, which keeps comments, rejects valid JSON. So a parser checks the text, and
a scan of its tokens finds where to cut.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from garner.hosts.syntax import Keys, line_start, newline_of

_TOKEN = re.compile(
    r"""//[^\r\n]*|/\*.*?\*/|("(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|[][{}:,]|[^][{}:,\s/]+)""", re.DOTALL
)


@dataclass
class _Node:
    start: int  # of its key, if it has one
    end: int
    key: str = ""
    comma: int | None = None  # the one after it
    children: list[_Node] = field(default_factory=list)


@dataclass(frozen=True)
class Json:
    relaxed: bool = False

    def load(self, text: str) -> Any:
        try:
            return json.loads(text) if text.strip() else {}
        except json.JSONDecodeError:
            if not self.relaxed:
                raise
        import json5

        return json5.loads(text)

    def put(self, text: str, keys: Keys, value: Any) -> str:
        newline = newline_of(text)
        text = text if text.strip() else "{}" + newline
        root = _scan(text)
        parent = self._find(root, keys[:-1])
        last = parent.children[-1] if parent.children else None
        at = len(text[: parent.end - 1].rstrip())  # after any closing comment
        label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
        is_spread = "\n" in text[parent.start : parent.end]
        if last and not is_spread:
            member = " " + label + json.dumps(value, ensure_ascii=False)
        else:
            step = (_indent(text, root.children[0]) if root.children else "") or "  "
            outer = _indent(text, parent)
            body = "\n" + label + json.dumps(value, ensure_ascii=False, indent=step)
            member = body.replace("\n", newline + (_indent(text, last) if last else outer + step))
            member += "" if is_spread else newline + outer
        if last and last.comma is None:
            return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"
        return text[:at] + member + ("," if last else "") + text[at:]

    def drop(self, text: str, keys: Keys) -> str:
        parent = self._find(_scan(text), keys[:-1])
        node = self._find(parent, keys[-1:])
        before, after = text[: node.start].rstrip(), text[node.end :]
        if node.comma is not None:
            return before + text[node.end : node.comma] + text[node.comma + 1 :]
        if len(parent.children) > 1 and (comma := parent.children[-2].comma):
            return before[:comma] + before[comma + 1 :] + after
        is_bare = before.endswith(("{", "[")) and "//" not in before[line_start(before, len(before)) :]
        return before + (after.lstrip() if is_bare else after)

    def _find(self, node: _Node, keys: Keys) -> _Node:
        for key in keys:
            if isinstance(key, int):
                node = node.children[key]
            else:  # of two members with one name, the last counts
                node = [child for child in node.children if self._name(child.key) == key][-1]
        return node

    def _name(self, token: str) -> str:
        return str(self.load(token)) if "\\" in token and token[0] in "\"'" else token.strip("\"'")


def _scan(text: str) -> _Node:
    open_nodes = [_Node(0, len(text))]
    key: _Node | None = None
    for match in _TOKEN.finditer(text):
        token, siblings = match[1], open_nodes[-1].children
        if token == ",":
            siblings[-1].comma = match.start()
        elif token == ":":
            key = siblings.pop()
        elif token in ("}", "]"):
            open_nodes.pop().end = match.end()
        elif token:
            node = _Node(key.start, match.end(), text[key.start : key.end]) if key else _Node(*match.span())
            siblings.append(node)
            key = None
            if token in ("{", "["):
                open_nodes.append(node)
    return open_nodes[0].children[0]


def _indent(text: str, node: _Node) -> str:
    line = text[line_start(text, node.start) : node.start]
    return line[: len(line) - len(line.lstrip())]
