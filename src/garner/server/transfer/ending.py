"""A shared value that something private replaced stays replaced. The team learns when it ended, and not by what."""

from collections.abc import Iterator

import msgspec
from msgspec import Raw

from garner.index.database import as_json, column
from garner.knowledge.claims import Valued
from garner.knowledge.dossier import Dossier, compile_dossier
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.knowledge.rulings import Rulings
from garner.rules.constitution import SOLE_OWNER, Action, Role, Surface
from garner.server.transfer.contents import Contents
from garner.store.protocol import Event, Record
from garner.upkeep.forget.plan import ending


def keep_ended(library: Library, shared: set[str], ours: Contents) -> None:
    """`shared` has the paths of the team's notes and items. The ids are the same at each import of one vault."""
    for subject, old, until in _revived(library, shared):
        key = digest("ended", subject, old.fact.id, until)[:16]
        said = ending(key, subject, old, until, library.day)
        ours.records.append(Record(key, said.kind, Raw(msgspec.json.encode(said))))
        at = f"{min(said.change['since'], library.day)}T00:00:00Z"
        ours.events.append(Event(digest(key)[:16], at, SOLE_OWNER, Role.OWNER, Surface.CLI, Action.DECIDE, (key,)))


def _revived(library: Library, shared: set[str]) -> Iterator[tuple[str, Valued, str | None]]:
    query = "SELECT DISTINCT subject FROM facts WHERE source NOT IN (SELECT value FROM json_each(?))"
    for entity in {library.entities.get(key) for key in column(library.space.db, query, as_json(shared))}:
        before = library.dossier(entity)
        rivalled = {valued.predicate for valued in before.values if valued.fact.source not in shared}
        left = [valued for valued in before.values if valued.predicate in rivalled and valued.fact.source in shared]
        after = Dossier(entity, before.space, before.day, left, Rulings((), library.value_key))
        compile_dossier(after, library.space.policy)
        rivals = [claim for contest in after.contests for claim in contest.challengers]
        alive = {fact for claim in (*after.claims, *rivals) if not claim.detail for fact in claim.facts}
        for claim in before.past:
            yield from ((entity.name, old, claim.until) for old in claim.support if old.fact in alive)
