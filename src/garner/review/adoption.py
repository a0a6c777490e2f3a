"""Adopting: the owner's word on notes and folders, which changes none of their files."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import tee

from msgspec import Struct

from garner.errors import InputError, RefusedError
from garner.index import files
from garner.index.files import NoteFile, Skipped
from garner.index.gate import Override, Verdict
from garner.index.marks import Adoption, NoteMarks, Standing, StandingEnd, present_keys
from garner.index.projection import Gatekeeper, Gathered, judge_each
from garner.index.space import Space
from garner.index.spread import in_batches, spread
from garner.review.baseline import Recorder, baselining
from garner.review.explain import obstacle
from garner.review.targets import Target, notes_under, target_of
from garner.review.vetting import Vetting, adoptable
from garner.rules.constitution import Action, Actor, Way
from garner.rules.folders import is_scratch, within
from garner.rules.policy import Policy
from garner.store.obsidian import is_loose_daily_note


class Adopted(Struct, frozen=True):
    id: str | None  # for `undo`; None if there was nothing to do
    adopted: list[str]
    already: int  # notes that needed nothing
    passed_over: list[Skipped]
    standing: list[str]


class _Finding(Struct, array_like=True, gc=False):
    """What adopting would do for one note."""

    obstacle: tuple[str, str] | None = None  # why it stays out, and the remedy
    adoption: Adoption | None = None
    left_out: tuple[str, ...] = ()  # the blocks that the adoption doesn't list
    changes: bool = False


def adopt(space: Space, actor: Actor, paths: Sequence[str], standing: bool) -> Adopted:
    with baselining(space) as record_baseline:
        return _adopt(space, actor, paths, standing, record_baseline)


def _adopt(space: Space, actor: Actor, paths: Sequence[str], standing: bool, record_baseline: Recorder) -> Adopted:
    vetting = Vetting(space, actor, Action.ADOPT)
    if (way := Way.STANDING if standing else Way.ADOPTION) not in space.policy.ways:
        raise RefusedError(f"The policy's `ways` leaves out {way}. Use `garner promote`, or change the policy.")
    targets = [target_of(space, path, may_be_empty=standing) for path in paths]
    folders = [_stand(space, vetting, target) for target in targets] if standing else []
    adopted, passed_over, already = [], [], 0
    arrived, listed = dict[str, Sequence[str]](), set[str]()
    if not standing:
        vetting.census.load()
    cases, sent = tee(_gathered(vetting.gatekeeper, notes_under(space, targets)))
    examine = partial(_examine_each, vetting, space.policy, standing)
    findings = spread(examine, sent, lambda case: case[0].size, list[tuple[Gathered, Target]], list[_Finding])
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
        record_baseline(vetting.change, arrived, listed)
    return Adopted(vetting.commit(), adopted, already, passed_over, folders)


def _gathered(gatekeeper: Gatekeeper, named: Iterator[tuple[str, Target]]) -> Iterator[tuple[Gathered, Target]]:
    for batch in in_batches(named):
        notes = gatekeeper.gather([path for path, _ in batch])
        yield from ((notes[path], target) for path, target in batch if path in notes)


def _stays_out(file: NoteFile, target: Target, verdict: Verdict, marks: NoteMarks) -> bool:
    if verdict.overrides and set(verdict.overrides) != {Override.DEMOTED}:
        return True
    if not target.is_folder:
        return False
    # A demotion is remembered: adopting a wider folder than the one demoted doesn't take it back.
    is_remembered = any(not within(target.path, mark.said.scope) for mark in marks.demotions)
    return is_remembered or (is_scratch(file.path) and verdict.way not in tuple(Way))


def _examine_each(
    vetting: Vetting, policy: Policy, standing: bool, cases: list[tuple[Gathered, Target]]
) -> list[_Finding]:
    """Uses no database and changes nothing, so that it can run on another core."""
    judged = judge_each([note for note, _ in cases], policy)
    return [*map(partial(_examine, vetting, policy, standing), cases, judged, strict=True)]


def _examine(
    vetting: Vetting, policy: Policy, standing: bool, case: tuple[Gathered, Target], judged: tuple[NoteFile, Verdict]
) -> _Finding:
    (file, verdict), marks, target = judged, case[0].marks, case[1]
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


def _stand(space: Space, vetting: Vetting, target: Target) -> str:
    if not target.is_folder:
        raise InputError(f"--standing takes folders, and {target.path} is a note. Adopt it without --standing.")
    if folder := space.policy.capture_folder(target.path):
        raise InputError(f"{folder} is a capture folder, so it can't be a source of truth. See the policy.")
    here = [mark for mark in vetting.gatekeeper.marks.folders if mark.said.path == target.path]
    vetting.change.supersede(mark.id for mark in here if isinstance(mark.said, StandingEnd))
    if not any(isinstance(mark.said, Standing) for mark in here):
        vetting.change.add(Standing(target.path))
    return target.path or "."
