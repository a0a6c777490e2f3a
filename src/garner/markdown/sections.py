"""How far headings reach, and which sections an agent may have signed."""

import re
from collections.abc import Sequence

from msgspec import Struct

from garner.markdown.fingerprint import HEADING_START
from garner.markdown.model import Section

_SIGNATURE = re.compile(r"[\s*_\[]*+(\d{4}-\d\d-\d\d)[\s*_\]]*+[-\u2010-\u2015\u2212]++(.+)", re.DOTALL)
_MONTH_AND_DAY = re.compile(r"-\d\d-\d\d")
_AGENT_MARKERS = ("policy:v", "src:")


class Heading(Struct, gc=False):
    text: str
    level: int
    nesting: int  # how deep it is in lists and quotes
    first: int
    last: int = 0  # the last line of its section


def close_sections(headings: Sequence[Heading], last_line: int) -> None:
    """Sets where each section ends. A heading in a quote or list doesn't end one that began outside."""
    unclosed: list[Heading] = []
    for heading in headings:
        heading.last = last_line
        while unclosed and _ends(heading, unclosed[-1]):
            unclosed.pop().last = heading.first - 1
        unclosed.append(heading)


def signed_sections(headings: Sequence[Heading], markers: Sequence[tuple[int, str]]) -> tuple[Section, ...]:
    """Sections with a signature or a marker. A marker counts for the signed section around it, if any."""
    dated = [heading for heading in headings if "-" in heading.text and _MONTH_AND_DAY.search(heading.text)]
    signatures = {heading.first: found for heading in dated if (found := _signature(heading.text))}
    lines = [line for line, marker in markers if marker in _AGENT_MARKERS]
    if not signatures and not lines:
        return ()
    marked = _owners(lines, [heading for heading in headings if heading.first in signatures])
    marked |= _owners([line for line in lines if line not in marked], headings)
    firsts = set(marked.values())
    return tuple(
        Section(heading.first, heading.last, *signatures.get(heading.first, ("", "")), heading.first in firsts)
        for heading in headings
        if heading.first in signatures or heading.first in firsts
    )


def _ends(heading: Heading, earlier: Heading) -> bool:
    if heading.nesting != earlier.nesting:
        return heading.nesting < earlier.nesting
    return heading.level <= earlier.level


def _owners(lines: Sequence[int], headings: Sequence[Heading]) -> dict[int, int]:
    """For each line, where the innermost of these sections around it starts."""
    owners = {}
    ahead = list(reversed(headings))
    around: list[Heading] = []
    for line in lines:
        while ahead and ahead[-1].first <= line:
            around.append(ahead.pop())
        while around and around[-1].last < line:
            around.pop()
        if around:
            owners[line] = around[-1].first
    return owners


def _signature(text: str) -> tuple[str, str] | None:
    start = HEADING_START.match(text)
    found = _SIGNATURE.match(text, start.end()) if start else None
    signer = " ".join(found[2].split()).strip("#*_[] ") if found else ""
    return (signer, found[1]) if found and signer else None
