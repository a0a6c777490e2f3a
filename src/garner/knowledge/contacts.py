"""What a contact says. Its text is the name, then a line for each fact in its details."""

import re

from garner.index.evidence import Evidence
from garner.knowledge.findings import Findings, Freshness, Naming, Stated

_POINTERS = {"website": Freshness.POINTER}
_LABELS = re.compile(r"[^:(]+ \(([^)]*)\): ")
_PHONES = {"cell": "mobile", "mobile": "mobile", "fax": "fax", "pager": "pager"}
# A plain address is the home's, and is the one that a move replaces.
_SETTINGS = {"phone": ("work", "home"), "email": ("work", "home"), "address": ("work",)}


def read_contact(item: Evidence, label: str = "") -> Findings:
    """`label` tells it from others of its name, which is then only an alias."""
    details, name = item.details, f"{item.title} ({label})" if label else item.title
    said = zip(details["predicates"], details["values"], item.text.split("\n")[1:], strict=False)
    facts = [
        Stated(name, _labelled(predicate, quote), value, quote, line, freshness=_freshness(predicate))
        for line, (predicate, value, quote) in enumerate(said, 2)
    ]
    aliases = (*[item.title] * bool(label), *details["aliases"])
    return Findings(facts, [Naming(name, str(details["kind"]), aliases)])


def _freshness(predicate: str) -> Freshness:
    return _POINTERS.get(predicate, Freshness.TIMELESS)


def _labelled(predicate: str, row: str) -> str:
    """`Phone (work): …` states a work phone."""
    labels = match[1].split(", ") if (match := _LABELS.match(row)) else []
    settings = [label for label in labels if label in _SETTINGS.get(predicate, ())]
    devices = [_PHONES[label] for label in labels if label in _PHONES and predicate == "phone"]
    return " ".join([*settings[:1], next(iter(devices), predicate)])
