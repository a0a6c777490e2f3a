"""A check-up of the vault's Garner files and of this machine's index."""

import contextlib
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from garner.errors import GarnerError, IndexDamagedError, JournalError, VaultError
from garner.index import embedding, erasure, files, log, vectors
from garner.index.database import column, is_damage
from garner.index.marked import Marks
from garner.index.marks import Standing
from garner.index.space import Space
from garner.rules.constitution import GARNER_FOLDER, Action, Actor
from garner.store.change import Change, timestamp
from garner.store.folder import FolderStore
from garner.store.policy import rival_policies
from garner.upkeep import doctor_index
from garner.upkeep.sync import problems

_DAY_SECONDS = 86_400
_LEAST_FREE_BYTES = 1_000_000


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "note", "warning", "error"]
    message: str


class Diagnosis(Struct, frozen=True):
    healthy: bool  # no check is an error
    checks: list[Check]


def diagnose(space: Space, actor: Actor, write_off: bool, rebuilt: bool) -> Diagnosis:
    """Raises IndexDamagedError so that the caller rebuilds the index, and calls again with `rebuilt`."""
    room = list(_room(space))
    try:
        found = _examine(space, actor, write_off, rebuilt)
    except Exception as error:
        if isinstance(error, OSError) or (isinstance(error, sqlite3.Error) and not is_damage(error)):
            return Diagnosis(False, [*room, Check("index", "error", f"{space.folder} can't be used: {error}.")])
        if rebuilt or isinstance(error, GarnerError):
            raise
        # A changed byte in a row can make any code fail. If it was not that, a new index fails in the same way.
        raise IndexDamagedError("The index's rows are damaged.") from error
    return Diagnosis(found.healthy, [*room, *found.checks])


def _room(space: Space) -> Iterator[Check]:
    for folder in [space.local, *([space.store.root] if isinstance(space.store, FolderStore) else [])]:
        with contextlib.suppress(OSError):
            if (free := shutil.disk_usage(folder).free) < _LEAST_FREE_BYTES:
                yield Check(
                    "disk", "warning", f"The disk of {folder} is full: {free // 1000:,} kB are left. Make room."
                )


def _drop_index_of_another_version(space: Space) -> None:
    """An upgrade leaves one behind, which is no damage to report."""
    try:
        _ = space.db
    except IndexDamagedError:
        space.discard_index()


def _examine(space: Space, actor: Actor, write_off: bool, rebuilt: bool) -> Diagnosis:
    try:
        space.store.check()
        _drop_index_of_another_version(space)
        mended = list(_mend_store(space.store)) if isinstance(space.store, FolderStore) else []
        space.catch_up(check=False)
    except IndexDamagedError:
        raise
    except GarnerError as error:
        return Diagnosis(False, [Check("vault", "error", str(error))])
    checks = [Check("policy", "ok", f"Version {space.policy.version} is readable and within the constitution.")]
    checks += [*_rival_policies(space), *mended, *_mend_packs(space)]
    if write_off:
        checks += _write_off(space, actor)
    checks += [*_erased(space), *_log(space), *_clock(space)]
    if healthy := all(check.status != "error" for check in checks):
        checks += [_index(space, rebuilt), *_notes(space), *_vectors(space)]
    checks.append(
        Check(
            "sync",
            "note",
            f'With Obsidian Sync, turn on "Sync all other types" so that {GARNER_FOLDER}/ travels whole.',
        )
    )
    return Diagnosis(healthy, checks)


def _rival_policies(space: Space) -> Iterator[Check]:
    for copy in rival_policies(space.store):
        advice = "Until you move what you want into the policy and delete it, the narrower of each setting holds."
        yield Check("policy", "warning", f"{copy} is a conflict copy. {advice}")


def _write_off(space: Space, actor: Actor) -> Iterator[Check]:
    lost = Change(actor, Action.WRITE_OFF)
    lost.supersede([*log.missing_records(space.db), *(line.id for line in log.damage(space.db))])
    changes = [*([] if log.has_beginning(space.db) else [Change(actor, Action.INIT)]), *([lost] if lost else [])]
    if changes:
        space.commit(*changes)
        space.catch_up(check=False)
        advice = "Adopt again what is no longer cited, and demote again what shouldn't be."
        yield Check("journal", "warning", f"What was missing is written off. {advice}")


def _erased(space: Space) -> Iterator[Check]:
    if not log.has_forgotten(space.db):
        return
    erasure.ask_for(space, log.PACKS)
    if left := erasure.remains(space):
        where = f"{left} forgotten records are still in {GARNER_FOLDER}/records/, though none is served."
        yield Check("forget", "warning", f"{where} Make that folder writable, let syncing finish, and run this again.")
    else:
        yield Check("forget", "ok", "Nothing that was erased is left in the vault.")


def _mend_store(store: FolderStore) -> Iterator[Check]:
    try:
        store.finish_interrupted()
        for shard in store.mend_journal():
            mended = "was damaged or gone, and has been restored from this machine's copy"
            yield Check("journal", "warning", f"{GARNER_FOLDER}/{shard} {mended}.")
    except VaultError as error:
        yield Check("vault", "warning", str(error))
    if not os.access(store.root / GARNER_FOLDER, os.W_OK):
        yield Check("vault", "warning", f"{store.root} is read-only. It can be searched, but nothing can be saved.")


def _mend_packs(space: Space) -> Iterator[Check]:
    if not (records := log.salvaged(space.db)):
        return
    try:
        space.store.commit(None, (), records, ())
    except VaultError as error:
        yield Check("journal", "error", f"{len(records)} lost records can be restored from the index. {error}")
        return
    space.catch_up(check=False)
    yield Check("journal", "warning", f"{len(records)} records were damaged or gone, and have been restored.")


def _log(space: Space) -> Iterator[Check]:
    missing = len(log.missing_records(space.db))
    for line in log.damage(space.db):
        if missing or line.is_in_journal:
            advice = "Restore the file from a backup or another machine."
            yield Check("journal", "warning", f"{line} is damaged and is passed over. {advice}")
        else:
            yield Check("journal", "note", f"{line} is damaged, but no record in force is missing.")
    try:
        log.check(space.db)
    except JournalError as error:
        yield Check("journal", "error", str(error))
        return
    if missing:
        advice = "Let syncing finish. If they are lost, run `garner doctor --write-off`."
        yield Check("journal", "warning", f"{missing} records are missing, so some notes may wait again. {advice}")
    else:
        events, records = (column(space.db, f"SELECT count(*) FROM {table}")[0] for table in ("events", "records"))
        yield Check("journal", "ok", f"Events: {events}. Records: {records}. None is missing.")
    if orphans := len(log.orphans(space.db)):
        advice = "Let syncing finish, or run this on the machine that wrote them."
        yield Check("journal", "note", f"{orphans} records have no event, so they vet nothing. {advice}")


def _clock(space: Space) -> Iterator[Check]:
    tomorrow = timestamp(time.time() + _DAY_SECONDS)
    if ahead := column(space.db, "SELECT at FROM events WHERE at > ? ORDER BY at", tomorrow):
        advice = "A clock is or was wrong. That shows in dates and receipts, and vets nothing."
        yield Check(
            "clock", "warning", f"{len(ahead)} events are dated in the future, up to {ahead[-1][:10]}. {advice}"
        )


def _index(space: Space, rebuilt: bool) -> Check:
    parts = doctor_index.renew(space)
    if parts or rebuilt:
        where = f" in its {' and '.join(parts)}" if parts else ""
        return Check("index", "ok", f"{space.folder} was damaged{where} and has been rebuilt.")
    return Check("index", "ok", f"{space.folder} is sound, and can be deleted at any time.")


def _notes(space: Space) -> Iterator[Check]:
    yield Check("notes", "ok", f"{len(files.note_paths(space.db))} are indexed.")
    for mark in Marks(space.db).folders:
        if isinstance(mark.said, Standing) and not space.store.has_folder(mark.said.path):
            advice = "If it was renamed, run `garner adopt --standing` with its new name."
            yield Check("notes", "warning", f"The standing folder {mark.said.path} is gone. {advice}")
    for skipped in files.skipped(space.db):
        yield Check("notes", "note", f"{skipped.path} is skipped: {skipped.reason}.")
    for problem in problems(space):
        yield Check("notes", "warning", problem)


def _vectors(space: Space) -> Iterator[Check]:
    if damaged := doctor_index.drop_damaged_vectors(space):
        yield Check("vectors", "warning", f"{damaged} were damaged and have been removed.")
    made, wanted = vectors.coverage(space)
    if made < wanted:
        yield Check("vectors", "warning", f"{made} of {wanted} are made. Run `garner sync` to search by meaning too.")
    else:
        yield Check("vectors", "ok", f"All {wanted} are made, with {embedding.current_model()}.")
