"""Conflict copies: merging those that only added to a note, and telling why the others need a person."""

from collections.abc import Iterator
from enum import StrEnum

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner.errors import NotFoundError, StaleError, VaultError
from garner.index import files, log
from garner.index.files import NoteFile
from garner.index.gate import Override
from garner.index.marks import present_keys
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.appends import bare_lines, join_appended
from garner.markdown.parse import parse
from garner.review import cards
from garner.review.cards import Outcome
from garner.rules.constitution import Action, Actor
from garner.rules.copies import is_dated_conflict
from garner.store.change import Body, Change, content_hash
from garner.upkeep.reconciled import Merged, Reconciled, Unmerged

CONFLICT = "conflict"  # the kind of its card


class Doubt(StrEnum):
    """Why a copy doesn't merge by itself."""

    SUSPECTED = "It looks like a conflict copy, but it may be a note of its own."
    ORPHANED = "The note that it is a copy of is gone, or hasn't been synced yet."
    EDITED = "The two can't be joined as plain additions to the end."
    VETS = "Both sides only added, but the copy's lines would count as vetted in this note."
    GUARDED = "Both sides only added, but the note is protected or the copy was demoted."
    UNDONE = "It was merged once, and that was undone."
    SAME = "It is the same as its note, so the version that displaced it may be yet to sync."
    SEEN = "It was merged already. The rest of that may be yet to sync."


class Reconciliation(Body, frozen=True):
    """So that no machine merges one copy twice, or merges it again after an undo."""

    kind = "reconciliation"
    path: str
    copy: str
    copy_hash: str
    merged_hash: str


class Conflict(Struct, frozen=True):
    path: str
    copy: str
    text: str | None  # None if the note is gone
    copy_text: str
    merged: str | None  # the note with the copy's additions, if that is all that differs
    doubt: Doubt | None


def reconcile(space: Space, actor: Actor) -> Reconciled:
    """Each merge is a change of its own. Copies go in order of name, so that machines write the same bytes."""
    done = Reconciled([], [])
    space.catch_up(scan=False)
    kept = _kept_apart(space)
    for copy in files.possible_copies(space.db):
        if copy in kept or not (conflict := examine(space, copy)):
            continue
        if conflict.doubt:
            done.left.append(Unmerged(conflict.path, copy, conflict.doubt.value))
            continue
        try:
            done.merged.append(_merge(space, actor, conflict))
        except (StaleError, VaultError) as error:
            done.left.append(Unmerged(conflict.path, copy, str(error)))
        space.catch_up()
    return done


def conflicts(space: Space) -> Iterator[Conflict]:
    return filter(None, (examine(space, copy) for copy in files.possible_copies(space.db)))


def examine(space: Space, copy: str) -> Conflict | None:
    """None if it is no conflict, or if either file can't be read as it was indexed."""
    gatekeeper, stored = Gatekeeper(space.db, space.policy), files.stored(space.db, copy)
    if not (stored and (path := stored.copy_of)) or files.is_unreadable(space.db, path):
        return None
    theirs, ours = stored.decoded(), files.load(space.db, path)
    if not gatekeeper.is_conflict_copy(theirs) or (copy_text := _text(space, theirs)) is None:
        return None
    if not ours:
        return Conflict(path, copy, None, copy_text, None, Doubt.ORPHANED)
    if (text := _text(space, ours)) is None:
        return None
    merged = join_appended(text, copy_text, even_alike=_parted_where_adopted(gatekeeper, ours, theirs))
    if merged and len(merged.encode()) > space.policy.max_note_bytes:
        merged = None  # it would no longer be read
    conflict = _recalled(space, Conflict(path, copy, text, copy_text, merged, None))
    return replace(conflict, doubt=conflict.doubt or _doubt(space, gatekeeper, conflict, ours, theirs))


def is_suspected(copy: str) -> bool:
    return not is_dated_conflict(copy)


def remember_merge(change: Change, conflict: Conflict, merged: str) -> None:
    hashes = (content_hash(text.encode()) for text in (conflict.copy_text, merged))
    change.add(Reconciliation(conflict.path, conflict.copy, *hashes))


def _parted_where_adopted(gatekeeper: Gatekeeper, ours: NoteFile, theirs: NoteFile) -> bool:
    """An adoption tells where the note once ended, so what follows that was added, however alike."""
    shared = present_keys(ours.note) & present_keys(theirs.note)
    return any(mark.said.keys == shared for mark in gatekeeper.marks.on(ours.path, ours.note).adoptions)


def _kept_apart(space: Space) -> set[str]:
    """The copies that the owner chose to leave as they are."""
    decided = (said for _, said in cards.decisions(space.db) if said.card_kind == CONFLICT)
    return {
        said.change["copy"]
        for said in decided
        if said.outcome is Outcome.MUTED or (said.outcome is Outcome.REJECTED and is_suspected(said.change["copy"]))
    }


def _text(space: Space, file: NoteFile) -> str | None:
    try:
        data = space.store.read(file.path)
    except NotFoundError, VaultError:
        return None
    return data.decode() if content_hash(data) == file.hash else None


def _recalled(space: Space, conflict: Conflict) -> Conflict:
    """The conflict in the light of earlier merges, on any machine."""
    digest, earlier = content_hash(conflict.copy_text.encode()), {}
    for record, body in space.db.execute("SELECT id, body FROM records WHERE kind = ?", (Reconciliation.kind,)):
        said = msgspec.json.decode(body, type=Reconciliation)
        if said.path == conflict.path and digest in (said.copy_hash, said.merged_hash):
            earlier[record] = said
    if log.superseded(space.db, earlier):
        return replace(conflict, merged=None, doubt=Doubt.UNDONE)
    # An undo's files can arrive before its event, and removing the copy again would then lose its lines.
    if any(said.copy == conflict.copy for said in earlier.values()):
        return replace(conflict, doubt=Doubt.SEEN)
    # Two machines that merged the same additions in another order leave a copy with nothing new.
    if earlier and set(bare_lines(conflict.copy_text)) <= {"", *bare_lines(conflict.text or "")}:
        return replace(conflict, merged=conflict.text)
    return conflict


def _doubt(space: Space, gatekeeper: Gatekeeper, conflict: Conflict, ours: NoteFile, theirs: NoteFile) -> Doubt | None:
    if is_suspected(conflict.copy):
        return Doubt.SUSPECTED
    if conflict.merged is None:
        return Doubt.EDITED
    if ours.hash == theirs.hash:
        return Doubt.SAME
    if _citable(gatekeeper, replace(ours, note=parse(conflict.merged))) != _citable(gatekeeper, ours):
        return Doubt.VETS
    demoted = [Override.DEMOTED in gatekeeper.verdict(file).overrides for file in (ours, theirs)]
    return Doubt.GUARDED if space.policy.protects(conflict.path) or demoted == [False, True] else None


def _citable(gatekeeper: Gatekeeper, file: NoteFile) -> list[str]:
    return [line for block in gatekeeper.verdict(file).citable for line in bare_lines(block.text)]


def _merge(space: Space, actor: Actor, conflict: Conflict) -> Merged:
    assert conflict.text is not None and conflict.merged is not None
    change = Change(actor, Action.RECONCILE)
    if conflict.merged != conflict.text:
        change.write(conflict.path, conflict.text, conflict.merged)
    change.write(conflict.copy, conflict.copy_text, None)
    remember_merge(change, conflict, conflict.merged)
    space.commit(change)
    gained = len(bare_lines(conflict.merged)) - len(bare_lines(conflict.text))
    return Merged(change.id, conflict.path, conflict.copy, gained)
