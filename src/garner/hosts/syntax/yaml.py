"""YAML mappings, cut at the positions that PyYAML reports. Libraries that rewrite the file also re-indent it."""

import json
import textwrap
from typing import Any

import yaml

from garner.hosts.syntax import Keys, line_start, newline_of


class Yaml:
    def load(self, text: str) -> Any:
        try:
            return yaml.safe_load(text)
        except yaml.MarkedYAMLError as error:
            where = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
            raise ValueError(f"{where}{error.problem}") from None
        except yaml.YAMLError:
            raise ValueError("it holds characters that YAML doesn't allow") from None

    def put(self, text: str, keys: Keys, value: Any) -> str:
        key, parent = _find(text, keys[:-1])
        if isinstance(parent, yaml.MappingNode) and parent.flow_style:
            at = text.index("{", parent.start_mark.index) + 1
            member = json.dumps({keys[-1]: value}, ensure_ascii=False)[1:-1]
            return text[:at] + member + (", " if parent.value else "") + text[at:]
        if isinstance(parent, yaml.MappingNode):
            column = parent.value[0][0].start_mark.column
        else:  # nothing, or a written null
            column = key.start_mark.column + 2 if key else 0
            text = text[: parent.start_mark.index] + text[parent.end_mark.index :] if parent else text
        block = yaml.safe_dump({keys[-1]: value}, sort_keys=False, allow_unicode=True, width=10_000)
        block = textwrap.indent(block, " " * column).replace("\n", newline := newline_of(text))
        at = _next_line(text, key.end_mark.index) if key else len(text)
        if text and text[at - 1] != "\n":
            block = newline + block.removesuffix(newline)
        return text[:at] + block + text[at:]

    def drop(self, text: str, keys: Keys) -> str:
        (key, last), (_, parent) = _find(text, keys), _find(text, keys[:-1])
        if parent.flow_style:
            return text[: key.start_mark.index] + text[last.end_mark.index :].removeprefix(", ")
        while isinstance(last, yaml.CollectionNode) and not last.flow_style:  # its own end takes in later comments
            last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
        before, end = text[: line_start(text, key.start_mark.index)], _next_line(text, last.end_mark.index - 1)
        return before + text[end:] if text[end - 1] == "\n" else before.removesuffix(newline_of(text))


def _find(text: str, keys: Keys) -> tuple[Any, Any]:
    """The nodes of a key and its value."""
    found: tuple[Any, Any] = None, yaml.compose(text, yaml.SafeLoader)
    for key in keys:
        found = [pair for pair in found[1].value if pair[0].value == key][-1]
    return found


def _next_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)
