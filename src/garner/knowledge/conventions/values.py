"""From a value as written to facts: its links, its stamps, and whether it only points somewhere."""

import re
from calendar import monthrange
from collections.abc import Iterator

from garner.knowledge.conventions.source import is_only_date
from garner.knowledge.findings import ATTENDEE, Freshness, Stated
from garner.knowledge.predicates import EMAIL, MEMBER, canonical
from garner.markdown.dates import read_date
from garner.markdown.inline import links_in_value
from garner.markdown.links import note_name
from garner.markdown.model import Link

LINK = r"(?:\[\[[^\[\]\n]++\]\]|\[[^\[\]\n]*+\]\((?:[^()\s]|\([^()\s]*+\))++\))"
LINKS = rf"{LINK}(?:(?:[\s,;&/]|\band\b)*+{LINK})*+"
STAMP = re.compile(r"\((?:as of|until|since|from) [^()]*+\)", re.IGNORECASE)
POINTER = re.compile(r"<?[a-z][a-z0-9+]++://\S++|[a-z]{2,}+:(?=\S*\d)[A-Za-z][\w./#-]*+")

_LONGEST = 500  # characters; more is a text, and search finds it
_LISTS = (MEMBER, ATTENDEE, EMAIL)  # a comma in any other value may be part of it
_LINK = re.compile(LINK)
_ONLY_LINKS = re.compile(rf"#?({LINKS})(?: \([^()]*+\))?\.?")
_PLAIN_WIKILINK = re.compile(r"\[\[([\w /'-]++)\]\]", re.ASCII)
_SEPARATOR = re.compile(r"\s*+(?:[,;&]|\band\b)\s*+(?![^\[\]()]*+[\])])")
_BOUND = re.compile(r"\b(as of|since|from|until) \[*+", re.IGNORECASE)
_MONTH = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?![\d-])")
_EMPHASIS = re.compile(r"\*\*|`|(?<!\w)__|__(?!\w)")
# A template's placeholder, a query, an embed, a block reference, a picture, a link up to the week or the
# quarter, or a way to write nothing.
_NO_VALUE = re.compile(
    r"\{\{|<%|\$\{|^`\$?=|!\[|\(\([0-9a-f-]{36}\)\)|\.(?:png|jpe?g|gif|webp|svg)\W*$"
    r"|^\[\[\d{4}-(?:W\d\d?|Q\d|\d\d)\]\]$|^(?:null|n/a|tbd|tbc|todo|[-~?.…_\s\[\]\"']*)$",
    re.IGNORECASE,
)


def facts_of(predicate: str, written: str, quote: str, line: int) -> Iterator[Stated]:
    """One for each value in what was written."""
    if len(written) > _LONGEST and not _ONLY_LINKS.fullmatch(written):
        return
    for part, since, until in _stamped_parts(predicate, written):
        if _NO_VALUE.search(part):
            continue
        for value, link in _values(part, line):
            freshness = Freshness.DATED if since or until else Freshness.TIMELESS
            if ":" in value and POINTER.fullmatch(value):
                freshness = Freshness.POINTER
            yield Stated("", predicate, value, quote, line, link, since, until, False, freshness)


def visible(written: str) -> str:
    """As a reader sees it, on one line."""
    if "[" in written:
        written = _LINK.sub(_shown, written)
    return " ".join(_EMPHASIS.sub("", written).split())


def day_in(text: str, *, last: bool = False) -> str | None:
    """The date with which the text starts. A month stands for its first day, or its last."""
    if month := _MONTH.match(text):
        return read_date(f"{month[0]}-{monthrange(int(month[1]), int(month[2]))[1] if last else 1}")
    return read_date(text)


def link_name(link: Link) -> str:
    return note_name(link.target)


def _stamped_parts(predicate: str, written: str) -> list[tuple[str, str | None, str | None]]:
    """A stamp dates the whole value, unless it is a list whose entries have their own."""
    stamped_links = written.count("(") > 1 and _ONLY_LINKS.fullmatch(STAMP.sub("", written).strip())
    is_list = stamped_links or canonical(predicate) in _LISTS
    parts = [_unstamped(part.strip()) for part in (_SEPARATOR.split(written) if is_list else (written,))]
    return [part for part in parts if part[0]]


def _unstamped(written: str) -> tuple[str, str | None, str | None]:
    since = until = None
    for stamp in STAMP.findall(written) if "(" in written else ():
        for bound in _BOUND.finditer(stamp):
            ends = bound[1].lower() == "until"
            if day := day_in(stamp[bound.end() :], last=ends):
                since, until = (since, day) if ends else (day, until)
                written = written.replace(f" {stamp}", "").replace(stamp, "").strip()
    return written, since, until


def _values(written: str, line: int) -> list[tuple[str, Link | None]]:
    only = _ONLY_LINKS.fullmatch(written) if "[" in written else None
    values = [_linked(link, line) for link in _LINK.findall(only[1])] if only else [(visible(written), None)]
    return [value for value in values if value[0]]


def _linked(written: str, line: int) -> tuple[str, Link | None]:
    link = _link(written, line)
    if not link:
        return written.partition("](")[2][:-1], None  # a URL
    name = link.label or link_name(link) or link.anchor
    is_date = is_only_date(link_name(link))
    return name, link if link.target and not is_date else None


def _link(written: str, line: int) -> Link | None:
    if simple := _PLAIN_WIKILINK.fullmatch(written):  # most are, and this spares the parser
        return Link(simple[1].strip(), line)
    return next(iter(links_in_value(written, line)), None)


def _shown(written: re.Match[str]) -> str:
    link = _link(written[0], 0)
    return (link.label or link_name(link) or link.anchor) if link else written[0][1:].partition("](")[0]
