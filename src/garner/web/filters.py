"""Wording for templates."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import Any

from markupsafe import Markup, escape

from garner.recall import citation
from garner.recall.results import Hit
from garner.rules.constitution import Action, Surface
from garner.rules.wording import count
from garner.web import notes
from garner.web.addresses import is_import, source_url
from garner.web.directions import directed

_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@|@ line (\d+)")
_DEEDS: dict[str, str] = {
    Action.INIT: "Start",
    Action.CAPTURE: "Captured",
    Action.ADOPT: "Adopted",
    Action.DEMOTE: "Demoted",
    Action.PROMOTE: "Promoted",
    Action.UNDO: "Undid",
    Action.INGEST: "Imported",
    Action.TRUST: "Trusted",
    Action.REMEMBER: "Remembered",
    Action.PROPOSE: "Proposed",
    Action.DECIDE: "Decided",
    Action.MERGE: "Merged",
    Action.COMPILE: "Compiled",
    Action.ROLLBACK: "Rolled back",
    Action.FORGET: "Forgot",
    Action.APPEND: "Appended",
    Action.OBSERVE: "Noted",
    Action.TEND: "Edit offered",
    Action.MUTE: "Muted",
    Action.CONFIRM: "Confirmed",
    Action.TALLY: "Gaps counted",
    Action.TRIAGE: "Gap handled",
    Action.INTRODUCE: "First seen",
    Action.DELETE_REPORT: "Report deleted",
}
_SURFACES: dict[str, str] = {
    Surface.CLI: "in a terminal",
    Surface.PYTHON: "from Python",
    Surface.MCP: "over MCP",
    Surface.HOOK: "from a hook",
    Surface.WEB: "in the web app",
    Surface.API: "through the API",
}


def day(given: str | date | None) -> str:
    """`2 Jan 2027`, by this machine's clock if it has a time. What isn't a whole date stays as it is."""
    try:
        moment = datetime.fromisoformat(str(given))
        moment = moment.astimezone() if moment.tzinfo else moment
    except ValueError, OverflowError:
        return str(given or "")
    return f"{moment.day} {moment:%b %Y}"


def breakable(text: str) -> Markup:
    """A long path wraps after a slash, and not within a name."""
    return Markup(re.sub(r"(?<=\w)/(?=[\w.-]{4})", "/<wbr>", str(escape(text))))


def cite(hit: Hit, number: int) -> Markup:
    link = Markup('<a class="cite" href="{0}" title="{1} · {2}" aria-label="Source {3}: {1}">{3}</a>')
    return link.format(source_url(hit), hit.title, citation.receipt(hit), number)


def cited(answer: str, hits: Sequence[Hit]) -> Markup:
    """A compiled answer, a paragraph a line, with the numbers that end each as links."""

    def links(marks: re.Match[str]) -> str:
        numbers = map(int, re.findall(r"\d+", marks[0]))
        return "&nbsp;" + "".join(cite(hits[n - 1], n) if 0 < n <= len(hits) else f"[{n}]" for n in numbers)

    lines = (re.sub(r" ?(?:\[\d{1,4}\])+$", links, line) for line in str(escape(answer)).split("\n"))
    return Markup("".join(f"<p>{line}</p>" for line in lines))


def quotes(hits: Sequence[Hit]) -> list[tuple[Hit, Markup]]:
    """Each text once, with the numbered links to all the sources that have it."""
    alike: dict[str, tuple[Hit, Markup]] = {}
    for number, hit in enumerate(hits, 1):
        first, links = alike.setdefault(text := " ".join(hit.text.split()), (hit, Markup()))
        alike[text] = first, links + cite(hit, number)
    return list(alike.values())


def deed(action: str) -> str:
    return _DEEDS.get(action) or action.replace("-", " ").capitalize()


def surface(name: str) -> str:
    return _SURFACES.get(name) or f"by {name}"


def hunk_start(line: str) -> int | None:
    """Where the lines after a diff's `@` line begin."""
    return int(found[1] or found[2]) if (found := _HUNK.fullmatch(line)) else None


def vetting(cited: Hit) -> str:
    way = citation.WAYS.get(cited.way or "", "not vetted")
    return f"{way.capitalize()} {day(cited.vetted_at) if cited.way else ''}".strip()


FILTERS: dict[str, Callable[..., Any]] = {
    "breakable": breakable,
    "cite": cite,
    "cited": cited,
    "code": directed,
    "count": count,
    "day": day,
    "deed": deed,
    "hunk_start": hunk_start,
    "decider": citation.decider,
    "is_import": is_import,
    "place": citation.place,
    "quotation": notes.quotation,
    "quotes": quotes,
    "receipt": citation.receipt,
    "section": citation.section,
    "shown_as": notes.shown_as,
    "source_url": source_url,
    "surface": surface,
    "thousands": "{:,}".format,
    "vetting": vetting,
    "words": citation.words,
}
