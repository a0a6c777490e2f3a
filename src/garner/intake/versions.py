"""Where an event stands among the versions of it that are already known."""

from collections.abc import Callable
from datetime import date

from msgspec.structs import replace

from garner.index.evidence import Evidence
from garner.intake.formats.common import fingerprint


def placed(item: Evidence, latest: Evidence, is_known: Callable[[str], bool], just_changed: bool) -> Evidence:
    """The item as it is to be kept. Not every program marks an edit, and an edit may bring an old wording back.

    `just_changed` says that a named source didn't hold this version when it was last read.
    """
    item = replace(item, private=item.private or latest.private)
    if item.text == latest.text:
        return replace(item, ref=latest.ref)
    stated, _, unmarked_edits = latest.version.partition("!")
    seen = is_known(item.ref)
    if not (item.version > stated or just_changed or (item.version == stated and not seen)):
        return item
    if item.version <= stated:
        version = f"{stated}!{int(unmarked_edits or 0) + 1:06}"
        item = replace(item, version=version, details={**item.details, "noticed": date.today().isoformat()})
    return replace(item, ref=fingerprint(item.ref, latest.ref)) if seen else item
