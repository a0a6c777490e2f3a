"""Stamps `tended: YYYY-MM-DD`, if the pass changed anything or the last stamp has aged."""

from datetime import timedelta

from garner.errors import InputError
from garner.markdown.dates import read_date
from garner.markdown.edits import set_properties
from garner.markdown.model import Kind
from garner.upkeep.tend.draft import Draft, Line
from garner.upkeep.tend.visit import Visit

NAME = "tended"


def run(visit: Visit) -> None:
    stamps = [read_date(value) for block in visit.file.note.blocks if block.name == NAME for value in block.values]
    aged = (visit.day - timedelta(visit.space.policy.untended_days)).isoformat()
    is_due = not any(stamp and stamp > aged for stamp in stamps)
    # A stamp is no answer to what the pass had to leave, unless the lack of one is itself a finding.
    if visit.steps or (is_due and (not visit.notices or visit.found("untended"))):
        try:
            visit.change(_stamped(visit), "Stamps the note as tended.")
        except InputError as error:
            visit.notices.append(str(error))


def _stamped(visit: Visit) -> Draft:
    """Logseq reads a page's `name:: value` lines only if they come first, so there the stamp is one of them."""
    draft, day = visit.draft, visit.day.isoformat()
    properties = [block for block in draft.note.blocks if block.kind is Kind.PROPERTY]
    inline = [block for block in properties if block.text.partition(" ")[0].endswith("::") or ":: " in block.text]
    if own := next((block for block in inline if block.name == NAME), None):
        return draft.reworded(own.first - 1, f"{own.text.partition('::')[0]}:: {day}")
    if (draft.lines and draft.lines[0].text.strip() == "---") or not (inline or visit.is_outline):
        return draft.as_text(set_properties(draft.text, {NAME: day}))
    if not inline:
        return draft.spliced(0, 0, [Line(f"{NAME}:: {day}"), Line("")])
    last = inline[-1]
    indent = " " * (len(last.text) - len(last.text.lstrip("- ")))
    return draft.spliced(last.last, last.last, [Line(f"{indent}{NAME}:: {day}")])
