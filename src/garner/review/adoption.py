"""Adopting and demoting: the owner's word on notes and folders, which changes none of their files."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import tee

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, RefusedError
from garner.index import files
from garner.index.files import NoteFile, Skipped
from garner.index.gate import Override, Verdict
from garner.index.lookup import find_folder, find_note
from garner.index.marks import Adoption, Census, Demotion, Mark, NoteMarks, Standing, StandingEnd, present_keys
from garner.index.projection import Gatekeeper, Gathered
from garner.index.space import Space
from garner.index.spread import in_batches, spread
from garner.markdown.model import Block
from garner.review.baseline import record_baseline
from garner.review.explain import obstacle
from garner.rules.constitution import Action, Actor, Way
from garner.rules.folders import is_scratch, within
from garner.rules.policy import Policy
from garner.store.change import Change
from garner.store.obsidian import is_loose_daily_note
from garner.store.paths import TOP_LEVEL_NOTES, vault_path


class Adopted(Struct, frozen=True):
    id: str | None  # for `undo`; None if there was nothing to do
    adopted: list[str]
    already: int  # notes that needed nothing
    passed_over: list[Skipped]
    standing: list[str]


class Demoted(Struct, frozen=True):
    id: str | None
    demoted: list[str]
    already: int


class _Target(Struct, frozen=True):
    """One path that the owner named."""

    path: str
    is_folder: bool


class _Finding(Struct, array_like=True, gc=False):
    """What adopting would do for one note."""

    obstacle: tuple[str, str] | None = None  # why it stays out, and the remedy
    adoption: Adoption | None = None
    left_out: tuple[str, ...] = ()  # the blocks that the adoption doesn't list
    changes: bool = False


class Vetting:
    """Collects the records by which notes cross the gate."""

    def __init__(self, space: Space, actor: Actor, action: Action) -> None:
        self._space = space
        self.gatekeeper = Gatekeeper(space.db, space.policy)
        self.change = Change(actor, action)
        self.census = Census(space.db)
        self._notes: set[str] = set()
        self._replaced: dict[str, Mark[Adoption]] = {}
        self._lifted: dict[str, Mark[Demotion]] = {}

    def adopt(self, adoption: Adoption, path: str, marks: NoteMarks) -> None:
        """Put a new adoption in the place of those on the note now at `path`."""
        self.change.add(adoption)
        self._notes.add(path)
        for mark in marks.adoptions:
            self._replaced[mark.id] = mark

    def lift_demotions(self, path: str, marks: NoteMarks) -> None:
        self._notes.add(path)
        for mark in marks.demotions:
            self._lifted[mark.id] = mark

    def commit(self) -> str | None:
        """A mark can apply to several notes, after a swap of names. The others must stay as they are."""
        others = self.gatekeeper.marks.shared_with_others
        self.change.supersede(mark.id for mark in self._replaced.values() if not others(mark, self._notes))
        self.change.supersede(self._lifted)
        kept_out = Change(self.change.actor, Action.DEMOTE)
        for mark in self._lifted.values():
            for file in others(mark, self._notes):
                kept_out.add(self.census.demotion(file, mark.said.scope))
        if not self.change:
            return None
        self._space.commit(*filter(None, (kept_out, self.change)))
        return self.change.id

    def adoption_of(self, file: NoteFile, blocks: Sequence[Block], earlier: Sequence[Mark[Adoption]]) -> Adoption:
        """Its date is that of the text, so a rename or a deletion keeps the one it had."""
        identity, keys = self.census.identity(blocks), {block.key for block in blocks}
        rest = tuple(sorted(keys.difference(identity)))
        if same := [mark.said for mark in earlier if keys <= mark.said.keys]:
            return replace(same[0], path=file.path, identity=identity, rest=rest)
        date, date_from = file.last_change
        when = "git" if date_from == "git" else "modified when adopted"
        return Adoption(file.path, identity, rest, date, when, file.git_author)


def adoptable(file: NoteFile, verdict: Verdict) -> list[Block]:
    if not (verdict.held or verdict.signed):
        return list(file.note.blocks)
    held = {held.block.first for held in verdict.held}
    held.update(block.first for section in verdict.signed for block in section.blocks)
    return [block for block in file.note.blocks if block.first not in held]


def adopt(space: Space, actor: Actor, paths: Sequence[str], standing: bool) -> Adopted:
    vetting = Vetting(space, actor, Action.ADOPT)
    if (way := Way.STANDING if standing else Way.ADOPTION) not in space.policy.ways:
        raise RefusedError(f"The policy's `ways` leaves out {way}. Use `garner promote`, or change the policy.")
    targets = [_target(space, path, may_be_empty=standing) for path in paths]
    folders = [_stand(space, vetting, target) for target in targets] if standing else []
    adopted, passed_over, already = [], [], 0
    arrived, listed = dict[str, Sequence[str]](), set[str]()
    if not standing:
        vetting.census.load()
    cases, sent = tee(_gathered(vetting.gatekeeper, _notes(space, targets)))
    examine = partial(_examine, vetting, space.policy, standing)
    findings = spread(examine, sent, list[tuple[Gathered, _Target]], list[_Finding])
    for (note, target), finding in zip(cases, findings, strict=True):
        path = note.stored.path
        if finding.obstacle:
            reason, remedy = finding.obstacle
            if not target.is_folder:
                raise InputError(f"{path} can't be adopted. {reason} {remedy}")
            passed_over.append(Skipped(path, reason))
            continue
        if target.is_folder and not (standing or note.marks.adoptions) and is_loose_daily_note(space.store, path):
            passed_over.append(Skipped(path, "It is a daily note, which is adopted only by name."))
            continue
        vetting.lift_demotions(path, note.marks)
        if finding.adoption:
            vetting.adopt(finding.adoption, path, note.marks)
            listed.add(path)
        if finding.changes:
            adopted.append(path)
            if not note.marks.adoptions:
                arrived[path] = finding.left_out if finding.adoption else note.stored.keys.split()
        else:
            already += 1
    for skipped in files.skipped(space.db):
        if any(within(skipped.path, target.path) for target in targets):
            passed_over.append(Skipped(skipped.path, f"It isn't indexed: {skipped.reason}."))
    if vetting.change:
        record_baseline(space, vetting.change, arrived, listed)
    return Adopted(vetting.commit(), adopted, already, passed_over, folders)


def _gathered(gatekeeper: Gatekeeper, named: Iterator[tuple[str, _Target]]) -> Iterator[tuple[Gathered, _Target]]:
    for batch in in_batches(named):
        notes = gatekeeper.gather([path for path, _ in batch])
        yield from ((notes[path], target) for path, target in batch if path in notes)


def _stays_out(file: NoteFile, target: _Target, verdict: Verdict, marks: NoteMarks) -> bool:
    if verdict.overrides and set(verdict.overrides) != {Override.DEMOTED}:
        return True
    if not target.is_folder:
        return False
    # A demotion is remembered: adopting a wider folder than the one demoted doesn't take it back.
    is_remembered = any(not within(target.path, mark.said.scope) for mark in marks.demotions)
    return is_remembered or (is_scratch(file.path) and verdict.way not in tuple(Way))


def _examine(vetting: Vetting, policy: Policy, standing: bool, case: tuple[Gathered, _Target]) -> _Finding:
    """Uses no database and changes nothing, so that it can run on another core."""
    note, target = case
    (file, verdict), marks = note.judged(policy), note.marks
    if _stays_out(file, target, verdict, marks):
        return _Finding(obstacle(file, verdict, marks, policy))
    if standing:
        return _Finding(changes=verdict.way not in (Way.STANDING, Way.CONTRACT))
    blocks = adoptable(file, verdict)
    if any(mark.said.path == file.path and mark.said.keys == {b.key for b in blocks} for mark in marks.adoptions):
        return _Finding(changes=bool(marks.demotions))
    adoption = vetting.adoption_of(file, blocks, marks.adoptions)
    left_out = present_keys(file.note) - adoption.keys if len(blocks) < len(file.note.blocks) else ()
    return _Finding(None, adoption, changes=True, left_out=tuple(left_out))


def _stand(space: Space, vetting: Vetting, target: _Target) -> str:
    if not target.is_folder:
        raise InputError(f"--standing takes folders, and {target.path} is a note. Adopt it without --standing.")
    if folder := space.policy.capture_folder(target.path):
        raise InputError(f"{folder} is a capture folder, so it can't be a source of truth. See the policy.")
    here = [mark for mark in vetting.gatekeeper.marks.folders if mark.said.path == target.path]
    vetting.change.supersede(mark.id for mark in here if isinstance(mark.said, StandingEnd))
    if not any(isinstance(mark.said, Standing) for mark in here):
        vetting.change.add(Standing(target.path))
    return target.path or "."


def demote(space: Space, actor: Actor, paths: Sequence[str]) -> Demoted:
    change = Change(actor, Action.DEMOTE)
    marks = Gatekeeper(space.db, space.policy).marks
    standing = {mark.said.path for mark in marks.folders}
    targets = [_target(space, path, may_be_empty=vault_path(path) in standing) for path in paths]
    for folder in {target.path for target in targets if target.is_folder}:
        inside = [mark for mark in marks.folders if within(mark.said.path, folder)]
        change.supersede(mark.id for mark in inside if isinstance(mark.said, Standing))
        if all(mark.said != StandingEnd(folder) for mark in inside):
            change.add(StandingEnd(folder))
    demoted, already, census = [], 0, Census(space.db)
    for path, target in _notes(space, targets):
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


def _target(space: Space, given: str, may_be_empty: bool) -> _Target:
    if not given.strip():
        raise InputError("The path is empty. Write `.` for the whole vault.")
    path = vault_path(given)
    if path == TOP_LEVEL_NOTES and not may_be_empty:
        return _Target(path, True)
    if not files.load(space.db, path):
        if (folder := find_folder(space, given)) is not None:
            return _Target(folder, True)
        if may_be_empty and space.store.has_folder(path):
            return _Target(path, True)
    return _Target(find_note(space, given).path, False)


def _notes(space: Space, targets: Sequence[_Target]) -> Iterator[tuple[str, _Target]]:
    """Each note once, with the most exact target that covers it."""
    by_path = {target.path: target for target in targets}
    for path in files.note_paths(space.db):
        around = path
        if "/" not in path and path not in by_path and TOP_LEVEL_NOTES in by_path:
            around = TOP_LEVEL_NOTES
        while around and around not in by_path:
            around = around.rpartition("/")[0]
        if around in by_path:
            yield path, by_path[around]
