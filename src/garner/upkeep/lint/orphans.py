"""`orphan`, on request: a note that no other links to."""

from collections.abc import Iterator

from garner.index import files
from garner.upkeep.findings import Finding, finding_id
from garner.upkeep.lint.examined import Examined, Surroundings

ORPHAN = "orphan"


def orphans(vault: Surroundings) -> Iterator[Finding]:
    linked, kept = set(), []
    for file in files.every_note(vault.space.db):
        targets = {vault.resolver.resolve(link, file.path) for block in file.note.blocks for link in block.links}
        linked |= targets - {file.path}
        if (note := Examined(vault, file)).is_knowledge:
            kept.append((file.path, note.was_adopted_with(*note.blocks[:1])))
    for path, is_old in kept:
        if path not in linked:
            yield Finding(finding_id(ORPHAN, path), ORPHAN, path, 1, "No other note links to this.", baseline=is_old)
