"""The top-level entries of a piece of YAML, with their spelling and their places.

This walks libyaml's events. `compose` would recurse in C, where deep nesting can't be stopped, and
would lose the anchors and tags that a property's key has to cover.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct

from garner.markdown.comments import without_comments

MAX_DEPTH = 32
MAX_CHARACTERS = 500_000
_MAX_COPIED = 10_000  # characters that aliases may copy, beyond as many as the source has

# libyaml takes these for line breaks, or skips them, where an editor does neither.
_MISCOUNTED = re.compile("[\x85\u2028\u2029\ufeff]")
_BARE_LINK = re.compile(r"\[\[[^\[\]\n\"']++\]\]")
_COMMENT = re.compile(r"[ \t]?#.*")
_BLOCK_HEADER_COMMENT = re.compile(r"\A([^\n#]*?[|>][-+0-9]{0,2})[ \t]+#.*")


class BrokenError(Exception):
    """The YAML can't be read as properties."""


class Scalar(Struct, gc=False):
    start: int
    end: int
    value: str
    is_key: bool


class Entry(Struct):
    start: int
    end: int
    scalars: list[Scalar]  # the first is the entry's name
    parts: list[str]  # all that the value says, structure included, whatever its style
    values: list[str]
    listed: bool = False

    @property
    def name(self) -> str:
        return self.scalars[0].value

    @property
    def nested(self) -> bool:
        """Whether the value holds named values of its own."""
        return any(scalar.is_key and scalar.value for scalar in self.scalars[1:])

    def text(self, source: str) -> str:
        """The entry's source without comments, which YAML allows only between scalars."""
        whole = source[self.start : self.end]
        if "#" not in whole and "%%" not in whole and "<!--" not in whole:
            return whole.rstrip()
        pieces = []
        position = self.start
        for scalar in self.scalars:
            spelled = source[scalar.start : scalar.end]
            if spelled[:1] not in "\"'":
                spelled = _BLOCK_HEADER_COMMENT.sub(r"\1", spelled)
            pieces += [_COMMENT.sub("", source[position : scalar.start]), without_comments(spelled)]
            position = scalar.end
        return "".join((*pieces, _COMMENT.sub("", source[position : self.end]))).rstrip()


def read_entries(source: str) -> list[Entry]:
    """Raises BrokenError unless the source is one mapping, or empty."""
    if len(source) > MAX_CHARACTERS:
        raise BrokenError("it is too long")
    try:
        return _Reader(source if source.isascii() else _MISCOUNTED.sub(" ", source)).entries()
    except yaml.YAMLError as error:
        raise BrokenError(getattr(error, "problem", None) or "it holds a control character") from error
    except UnicodeError as error:
        raise BrokenError("it is not valid Unicode") from error


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._events: Iterator[Any] = iter(yaml.CBaseLoader(source).get_event, None)
        self._anchors: dict[str, tuple[list[str], list[str]]] = {}
        self._copy_budget = _MAX_COPIED + len(source)

    def entries(self) -> list[Entry]:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return []
        if not isinstance(next(self._events), yaml.MappingStartEvent):
            raise BrokenError("expected `name: value`")
        entries = [self._entry(name) for name in self._until(yaml.MappingEndEvent)]
        next(self._events)
        if not isinstance(next(self._events), yaml.StreamEndEvent):
            raise BrokenError("it holds a second document")
        return entries

    def _until(self, closing: type) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, closing):
                self._last_closer: Any = event
                return
            yield event

    def _entry(self, name: Any) -> Entry:
        entry = Entry(name.start_mark.index, name.end_mark.index, [], [], [])
        self._node(name, entry, 0, is_key=True)
        entry.parts.pop()  # The name is fingerprinted apart, in one case.
        self._node(next(self._events), entry, 0)
        return entry

    def _node(self, event: Any, entry: Entry, depth: int, is_key: bool = False) -> None:
        kind = type(event)
        if kind is yaml.ScalarEvent and not (event.anchor or event.tag) and depth <= MAX_DEPTH:
            self._scalar(Scalar(event.start_mark.index, event.end_mark.index, event.value, is_key), entry)
            return
        if is_key and kind is not yaml.ScalarEvent:
            raise BrokenError("a value that starts with `{` needs quotes")
        if depth > MAX_DEPTH:
            raise BrokenError("it is nested too deeply")
        if kind is yaml.AliasEvent:
            self._alias(event, entry)
            return
        if event.anchor or event.tag:
            entry.parts.append(f"\0&{event.anchor}!{event.tag}")
        parts, values = len(entry.parts), len(entry.values)
        if kind is yaml.ScalarEvent:
            self._scalar(Scalar(event.start_mark.index, event.end_mark.index, event.value, is_key), entry)
        elif bare := _BARE_LINK.match(self._source, event.start_mark.index):
            self._bare_link(bare, event, entry, depth)
        else:
            self._collection(event, entry, depth)
        if event.anchor:
            self._anchors[event.anchor] = (entry.parts[parts:], entry.values[values:])

    def _scalar(self, scalar: Scalar, entry: Entry) -> None:
        value = scalar.value
        if "%%" in value or "<!--" in value:
            spelled = self._source[scalar.start : scalar.end]
            value = value if without_comments(spelled) == spelled else without_comments(value)
        entry.scalars.append(scalar)
        entry.parts.append(value)
        if scalar.end > entry.end:
            entry.end = scalar.end
        if not scalar.is_key and (value := value.strip()):
            entry.values.append(value)

    def _bare_link(self, bare: re.Match[str], event: Any, entry: Entry, depth: int) -> None:
        """YAML takes an unquoted `[[Kiln]]` for a list in a list."""
        self._collection(event, Entry(0, 0, [], [], []), depth)
        self._scalar(Scalar(*bare.span(), bare[0], False), entry)

    def _collection(self, event: Any, entry: Entry, depth: int) -> None:
        mapping = type(event) is yaml.MappingStartEvent
        entry.listed = True
        bracketed = mapping or depth > 0  # A list of one value says what the value alone does.
        if bracketed:
            entry.parts.append("\0{" if mapping else "\0[")
        children = self._until(yaml.MappingEndEvent if mapping else yaml.SequenceEndEvent)
        for index, child in enumerate(children):
            self._node(child, entry, depth + 1, is_key=mapping and index % 2 == 0)
        if bracketed:
            entry.parts.append("\0]")
        if event.flow_style:
            entry.end = self._last_closer.end_mark.index

    def _alias(self, event: Any, entry: Entry) -> None:
        if event.anchor not in self._anchors:
            raise BrokenError("a value that starts with `*` needs quotes")
        parts, values = self._anchors[event.anchor]
        self._copy_budget -= len(parts) + sum(map(len, parts))
        if self._copy_budget < 0:
            raise BrokenError("its aliases expand too far")
        entry.parts += [f"\0*{event.anchor}", *parts]
        entry.values += values
        entry.end = event.end_mark.index
