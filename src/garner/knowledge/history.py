"""A page's revisions, what changed in each, and going back to one."""

from msgspec import Struct

from garner.errors import NotFoundError
from garner.knowledge.dossier import Dossier
from garner.knowledge.entities import Entity
from garner.knowledge.fact import Pin, RevisedClaim, Revision
from garner.knowledge.library import Library
from garner.review.undo import SHORTEST_ID
from garner.rules.constitution import Action
from garner.store.change import Change


class Step(Struct, frozen=True):
    revision: str
    number: int
    day: str
    served: bool
    inputs: str
    added: list[str]
    removed: list[str]


class History(Struct, frozen=True):
    name: str
    revision: str  # the one served now
    pinned: bool
    claims: tuple[RevisedClaim, ...]
    history: list[Step]  # newest first


class RolledBack(Struct, frozen=True):
    id: str
    name: str
    revision: str


def history(library: Library, entity: Entity) -> History:
    dossier, revisions = library.dossier(entity), library.revisions(entity)
    now = dossier.revision()
    if revisions and not dossier.pins and now.revision != revisions[-1].revision:
        revisions.append(now)  # a return to an earlier state, which needs no record of its own
    served = next((old for old in reversed(revisions) if old.revision == now.revision), None)
    steps = [
        Step(
            new.revision,
            number,
            new.day,
            new is served,
            new.inputs,
            _only_in(new, old),
            _only_in(old, new),
        )
        for number, (old, new) in enumerate(zip([None, *revisions], revisions, strict=False), 1)
    ]
    return History(entity.name, now.revision, bool(dossier.pins), now.claims, steps[::-1])


def _only_in(revision: Revision | None, other: Revision | None) -> list[str]:
    theirs = set(map(_line, other.claims)) if other else set()
    return [line for line in map(_line, revision.claims) if line not in theirs] if revision else []


def _line(claim: RevisedClaim) -> str:
    remark = claim.detail or (claim.since and f"since {claim.since}")
    return f"{claim.predicate}: {claim.value}" + (f" ({remark})" if remark else "")


def rollback(library: Library, entity: Entity, given: str) -> RolledBack:
    """Takes a revision's digest, the start of one, or its number."""
    revisions, wanted = library.revisions(entity), given.strip().lower()
    matches = [
        old
        for number, old in enumerate(revisions, 1)
        if wanted == str(number) or (len(wanted) >= SHORTEST_ID and old.revision.startswith(wanted))
    ]
    if len(matches) != 1:
        raise NotFoundError(f"{entity.name} has no one revision {given!a}. `garner page NAME --history` lists them.")
    change = Change(library.actor, Action.ROLLBACK)
    end_pins(change, library.dossier(entity))
    change.add(Pin(entity.name, matches[0].revision))
    library.space.commit(change)
    return RolledBack(change.id, entity.name, matches[0].revision)


def end_pins(change: Change, dossier: Dossier) -> None:
    """A pin lasts until a person's next decision on its page."""
    change.supersede(dossier.pins)
