"""`edited-section`."""

from collections.abc import Iterator

from msgspec.structs import replace

from garner.index.marks import Status
from garner.upkeep.lint.examined import Examined, Raised

EDITED = "edited-section"


def check(note: Examined) -> Iterator[Raised]:
    present = {section.digest for section in note.verdict.signed}
    approved = [mark.said for mark in note.marks.sections if mark.said.status is Status.APPROVED]
    headings = {said.identity[0] for said in approved if said.digest not in present}
    for section in note.verdict.signed:
        if section.is_waiting and (heading := section.blocks[0]).key in headings:
            message = (
                f"{section.signer or 'An agent'}'s section has changed since it was approved. Run `garner review`."
            )
            yield Raised(replace(note.finding(EDITED, heading, heading.first, message), baseline=False))
