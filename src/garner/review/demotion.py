"""Demoting: the owner takes notes and folders back out of what may be cited, and changes none of their files."""

from collections.abc import Sequence

from msgspec import Struct

from garner.index import files
from garner.index.census import Census
from garner.index.marks import Standing, StandingEnd
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.review.targets import notes_under, target_of
from garner.rules.constitution import Action, Actor
from garner.rules.folders import within
from garner.store.change import Change
from garner.store.paths import vault_path


class Demoted(Struct, frozen=True):
    id: str | None
    demoted: list[str]
    already: int


def demote(space: Space, actor: Actor, paths: Sequence[str]) -> Demoted:
    change = Change(actor, Action.DEMOTE)
    marks = Gatekeeper(space.db, space.policy).marks
    standing = {mark.said.path for mark in marks.folders}
    targets = [target_of(space, path, may_be_empty=vault_path(path) in standing) for path in paths]
    for folder in {target.path for target in targets if target.is_folder}:
        inside = [mark for mark in marks.folders if within(mark.said.path, folder)]
        change.supersede(mark.id for mark in inside if isinstance(mark.said, Standing))
        if all(mark.said != StandingEnd(folder) for mark in inside):
            change.add(StandingEnd(folder))
    demoted, already, census = [], 0, Census(space.db)
    for path, target in notes_under(space, targets):
        if not (file := files.load(space.db, path)):
            continue
        demotion = census.demotion(file, target.path)
        if any(mark.said == demotion for mark in marks.on(file.path, file.note).demotions):
            already += 1
        else:
            change.add(demotion)
            demoted.append(file.path)
    if change:
        space.commit(change)
    return Demoted(change.id if change else None, demoted, already)
