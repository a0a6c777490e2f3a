"""`stale-mark`."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.markdown.holds import hold_in_value
from garner.markdown.model import Hold
from garner.upkeep.lint.examined import Examined, Raised, days_after

STALE = "stale-mark"
_MARK = r"[*_']*\((?:speculation|needs\W+confirmation)\)[*_']*"
_MARKING = r"mark(?:s|ed|er|ers|ing)?|tag(?:s|ged)?|label(?:s|l?ed)?|flag(?:s|ged)?"
_EXPLAINS = re.compile(
    rf"\b(?:{_MARKING})\b[^.;()]{{0,50}}\b(?:with|as) {_MARK}"
    rf"|\b(?:{_MARKING}|use|write|add|append|the|a)(?: it| them)?:? {_MARK}|^(?:mark|tag|label|flag) [\w ]+ {_MARK}"
    rf"|{_MARK} (?:means|marks?|markers?|tags?|labels?|indicates|denotes|flags|is for|is used|=)(?!\w)"
    rf"|{_MARK}(?:,| and| or| /) {_MARK}|^{_MARK} ?[:–—-] (?:an?|the|not|something|for|used)\b",
    re.IGNORECASE,
)


def check(note: Examined) -> Iterator[Raised]:
    for block in note.blocks:
        if block.hold not in (Hold.SPECULATION, Hold.UNCONFIRMED):
            continue
        own = list(note.own_lines(block))
        said = " ".join(text for _, text in own)
        # The children of a marked item are held with it, and have no mark of their own.
        if (hold := hold_in_value(said)) and not _EXPLAINS.search(said):
            line = next((number for number, text in own if hold_in_value(text)), block.first)
            since, mark = note.since(block), hold.removeprefix("marked ")
            found = note.finding(STALE, block, line, f"This has been marked {mark} since {since}.", mark)
            yield Raised(replace(found, since=since), days_after(since, note.policy.stale_mark_days))
