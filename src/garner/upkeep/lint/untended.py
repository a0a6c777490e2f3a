"""`untended`."""

from collections.abc import Iterator

from garner.markdown.dates import read_date
from garner.upkeep.findings import Finding, finding_id
from garner.upkeep.lint.examined import Examined, Raised, days_after

UNTENDED = "untended"


def check(note: Examined) -> Iterator[Raised]:
    stamp = note.source.properties.get("tended")
    tended = read_date(" ".join(stamp.values)) if stamp else None
    if not note.is_knowledge or not (tended or note.verdict.way):
        return
    ages = note.vault.ages
    since = tended or ages.last_edit(note.path)
    due = days_after(since, note.policy.untended_days)
    told = f"Last tended on {since}." if tended else f"It gets cited, and hasn't been tended or edited since {since}."
    line, named = stamp.first if stamp else 1, finding_id(UNTENDED, note.path)
    is_old = due <= (ages.adopted(note.path) or "")
    yield Raised(Finding(named, UNTENDED, note.path, line, told, since=since, baseline=is_old), due, not tended)
