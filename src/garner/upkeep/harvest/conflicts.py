"""What vetted knowledge says against a waiting text."""

from collections.abc import Iterator, Sequence
from datetime import date

from garner.index.evidence import Evidence
from garner.knowledge.findings import Stated
from garner.knowledge.imported import read_import
from garner.knowledge.library import Library
from garner.knowledge.noted import read_note
from garner.knowledge.predicates import canonical
from garner.markdown.model import Block
from garner.upkeep.harvest.model import Conflict, Item
from garner.upkeep.lint.contradictions import between


def in_note(library: Library, item: Item, blocks: Sequence[Block], waiting: Sequence[Block]) -> list[Conflict]:
    """All the blocks are read, since a line's meaning can rest on a vetted heading above it."""
    lines = {line for block in waiting for line in range(block.first, block.last + 1)}
    facts = [fact for fact in read_note(item.path, item.title, blocks).facts if fact.line in lines]
    conflicts = list(_against_claims(library, item, facts))
    told = {conflict.line for conflict in conflicts}
    for finding in between(library.space, item.path):
        if finding.other and finding.line in lines - told:
            conflicts.append(Conflict(finding.line, finding.message, finding.other.path, finding.other.line))
    return sorted(conflicts, key=lambda conflict: conflict.line)


def in_import(library: Library, item: Item, imported: Evidence) -> list[Conflict]:
    facts = read_import(imported, None, lambda name: False, date.today()).facts
    return list(_against_claims(library, item, facts))


def _against_claims(library: Library, item: Item, facts: Sequence[Stated]) -> Iterator[Conflict]:
    for fact in facts:
        is_current = not fact.occasion and (fact.since or "") <= library.day <= (fact.until or library.day)
        if not is_current or not (entity := library.entities.exactly(fact.subject or item.title)):
            continue
        dossier, predicate = library.dossier(entity), canonical(fact.predicate)
        held = [claim for claim in dossier.claims if claim.support[0].predicate == predicate and not claim.detail]
        value = library.entities.linked_handle(fact.link, item.path) if fact.link else library.value_key(fact.value)
        if not held or not dossier.holds_one(predicate, library.space.policy):
            continue
        if all(claim.support[0].key != value for claim in held):
            source = held[0].facts[0]
            message = f"It gives {entity.name}'s {fact.predicate} as {fact.value}; the vetted claim is {held[0].value}."
            yield Conflict(fact.line, message, source.source, source.stated.line)
