"""A check-up of the vault's Garner files and of this machine's index."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from garner.errors import GarnerError, IndexDamagedError, JournalError
from garner.index import embedding, erasure, files, log, vectors, words
from garner.index.database import column
from garner.index.marks import Marks, Standing
from garner.index.space import Space
from garner.rules.constitution import GARNER_FOLDER, Action, Actor, Tier
from garner.store.change import Change
from garner.store.policy import rival_policies
from garner.upkeep.sync import problems


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "note", "warning", "error"]
    message: str


class Diagnosis(Struct, frozen=True):
    healthy: bool  # no check is an error
    checks: list[Check]


def diagnose(space: Space, actor: Actor, write_off: bool, rebuilt: bool) -> Diagnosis:
    """Raises IndexDamagedError so that the caller rebuilds the index, and calls again with `rebuilt`."""
    try:
        space.catch_up(check=False)
    except IndexDamagedError:
        raise
    except GarnerError as error:
        return Diagnosis(False, [Check("vault", "error", str(error))])
    checks = [Check("policy", "ok", f"Version {space.policy.version} is readable and within the constitution.")]
    checks += _rival_policies(space)
    if write_off:
        checks += _write_off(space, actor)
    checks += [*_erased(space), *_log(space)]
    if healthy := all(check.status != "error" for check in checks):
        checks += [*_index(space, rebuilt), *_notes(space), _vectors(space)]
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
    lost.supersede(log.missing_records(space.db))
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


def _log(space: Space) -> Iterator[Check]:
    for segment, line in space.db.execute("SELECT * FROM damage").fetchall():
        advice = "Restore the file from a backup or another machine."
        yield Check("journal", "warning", f"{GARNER_FOLDER}/{segment}:{line} is damaged and is passed over. {advice}")
    try:
        log.check(space.db)
    except JournalError as error:
        yield Check("journal", "error", str(error))
        return
    if missing := len(log.missing_records(space.db)):
        advice = "Let syncing finish. If they are lost, run `garner doctor --write-off`."
        yield Check("journal", "warning", f"{missing} records are missing, so some notes may wait again. {advice}")
    else:
        events, records = (column(space.db, f"SELECT count(*) FROM {table}")[0] for table in ("events", "records"))
        yield Check("journal", "ok", f"Events: {events}. Records: {records}. None is missing.")


def _index(space: Space, rebuilt: bool) -> Iterator[Check]:
    if column(space.db, "PRAGMA quick_check") != ["ok"]:
        raise IndexDamagedError("The index's rows are damaged.")
    space.refresh()
    words.catch_up(space, tuple(Tier))
    state = "was damaged and has been rebuilt" if rebuilt else "is sound, and can be deleted at any time"
    yield Check("index", "ok", f"{space.folder} {state}.")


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


def _vectors(space: Space) -> Check:
    made, wanted = vectors.coverage(space)
    if made < wanted:
        return Check("vectors", "warning", f"{made} of {wanted} are made. Run `garner sync` to search by meaning too.")
    return Check("vectors", "ok", f"All {wanted} are made, with {embedding.current_model()}.")
