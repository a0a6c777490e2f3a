"""Making a commit land whole or not at all, though it is several files and the process may be killed between two.

Its plan is noted on this machine, every file is drafted, and the plan is marked ready. Whoever next finds a
plan that isn't ready removes its drafts, and finishes one that is.
"""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from garner.errors import VaultError
from garner.store import disk
from garner.store.change import content_hash
from garner.store.protocol import Event, FileWrite, Record
from garner.store.writer import Writer


class _Step(Struct, frozen=True, array_like=True):
    target: bytes
    draft: bytes
    expected_hash: str | None
    deletes: bool

    @property
    def is_done(self) -> bool:
        return not os.path.lexists(self.target if self.deletes else self.draft)

    def is_overtaken(self) -> bool:
        """Whether someone has changed the file since it was read."""
        if self.is_done:
            return not self.deletes and not os.path.lexists(self.target)
        try:
            with open(self.target, "rb") as file:
                return content_hash(file.read()) != self.expected_hash
        except FileNotFoundError:
            return self.expected_hash is not None


class _Plan(Struct, frozen=True, array_like=True):
    packs: list[_Step]
    files: list[_Step]  # deletions last
    events: Sequence[Event]


class Landing:
    """Use under the store's lock."""

    def __init__(self, garner_folder: Path, local: Path) -> None:
        self._writer = Writer(garner_folder, local)
        self._drafting = local / disk.DRAFTING
        self._ready = local / disk.READY

    def commit(
        self, files: Sequence[tuple[str, FileWrite]], records: Sequence[Record], events: Sequence[Event]
    ) -> None:
        packs = self._writer.packs_for(records)
        files = sorted(files, key=lambda file: file[1].data is None)
        plan = _Plan(
            [_step(path, None, False) for path, _ in packs],
            [_step(path, write.expected_hash, write.data is None) for path, write in files],
            events,
        )
        contents = [*(data for _, data in packs), *(write.data for _, write in files)]
        try:
            self._drafting.write_bytes(msgspec.msgpack.encode(plan))
            for step, data in zip([*plan.packs, *plan.files], contents, strict=True):
                disk.draft(os.fsdecode(step.draft), os.fsdecode(step.target), data or b"")
            self._drafting.replace(self._ready)
        except BaseException:
            _abandon(plan, self._drafting)
            raise
        self._land(plan, plan.files)

    def recover(self) -> None:
        """Deal with what an interrupted commit left. No file that was edited since is replaced or deleted."""
        if plan := _read(self._drafting):
            _abandon(plan, self._drafting)
        if not (plan := _read(self._ready)):
            return
        overtaken = [step for step in plan.files if step.is_overtaken()]
        if any(step.is_overtaken() for step in plan.packs) or (overtaken and not _has_begun(plan)):
            _abandon(plan, self._ready)
        else:
            # A move whose new note can't be written must keep the old one.
            self._land(
                plan, [step for step in plan.files if step not in overtaken and not (overtaken and step.deletes)]
            )

    def _land(self, plan: _Plan, files: list[_Step]) -> None:
        try:
            _apply([*plan.packs, *files])
        except OSError as error:
            if _has_begun(plan):
                raise _unfinished(error) from error
            _abandon(plan, self._ready)
            raise
        try:
            if plan.events:
                self._writer.write_events(plan.events)
        except OSError as error:
            raise _unfinished(error) from error
        _remove(*(step.draft for step in plan.files), self._ready)
        self._writer.finish()


def _step(path: str, expected_hash: str | None, deletes: bool) -> _Step:
    return _Step(os.fsencode(path), os.fsencode(disk.draft_name(path)), expected_hash, deletes)


def _read(file: Path) -> _Plan | None:
    try:
        return msgspec.msgpack.decode(file.read_bytes(), type=_Plan)
    except FileNotFoundError:
        return None
    except ValueError:
        file.unlink()  # cut short, so nothing was drafted
        return None


def _apply(steps: Sequence[_Step]) -> None:
    for step in steps:
        if not step.is_done:
            os.unlink(step.target) if step.deletes else os.replace(step.draft, step.target)
    for folder in {os.path.dirname(step.target) for step in steps}:
        disk.sync_folder(os.fsdecode(folder))


def _has_begun(plan: _Plan) -> bool:
    """With no file of the person's to go by, its event may have been written once its packs were."""
    return any(step.is_done for step in plan.files) if plan.files else all(step.is_done for step in plan.packs)


def _abandon(plan: _Plan, note: Path) -> None:
    """The note goes between packs and drafts: a ready plan without its drafts would pass for one that landed."""
    _remove(*(step.target for step in plan.packs), *(step.draft for step in plan.packs))
    with contextlib.suppress(OSError):
        note = note.replace(note.with_name(disk.DRAFTING))
    _remove(*(step.draft for step in plan.files), note)


def _remove(*files: bytes | Path) -> None:
    for file in files:
        with contextlib.suppress(OSError):
            os.unlink(file)


def _unfinished(error: OSError) -> VaultError:
    where = os.fsdecode(error.filename2 or error.filename or "the vault")
    return VaultError(
        f"Can't write to {where}: {error.strerror}. A change is saved in part. "
        "Fix that, and the next command finishes it."
    )
