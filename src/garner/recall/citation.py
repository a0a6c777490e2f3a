"""A citation in words, the same for people and for agents."""

import re
from typing import TYPE_CHECKING

from garner.rules.constitution import APPROVED, ASSERTED, EVIDENCE_FOLDER, SOLE_OWNER, TRUSTED, VAULT, Way

if TYPE_CHECKING:
    from garner.recall.read import Reading
    from garner.recall.results import Answer, Hit

_HASH_DIGITS = 8
_LONGEST_TITLE = 80  # an import's path says nothing of what it is
WAYS: dict[str, str] = {
    Way.CONTRACT: "vetted by contract",
    Way.ADOPTION: "adopted",
    TRUSTED: "trusted",
    ASSERTED: "asserted",
    APPROVED: "quote approved",
    Way.STANDING: "standing source since",
}


def place(hit: Hit) -> str:
    first, last = hit.lines
    return f"{hit.path}:{first}" if first == last else f"{hit.path}:{first}-{last}"


def words(hit: Hit) -> str:
    """Its text on one line, without Markdown's marks."""
    from garner.index.prose import plain

    return plain(hit.text)


def section(hit: Hit) -> str:
    """The headings above a passage, without their marks, or the title that the first may repeat."""
    from garner.index.passages import HEADING_SEPARATOR
    from garner.index.prose import plain

    headings = [plain(one) for one in hit.heading.split(HEADING_SEPARATOR)]
    return " › ".join(filter(None, headings[headings[0] == plain(hit.title) :]))


def unnumbered(answer: Answer) -> str:
    """Its text, without the numbers of the citations that end each compiled sentence."""
    return re.sub(r"(?m) (?:\[\d+\])+$", "", answer.answer) if answer.compiled_from else answer.answer


def failure(cited: Hit | Reading) -> str:
    lines = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in cited.failing)
    return f"FAILING a check against this machine (line {lines})" if lines else ""


def decider(cited: Hit | Reading) -> str:
    """A vault has one owner, who goes without saying."""
    return f" by {cited.vetted_by}" if cited.vetted_by not in (None, SOLE_OWNER) else ""


def receipt(cited: Hit | Reading) -> str:
    parts = [
        *([cited.space] if cited.space != VAULT else []),
        *([failure(cited)] if cited.failing else []),
        *([f"“{cited.title[:_LONGEST_TITLE]}”"] if cited.path.startswith(EVIDENCE_FOLDER) else []),
        f"dated {cited.date} ({cited.date_from})",
        f"by {cited.author} ({cited.author_from})" if cited.author else "no author given",
        f"{WAYS[cited.way]} {(cited.vetted_at or '')[:10]}{decider(cited)}" if cited.way else "not vetted",
        f"#{cited.hash[:_HASH_DIGITS]}",
    ]
    if mirror := cited.mirror:
        parts += [f"{mirror.name} synced as of {mirror.commit[:_HASH_DIGITS]} ({mirror.synced_at[:10]})", mirror.url]
    if cited.edits_waiting:
        parts.append(f"{cited.edits_waiting} later edit{'s wait' if cited.edits_waiting > 1 else ' waits'} for review")
    return " · ".join(parts)
