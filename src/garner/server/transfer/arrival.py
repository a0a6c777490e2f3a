"""Adding a vault to a space. Neither side may have anything replaced, vetted or erased by the other's history."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, NotFoundError
from garner.index import files, log
from garner.index.database import column
from garner.index.forgotten import Forgotten, Tombstone
from garner.index.marks import Standing
from garner.index.space import Space
from garner.intake.rulebook import COMPANIONS
from garner.rules.constitution import GARNER_FOLDER, POLICY_PATH
from garner.rules.folders import parent, within
from garner.rules.policy import Policy
from garner.rules.policy_file import parse_policy
from garner.rules.rivals import narrower
from garner.server.transfer.contents import Contents, begun_anew, derived_id, policy_text
from garner.server.transfer.dividing import without
from garner.store.change import Body, content_hash
from garner.store.paths import is_note
from garner.store.protocol import Event, FileWrite, Record

_NAMED = 5


class Arrival(Struct, frozen=True):
    """What is new to the space."""

    files: list[FileWrite]
    records: list[Record]
    events: list[Event]

    def commit(self, space: Space) -> None:
        if self.files or self.records or self.events:
            space.store.commit(None, self.files, self.records, self.events)
            space.expire()


def plan(space: Space, contents: Contents, whose: str) -> Arrival:
    """Raises InputError if the two can't be joined."""
    held = {*column(space.db, "SELECT id FROM records"), *log.erased(space.db)}
    forgotten = Forgotten(space.db)
    records = [record for record in contents.records if record.id not in held]
    refused = {record.id for record in records if forgotten.condemns(record.kind, bytes(record.body))}
    new = replace(contents, records=[record for record in records if record.id not in refused])
    writes = list(_writes(space, contents, whose))
    _check_tombstones(space, new, whose)
    _check_standing(space, contents, [write.path for write in writes if is_note(write.path)], whose)
    return Arrival(writes, new.records, list(_events(space, contents.events, refused)))


def _writes(space: Space, contents: Contents, whose: str) -> Iterator[FileWrite]:
    folded, clashes = dict[str, str](), []
    taken = {name.casefold() for name in space.store.names_in("")}  # so that most files need no query
    for path, file in contents.files.items():
        if (twin := folded.setdefault(path.casefold(), path)) != path:
            raise InputError(f"{twin} and {path} differ only in case, which many disks can't hold. Rename one.")
        if path.partition("/")[0].casefold() not in taken or not space.store.is_taken(path):
            yield FileWrite(path, file.data, None, file.modified)
            continue
        try:
            there = space.store.read(path)
        except NotFoundError:  # a folder has the name, or a file in another case
            clashes.append(path)
            continue
        data = _joined_policy(space, there, file.data) if path == POLICY_PATH else file.data
        default = COMPANIONS.get(path, "").encode()
        if data == there or (default and data == default):
            continue
        if path == POLICY_PATH or (default and there == default):
            yield FileWrite(path, data, content_hash(there))
        else:
            clashes.append(path)
    if clashes:
        raise InputError(
            f"{whose} has other files named {_some(clashes)}. Nothing was imported. Rename them in the vault."
        )


def _joined_policy(space: Space, there: bytes, arriving: bytes) -> bytes:
    ours, theirs = parse_policy(there), parse_policy(arriving)
    is_unused = not column(space.db, "SELECT 1 FROM files UNION ALL SELECT 1 FROM evidence LIMIT 1")
    if is_unused:
        return arriving if ours == Policy() else policy_text(narrower(theirs, ours), arriving)
    return policy_text(narrower(ours, theirs), there)


def _events(space: Space, events: list[Event], refused: set[str]) -> Iterator[Event]:
    """When more of a vault is imported later, an event that came in part gets a second, for the rest."""
    begun, ended = (set(column(space.db, "SELECT record FROM mentions WHERE ends = ?", ends)) for ends in (0, 1))
    known = set(column(space.db, "SELECT id FROM events"))
    for event in without(begun_anew(events, space.store.identity), begun | refused, ended | refused):
        if event.id not in known:
            yield event
        elif event.records or event.supersedes:
            yield replace(event, id=derived_id(event.id, *event.records, *event.supersedes))


def _check_tombstones(space: Space, new: Contents, whose: str) -> None:
    forgotten = Forgotten([stone for _, stone in _in_force(new, Tombstone)])
    if forgotten and any(forgotten.condemns(*row) for row in space.db.execute("SELECT kind, body FROM records")):
        raise InputError(
            f"{whose} knows of something that was forgotten in the vault, and importing would erase it there too. "
            "Nothing was imported. Forget it there first, or run `garner forget --allow` on it in the vault."
        )


def _check_standing(space: Space, contents: Contents, arriving: list[str], whose: str) -> None:
    ours = {mark.id: standing for mark, standing in log.decoded(space.db, Standing)}
    theirs = dict(_in_force(contents, Standing))
    policy = parse_policy(contents.files[POLICY_PATH].data)
    only_ours = [path for path in files.note_paths(space.db) if path not in contents.files]
    for trusted, others, notes in ((ours, theirs, arriving), (theirs, ours, only_ours)):
        folders = {said.path for said in trusted.values()} - {said.path for said in others.values()}
        vettable = (path for path in notes if not (within(path, GARNER_FOLDER) or policy.capture_folder(parent(path))))
        if swept := [path for path in vettable if any(within(path, folder) for folder in folders)]:
            raise InputError(
                f"{whose} and the vault don't trust the same folders, so joining them would vet {_some(swept)}. "
                "Nothing was imported. Undo that `adopt --standing`, and adopt the folder as it stands."
            )


def _in_force[Said: Body](contents: Contents, kind: type[Said]) -> Iterator[tuple[str, Said]]:
    ended = {record for event in contents.events for record in event.supersedes}
    for record in contents.records:
        if record.kind == kind.kind and record.id not in ended:
            yield record.id, msgspec.json.decode(record.body, type=kind)


def _some(paths: Iterable[str]) -> str:
    listed = sorted(paths)
    return ", ".join(listed[:_NAMED]) + f" and {len(listed) - _NAMED:,} more" * (len(listed) > _NAMED)
