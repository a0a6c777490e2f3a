"""Patching frontmatter as text. Loading and dumping it would lose comments and spelling."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from garner.errors import InputError
from garner.markdown.comments import without_comments
from garner.markdown.frontmatter import LIST_NAMES, Frontmatter, Located, read_frontmatter
from garner.markdown.lines import clean, line_end, raw_lines
from garner.markdown.model import fold_name
from garner.markdown.parse import parse

Value = str | Sequence[str] | None
Quote = Callable[[str], str]

_COLON = re.compile(r"[ \t]*:")
_COMMENT = re.compile(r"(?<![ \t])[ \t]++#.*")
_ITEM_INDENT = re.compile(r"^( *)- ", re.MULTILINE)


def with_properties(text: str, values: Mapping[str, Value], quote: Quote) -> str:
    _require_no_page_property(text, values)
    for name, value in values.items():
        before = read_frontmatter(clean(text))
        _require_editable(before, name)
        text = _with_property(text, before, name, value, quote)
        _verify(before, read_frontmatter(clean(text)), name, value)
    return text


def _require_no_page_property(text: str, names: Iterable[str]) -> None:
    """Frontmatter can't override a `name:: value` line. The two would contradict each other."""
    if "::" not in text:
        return
    closing = read_frontmatter(clean(text)).closing
    for block in parse(text).blocks:
        if block.name and block.first > closing and any(_same_name(block.name, name) for name in names):
            raise InputError(f"Can't set `{block.name}`: line {block.first} sets it with `::`. Edit it by hand.")


def _require_editable(front: Frontmatter, name: str) -> None:
    if (front.opening and not front.closing) or fold_name(name) in front.unclear:
        line = next((at for at, names in front.hiding if fold_name(name) in names), front.opening)
        raise InputError(f"Can't set `{name}`: the frontmatter is broken at line {line}. Mend it first.")


def _with_property(text: str, front: Frontmatter, name: str, value: Value, quote: Quote) -> str:
    bom, lines = raw_lines(text)
    end = line_end(text)
    matches = [located for located in front.entries if _same_name(located.entry.name, name)]
    if value is None and not matches:
        return text
    if not front.opening:
        assert value is not None
        return bom + end.join(["---", *_spelled(f"{quote(name)}:", value, quote), "---", "".join(lines)])
    if front.entries and _is_flow(front.entries[0]):
        raise InputError(
            f"Can't set `{name}`: the frontmatter at line {front.entries[0].line} is JSON or in braces. "
            "Edit it by hand, or rewrite it as `name: value` lines."
        )
    for located in reversed(matches):
        new = _replacement(located, value, quote) if located is matches[0] and value is not None else []
        first = located.line - 1
        last = first + _source(located).count("\n")
        own_end = lines[last][len(lines[last].rstrip("\r\n")) :]
        lines[first : last + 1] = [line + own_end for line in new]
    if not matches and value is not None:
        indent = _indent(front.entries[0]) if front.entries else ""
        new = _spelled(f"{quote(name)}:", value, quote)
        lines.insert(front.closing - 1, "".join(indent + line + end for line in new))
    return bom + "".join(lines)


def _replacement(located: Located, value: str | Sequence[str], quote: Quote) -> list[str]:
    """The new lines of a property, with its old spelling of the name, style of list and comments."""
    entry, source = located.entry, located.source
    old = _source(located)
    colon = _COLON.match(source, entry.scalars[0].end)
    head = source[entry.start : colon.end()] if colon else f"{quote(entry.name)}:"
    spelled = (old + source[entry.start + len(old) :].partition("\n")[0]).split("\n")
    if entry.values == _wanted(value) and entry.listed != isinstance(value, str) and not entry.nested:
        return [_indent(located) + spelled[0], *spelled[1:]]
    if not isinstance(value, str) and entry.listed and "\n" not in old:
        new = [f"{head} [{', '.join(map(quote, value))}]"]
    else:
        item = _ITEM_INDENT.search(old)
        new = _spelled(head, value, quote, item[1][len(_indent(located)) :] if item else "  ")
    comments = _comments(located, len(spelled))
    new[0] += comments[0]
    return [_indent(located) + line for line in new] + [comment for comment in comments[1:] if comment]


def _comments(located: Located, line_count: int) -> list[str]:
    """The YAML comment on each line of a property, or ""."""
    entry, source = located.entry, located.source
    comments = [""] * line_count
    stop = source.index("\n", entry.start + len(_source(located)))
    starts = [scalar.start for scalar in entry.scalars[1:]]
    first, position = 0, entry.start
    for scalar, following in zip(entry.scalars, [*starts, stop], strict=True):
        gap = source[scalar.end : following]
        if "#" in gap:
            first, position = first + source.count("\n", position, scalar.end), scalar.end
            for row, line in enumerate(gap.split("\n"), first):
                if comment := _COMMENT.search(line):
                    comments[row] = comment[0]
                elif line.startswith("#"):
                    comments[row] = line
    return comments


def _spelled(head: str, value: str | Sequence[str], quote: Quote, indent: str = "  ") -> list[str]:
    if isinstance(value, str):
        return [f"{head} {quote(value)}"]
    return [head, *(f"{indent}- {quote(item)}" for item in value)] if value else [f"{head} []"]


def _verify(before: Frontmatter, after: Frontmatter, name: str, value: Value) -> None:
    """Reads the result back: the property has its new value, and no other has changed."""

    def others(front: Frontmatter) -> list[tuple[str, list[str]]]:
        entries = (located.entry for located in front.entries)
        return [(entry.name, entry.parts) for entry in entries if not _same_name(entry.name, name)]

    written = [
        [scalar.value.strip() for scalar in located.entry.scalars[1:] if scalar.value.strip()]
        for located in after.entries
        if _same_name(located.entry.name, name)
    ]
    if others(before) != others(after) or written != ([] if value is None else [_wanted(value)]):
        lines = (located.line for located in before.entries if _same_name(located.entry.name, name))
        line = next(lines, before.opening or 1)
        raise InputError(f"Can't set `{name}` at line {line} without changing other text. Edit it by hand.")


def _wanted(value: str | Sequence[str]) -> list[str]:
    return [item.strip() for item in ([value] if isinstance(value, str) else value) if item.strip()]


def _same_name(one: str, other: str) -> bool:
    one, other = fold_name(without_comments(one)), fold_name(without_comments(other))
    return LIST_NAMES.get(one, one) == LIST_NAMES.get(other, other)


def _source(located: Located) -> str:
    return located.source[located.entry.start : located.entry.end].rstrip(" \t\n")


def _indent(located: Located) -> str:
    start = located.entry.start
    return located.source[located.source.rfind("\n", 0, start) + 1 : start]


def _is_flow(first: Located) -> bool:
    before = first.source[: first.entry.start]
    return any(line.lstrip().startswith("{") for line in before.split("\n"))
