"""What only the owner does to a skill. Each is one change that `undo` takes back."""

from msgspec import Struct

from garner.errors import NotFoundError
from garner.index import log
from garner.index.space import Space
from garner.learning.skills import changes, folder, records
from garner.learning.skills.records import Acknowledgement, Act, Confirmation, Revision
from garner.rules.constitution import Action, Actor
from garner.store.change import Change


class SkillChange(Struct, frozen=True):
    id: str | None  # None if there was nothing to do
    told: str


def revise(space: Space, change: Change, name: str, text: str, act: Act, proposer: str) -> None:
    number = max((revision.number for revision, _ in records.revisions(space.db, name)), default=0) + 1
    change.supersede(record.id for record, revision in log.decoded(space.db, Revision) if revision.name == name)
    change.add(Revision(name, number, act, text, proposer))


def restore(space: Space, actor: Actor, name: str, given: int | str | None) -> SkillChange:
    change, wanted = Change(actor, Action.SKILL), records.find(space.db, name, given)
    if wanted.text != records.approved_texts(space.db).get(name):
        revise(space, change, name, wanted.text, "restored", actor.id)
    folder.write(space, change, name, wanted.text)
    return _done(space, change, f"{name} has the text of revision {wanted.number}.")


def delete(space: Space, actor: Actor, name: str) -> SkillChange:
    change = Change(actor, Action.SKILL)
    _require_approved(space, name)
    revise(space, change, name, "", "deleted", actor.id)
    folder.write(space, change, name, "")
    return _done(space, change, f"Deleted {name}. `garner skills restore {name}` brings it back.")


def keep(space: Space, actor: Actor, name: str) -> SkillChange:
    change = Change(actor, Action.SKILL)
    _require_approved(space, name)
    change.add(Confirmation(name))
    return _done(space, change, f"{name} counts as reviewed today.")


def acknowledge(space: Space, actor: Actor, given: str | None) -> SkillChange:
    """By a notice's id or a skill's name. With neither, all."""
    change, every = Change(actor, Action.SKILL), changes.notices(space)
    meant = [notice for notice in every if given in (None, notice.skill, notice.id, notice.id[:8])]
    if given is not None and not meant:
        raise NotFoundError(f"There is no notice {given[:64]!a}. `garner skills notices` lists them.")
    if new := tuple(notice.id for notice in meant if not notice.acknowledged):
        change.add(Acknowledgement(new))
    return _done(space, change, f"Notices acknowledged: {len(new)}.")


def _require_approved(space: Space, name: str) -> None:
    if name not in records.approved_texts(space.db):
        raise NotFoundError(f"There is no approved skill {name[:64]!a}. `garner skills` lists them.")


def _done(space: Space, change: Change, told: str) -> SkillChange:
    if change:
        space.commit(change)
    return SkillChange(change.id if change else None, told)
