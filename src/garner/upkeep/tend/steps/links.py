"""Points dead and ambiguous links at the note that lint takes them to mean."""

import posixpath
from functools import partial

from garner.errors import InputError
from garner.markdown.edits import retarget_links
from garner.markdown.model import Link
from garner.upkeep.findings import Finding
from garner.upkeep.lint.links import AMBIGUOUS, DEAD
from garner.upkeep.tend.visit import Visit


def run(visit: Visit) -> None:
    for finding in visit.found(DEAD, AMBIGUOUS):
        if not (finding.fix and visit.records.may_name(finding.fix)):
            advice = f"Edit it yourself, or mute it with `garner lint --mute {finding.id[:8]}`."
            visit.notices.append(
                f"Line {finding.line}: Garner can't tell what {finding.value} should link to. {advice}"
            )
            continue
        try:
            text = retarget_links(visit.draft.text, partial(_target, visit, finding))
        except InputError as error:
            visit.notices.append(str(error))
        else:
            visit.change(visit.draft.as_text(text), f"Points the link to {finding.value} at {finding.fix}.")


def _target(visit: Visit, finding: Finding, link: Link) -> str | None:
    if link.target != finding.value or not finding.fix or visit.is_signed(link.line):
        return None
    if link.wiki:
        return visit.records.target(finding.fix)
    return posixpath.relpath("/" + finding.fix, "/" + posixpath.dirname(visit.file.path))
