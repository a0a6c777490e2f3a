"""One waiting item in full: its text or diff, what can be done with it, and what speaks against it."""

from garner.errors import NotFoundError
from garner.index import evidence
from garner.index.gate import Override, Verdict
from garner.index.lookup import find_note
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.knowledge.library import Library
from garner.review.explain import obstacle
from garner.rules.constitution import Way
from garner.rules.policy import Policy
from garner.upkeep.harvest import conflicts, edits
from garner.upkeep.harvest.model import Choice, Item, ItemKind, Shown
from garner.upkeep.harvest.nearest import nearest
from garner.upkeep.harvest.waiting import survey
from garner.upkeep.relink import current_text


def show(library: Library, given: str) -> Shown:
    item = _waiting(library.space, given)
    return _import(library, item) if item.kind is ItemKind.IMPORT else _note(library, item)


def _waiting(space: Space, given: str) -> Item:
    path = given if evidence.ref_in(given) else find_note(space, given).path
    if items := survey(space, [path]).items:
        return items[0]
    raise NotFoundError(f"{path} isn't waiting to be harvested. `garner harvest` lists what is.")


def _import(library: Library, item: Item) -> Shown:
    kept = evidence.load(library.space.db, evidence.ref_in(item.path) or "")
    assert kept
    text, why = kept.item.text, f"It is an imported {kept.item.form} that nobody has trusted."
    against = conflicts.in_import(library, item, kept.item)
    near = nearest(library.space, library.tiers, item.path, evidence.paragraphs(text))
    return Shown(item, text, None, ["adopt", "archive"], why, against, near)


def _note(library: Library, item: Item) -> Shown:
    space = library.space
    file, gatekeeper = find_note(space, item.path), Gatekeeper(space.db, space.policy)
    marks = gatekeeper.marks.on(file.path, file.note)
    verdict = gatekeeper.verdict(file, marks)
    is_edit = item.kind is ItemKind.EDIT
    return Shown(
        item,
        current_text(space, file).removeprefix("\ufeff").replace("\r\n", "\n"),
        edits.diff(space, file.path, verdict, marks) if is_edit else None,
        _choices(verdict, space.policy, is_edit),
        "It changed after it was adopted." if is_edit else obstacle(file, verdict, marks, space.policy)[0],
        conflicts.in_note(library, item, file.note.blocks, verdict.waiting),
        None if is_edit else nearest(space, library.tiers, file.path, verdict.waiting),
    )


def _choices(verdict: Verdict, policy: Policy, is_edit: bool) -> list[Choice]:
    """An edit's diff shows too little of its note to delete that."""
    allowed: dict[Choice, bool] = {
        "promote": not is_edit and Override.UNCLEAR not in verdict.overrides,
        "adopt": not verdict.overrides and Way.ADOPTION in policy.ways,
        "archive": True,
        "delete": not is_edit,
    }
    return [choice for choice, is_allowed in allowed.items() if is_allowed]
