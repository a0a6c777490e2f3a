"""The notes and folders that the owner names, to adopt or demote."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from garner.errors import InputError
from garner.index import files
from garner.index.lookup import find_folder, find_note
from garner.index.space import Space
from garner.store.paths import TOP_LEVEL_NOTES, vault_path


class Target(Struct, frozen=True):
    """One path that the owner named."""

    path: str
    is_folder: bool


def target_of(space: Space, given: str, may_be_empty: bool) -> Target:
    if not given.strip():
        raise InputError("The path is empty. Write `.` for the whole vault.")
    path = vault_path(given)
    if path == TOP_LEVEL_NOTES and not may_be_empty:
        return Target(path, True)
    if not files.load(space.db, path):
        if (folder := find_folder(space, given)) is not None:
            return Target(folder, True)
        if may_be_empty and space.store.has_folder(path):
            return Target(path, True)
    return Target(find_note(space, given).path, False)


def notes_under(space: Space, targets: Sequence[Target]) -> Iterator[tuple[str, Target]]:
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
