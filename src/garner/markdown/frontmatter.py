"""Finding a note's frontmatter, and saving what can be saved of a broken one."""

import re
from collections.abc import Iterator

from msgspec import Struct

from garner.markdown.model import Problem
from garner.markdown.yaml_entries import BrokenError, Entry, read_entries

# The properties that can keep a note out. Where any property could be hiding, these are unclear.
GUARDED = ("type", "draft", "visibility")
LIST_NAMES = {"tag": "tags", "tags": "tags", "alias": "aliases", "aliases": "aliases"}
_MAX_PROBLEMS = 20

_OPENING = re.compile(r"(?:[ \t]*+\n)*+---[ \t]*+(?:\n|\Z)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*+(?:\n|\Z)", re.MULTILINE)
_PROPERTY_START = re.compile(r"^(?=[^\s#\]}-]|-\S)", re.MULTILINE)
_NAME = r"""["']?+(\w[\w -]{0,80}+)["']?+[ \t]*+[:=：]"""
_NAME_ON_LINE = re.compile(rf"^(?:[^\w\n#]|[&!]\S++ )*+{_NAME}", re.MULTILINE)
_NAME_IN_FLOW = re.compile(rf"[{{\[,][ \t]*+{_NAME}")
_NAME_AT_MARGIN = re.compile(rf"\n{_NAME}")
_GUARDED_WORD = re.compile(rf"^(?:\? ++)?({'|'.join(GUARDED)})\b(?![-_])", re.MULTILINE | re.IGNORECASE)
_INDIRECT_NAME = re.compile(r"""^[ \t]*+(?:<<|\*[^\s:]++|"[^"\\\n]*+\\[^"\n]*+")[ \t]*+:""", re.MULTILINE)


class Located(Struct):
    """An entry, the piece of YAML that its offsets count in, and the line on which it starts."""

    entry: Entry
    source: str
    line: int


class Frontmatter(Struct):
    entries: list[Located] = []
    problems: list[Problem] = []
    hiding: list[tuple[int, list[str]]] = []  # a broken part's line, and the names that may be in it
    opening: int = 0  # the line of the first `---`, or 0
    closing: int = 0  # the line of the second, or 0
    end: int = 0  # the offset at which the body starts

    @property
    def unclear(self) -> list[str]:
        return [name for _, names in self.hiding for name in names]


def read_frontmatter(text: str) -> Frontmatter:
    """The frontmatter of a text that has LF line ends and no BOM."""
    opening = _OPENING.match(text)
    if not opening:
        return Frontmatter()
    line = text.count("\n", 0, opening.end() - 1) + 1
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        return _unclosed(text[opening.end() :], line)
    source = text[opening.end() : closing.start()]
    front = Frontmatter(opening=line, closing=line + 1 + source.count("\n"), end=closing.end())
    try:
        _add(front, source, line + 1)
    except BrokenError:
        _salvage(front, source, line + 1)
    return front


def _add(front: Frontmatter, source: str, line: int) -> None:
    entries = read_entries(source)
    if any(entry.nested for entry in entries if entry.listed and entry.name.casefold() in LIST_NAMES):
        raise BrokenError("expected a list")
    position = 0
    for entry in entries:
        line += source.count("\n", position, entry.start)
        position = entry.start
        front.entries.append(Located(entry, source, line))
        if (name := entry.name) == "<<":
            _report(front, line, "Merge keys (<<) aren't read. Write the properties out.", list(GUARDED))
        elif ":" in name and (meant := name.partition(":")[0]).casefold() in GUARDED:
            _report(front, line, "A property's name ends with one colon and a space.", [meant])
        elif swallowed := _NAME_AT_MARGIN.findall(source, entry.start, entry.end):
            _report(front, line, "An open quote or bracket here takes in the next property.", swallowed)


def _salvage(front: Frontmatter, source: str, line: int) -> None:
    for piece in _PROPERTY_START.split(source):
        try:
            if piece.lstrip("\n").startswith((" ", "\t")) and _NAME_ON_LINE.search(piece):
                raise BrokenError("it is indented")
            _add(front, piece, line)
        except BrokenError as error:
            blank = len(piece) - len(piece.lstrip("\n"))
            _report(front, line + blank, f"This property can't be read: {error}.", list(_names_in(piece)))
        line += piece.count("\n")


def _names_in(broken: str) -> Iterator[str]:
    """The name of every property that its writer may have meant to set in this text."""
    yield from _NAME_ON_LINE.findall(broken)
    yield from _GUARDED_WORD.findall(broken)
    if "{" in broken or "[" in broken:
        yield from _NAME_IN_FLOW.findall(broken)
    if _INDIRECT_NAME.search(broken):
        yield from GUARDED


def _unclosed(rest: str, line: int) -> Frontmatter:
    """A `---` that nothing closes is only a rule, unless properties follow it."""
    front = Frontmatter()
    names = list(_names_in(rest.lstrip("\n").partition("\n\n")[0]))
    names += [name for name in _NAME_ON_LINE.findall(rest) if name.strip().casefold() in GUARDED]
    if names:
        front.opening = line
        _report(front, line, "The frontmatter that starts here is never closed with `---`.", names)
    return front


def _report(front: Frontmatter, line: int, message: str, unclear: list[str]) -> None:
    if len(front.problems) < _MAX_PROBLEMS:
        front.problems.append(Problem(line, message))
    front.hiding.append((line, [name.strip().casefold() for name in unclear]))
