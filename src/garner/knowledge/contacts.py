"""What a contact says. Its text is the name, then a line for each fact in its details."""

from garner.index.evidence import Evidence
from garner.knowledge.findings import Findings, Freshness, Naming, Stated

_POINTERS = {"website": Freshness.POINTER}


def read_contact(item: Evidence) -> Findings:
    details = item.details
    said = zip(details["predicates"], details["values"], item.text.split("\n")[1:], strict=False)
    facts = [
        Stated(item.title, predicate, value, quote, line, freshness=_POINTERS.get(predicate, Freshness.TIMELESS))
        for line, (predicate, value, quote) in enumerate(said, 2)
    ]
    return Findings(facts, [Naming(item.title, str(details["kind"]), tuple(details["aliases"]))])
