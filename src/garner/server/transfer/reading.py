"""Reading a vault in a folder whole. Its notes are not changed."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from garner.errors import GarnerError, InputError, NotFoundError, StaleError, VaultError
from garner.index import files
from garner.index.files import Skipped
from garner.index.space import Space
from garner.rules.constitution import GARNER_FOLDER, MAX_NOTE_BYTES, MAX_NOTE_MB, POLICY_PATH
from garner.server.transfer.contents import MANIFEST_PATH, Contents, File, Manifest, history, policy_text
from garner.store import tree
from garner.store.change import content_hash
from garner.store.folder import FolderStore
from garner.store.log_files import JOURNAL, RECORDS
from garner.store.policy import rival_policies

_LOCAL_ONLY = {f"{GARNER_FOLDER}/{name}" for name in (JOURNAL, RECORDS, "format.json")} | {MANIFEST_PATH}


class Source(Struct, frozen=True):
    space: Space
    contents: Contents
    manifest: Manifest
    skipped: list[Skipped]


@contextmanager
def opened(vault: str | os.PathLike[str], most_mb: int | None) -> Iterator[Source]:
    """Its index holds private text, so that lasts only as long as this does."""
    store = FolderStore(vault)
    store.check()
    with tempfile.TemporaryDirectory(prefix="garner-import-") as scratch, closing(Space("vault", store)) as space:
        space.local = Path(scratch)
        sizes = [info.size for info in store.changes(None).files]
        others = {path: tree.status_of(store.identity, path) for path in (*store.attachments(), *_rules(store))}
        sizes += [status.st_size for status in others.values() if status]
        if most_mb and sum(size for size in sizes if size <= MAX_NOTE_BYTES) > most_mb * 1024 * 1024:
            raise InputError(f"{vault} holds more than the {most_mb:,} MB of a space. Raise `limits.space_mb`.")
        space.refresh()
        skipped = files.skipped(space.db)
        found = _notes(space) | dict(_others(space, others, skipped))
        found[POLICY_PATH] = File(policy_text(space.policy, store.read(POLICY_PATH)), date.today().isoformat())
        contents = Contents(found, *history(store.changes(None).segments))
        if not space.is_current(()):
            raise StaleError(f"{vault} changed while it was being read. Close what uses it, and try again.")
        yield Source(space, contents, _manifest(store), skipped)


def _notes(space: Space) -> dict[str, File]:
    query = "SELECT path, hash, coalesce(git_date, modified) FROM files WHERE skipped IS NULL ORDER BY path"
    notes = {}
    for path, judged, day in space.db.execute(query).fetchall():
        notes[path] = File(space.store.read(path), day)
        if content_hash(notes[path].data) != judged:  # it may be private by now
            raise StaleError(f"{path} changed while it was being read. Try again.")
    return notes


def _others(
    space: Space, statuses: dict[str, os.stat_result | None], skipped: list[Skipped]
) -> Iterator[tuple[str, File]]:
    for path, status in statuses.items():
        if space.policy.ignores(path) and not path.startswith(f"{GARNER_FOLDER}/"):
            continue
        if not status or not os.path.isfile(os.path.join(space.store.identity, path)):
            skipped.append(Skipped(path, "not a file that can be read"))
        elif status.st_size > MAX_NOTE_BYTES:
            skipped.append(Skipped(path, f"over the limit of {MAX_NOTE_MB} MB"))
        else:
            try:
                yield path, File(space.store.read(path), date.fromtimestamp(max(status.st_mtime, 0)).isoformat())
            except GarnerError as error:
                skipped.append(Skipped(path, str(error).removeprefix(path).strip(" .")))


def _rules(store: FolderStore) -> Iterator[str]:
    """The policy's companions and the skills. Conflict copies of the policy are merged into it."""
    passed_over = _LOCAL_ONLY.union(rival_policies(store))
    for folder, folders, names in (store.root / GARNER_FOLDER).walk():
        prefix = folder.relative_to(store.root).as_posix()
        for entries in (folders, names):
            entries[:] = [name for name in entries if name[0] != "." and f"{prefix}/{name}" not in passed_over]
        yield from (f"{prefix}/{name}" for name in names)


def _manifest(store: FolderStore) -> Manifest:
    try:
        return msgspec.json.decode(store.read(MANIFEST_PATH), type=Manifest)
    except NotFoundError:
        return Manifest()
    except ValueError:
        raise VaultError(f"{MANIFEST_PATH} is damaged. Export the team again, or delete that file.") from None
