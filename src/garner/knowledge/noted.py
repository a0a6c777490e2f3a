"""The facts that a note states, by whichever conventions it follows."""

from collections.abc import Sequence

from garner.knowledge.conventions import basic_memory, dataview, gbrain, properties, second_brain, typed_links
from garner.knowledge.conventions.naming import name_note
from garner.knowledge.conventions.source import Source
from garner.knowledge.conventions.subjects import placed
from garner.knowledge.findings import ACTIVITY, HANDLED_BY, Findings, Naming, Stated
from garner.markdown.model import Block

# The more exact come first: of those that read the same line, the first is believed.
_CONVENTIONS = (properties.read, gbrain.read, dataview.read, basic_memory.read, typed_links.read, second_brain.read)


def read_note(path: str, title: str, blocks: Sequence[Block]) -> Findings:
    """Give it only the citable blocks."""
    source = Source(path, title, blocks)
    if {"page", "evidence"}.intersection(source.values("garner")):
        return Findings()  # an export holds claims and copies, and neither is evidence
    facts = _stated(source)
    naming = name_note(source, facts)
    facts = [placed(fact, source, naming.kind) for fact in facts]
    activities = dict.fromkeys(fact.subject for fact in facts if fact.subject and fact.predicate == HANDLED_BY)
    return Findings(facts, [naming, *(Naming(name, ACTIVITY) for name in activities)])


def _stated(source: Source) -> list[Stated]:
    facts: list[Stated] = []
    for read in _CONVENTIONS:
        if found := list(read(source)):
            taken = {fact.line for fact in facts}
            facts += [fact for fact in found if fact.line not in taken]
    return sorted(facts, key=lambda fact: fact.line)
