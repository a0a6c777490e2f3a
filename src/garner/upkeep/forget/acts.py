"""Forgetting, and allowing a subject again."""

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import NotFoundError, StaleError
from garner.index import erasure, log
from garner.index.forgotten import tombstones
from garner.index.space import Space
from garner.knowledge.library import Library
from garner.rules.constitution import EVIDENCE_FOLDER, Action, Actor
from garner.store.change import Change
from garner.upkeep.forget.plan import Forgetting, plan
from garner.upkeep.forget.targets import resolve


class Allowed(Struct, frozen=True):
    id: str  # of the change


def preview(library: Library, given: str, as_subject: bool) -> Forgetting:
    return plan(library, resolve(library, given, as_subject))[0]


def forget(library: Library, given: str, as_subject: bool, shown: Forgetting | None) -> Forgetting:
    """Only commits. `finish` follows, apart, so that trying that again doesn't plan again."""
    planned, change = plan(library, resolve(library, given, as_subject))
    if shown and (shown.names, shown.items, shown.deleted) != (planned.names, planned.items, planned.deleted):
        raise StaleError(f"What forgetting {given} would erase has changed since you saw it. Run it again.")
    if change:
        library.space.commit(change)
    return replace(planned, id=change.id if change else None)


def finish(space: Space, done: Forgetting) -> Forgetting:
    space.catch_up(check=False)
    if not done.id:  # the person may have taken it out of their notes since, and the index remembers those
        erasure.ask_for(space, log.INDEX)
    return replace(done, remaining=erasure.remains(space))


def allow(space: Space, actor: Actor, given: str) -> Allowed:
    """What was erased stays erased."""
    change, name = Change(actor, Action.FORGET), given.strip().removeprefix(EVIDENCE_FOLDER + "/")
    change.supersede(record for record, stone in tombstones(space.db).items() if stone.is_of(name))
    if not change:
        raise NotFoundError(f"{given} isn't forgotten. Give the whole name or id, as it was given to `forget`.")
    space.commit(change)
    return Allowed(change.id)
