"""A space kept in a person's folder, which any sync service may carry to other machines."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from garner.errors import GarnerError, NotFoundError, StaleError, VaultError
from garner.home import home, local_folder, local_path
from garner.rules.constitution import (
    FORMAT_VERSION,
    GARNER_FOLDER,
    MAX_NOTE_BYTES,
    MAX_NOTE_MB,
    MICTLAN_POLICY_PATH,
    POLICY_PATH,
)
from garner.store import disk, git, listing, log_files, tree
from garner.store.change import content_hash
from garner.store.folder.news import News, is_hidden
from garner.store.lock import Lock
from garner.store.protocol import Authorship, Changes, Cursor, Event, FileWrite, Moved, Record

if TYPE_CHECKING:
    from garner.store.folder.attachments import Attachments
    from garner.store.folder.landing import Landing

_RULES = (f"{GARNER_FOLDER}/", MICTLAN_POLICY_PATH.removesuffix(".md"))

_FORMAT_FILE = "format.json"


class _Format(Struct):
    format: int


class FolderStore:
    common = None

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(tree.root_of(root))
        self._garner = self.root / GARNER_FOLDER
        self._news = News(self.root)
        if not self.root.is_dir():
            raise VaultError(f"{self.root} is not a folder. Check the path, and that its drive is mounted.")
        if (local := home().resolve()).is_relative_to(self.root) and not is_hidden(local.relative_to(self.root)):
            raise VaultError(
                f"GARNER_HOME ({home()}) is inside the vault, where syncing would corrupt it. Move it out."
            )

    @property
    def identity(self) -> str:
        return str(self.root)

    def create(self) -> None:
        """Mark the folder as a vault, if it isn't one."""
        with self._writing():
            if not (self._garner / _FORMAT_FILE).exists():
                if not (self._garner / log_files.JOURNAL).exists():
                    self._news.spares.discard()  # those of a vault that was here before
                marker, _ = tree.locate(self.identity, f"{GARNER_FOLDER}/{_FORMAT_FILE}")
                disk.write_atomically(marker, msgspec.json.encode(_Format(FORMAT_VERSION)) + b"\n")

    def check(self) -> None:
        try:
            stated = msgspec.json.decode(self.read(f"{GARNER_FOLDER}/{_FORMAT_FILE}"), type=_Format).format
        except NotFoundError:
            raise VaultError(self._why_not_a_vault()) from None
        except ValueError:
            raise VaultError(f"{self._garner / _FORMAT_FILE} is damaged. Restore it from a backup.") from None
        if stated > FORMAT_VERSION:
            raise VaultError(f"{self.root} is in format {stated}, from a newer Garner. Upgrade Garner to open it.")

    def _why_not_a_vault(self) -> str:
        if (self.root / POLICY_PATH).exists():
            return (
                f"{self._garner} has a policy but not the rest of its files. Let syncing finish; "
                'in Obsidian Sync, turn on "Sync all other types".'
            )
        return (
            f"{self.root} has no {GARNER_FOLDER}/ folder. If it is new to Garner, run `garner init` there. "
            "If it was set up before, check that it is mounted and synced."
        )

    def changes(self, cursor: Cursor | None) -> Changes:
        self._news.just_scanned = {}
        self.check()
        if self._was_interrupted():
            with suppress(VaultError):  # reading goes on, and the next write or `doctor` gives the reason
                self.finish_interrupted()
        changes = self._news.changes(cursor)
        if changes.cursor is not cursor:
            self.check()  # it may have been unmounted during the scan
        return changes

    def log_changes(self, cursor: Cursor) -> Changes:
        if self._was_interrupted():
            return self.changes(cursor)
        self.check()
        changes = self._news.log_changes(cursor)
        self.check()  # it may have been unmounted meanwhile
        return changes

    def files_state(self, cursor: Cursor) -> bytes:
        return self._news.files_state(cursor)

    def is_current(self, cursor: Cursor, paths: Iterable[str]) -> bool:
        return self._news.is_current(cursor, paths)

    def _was_interrupted(self) -> bool:
        local = local_path(self.identity)
        return os.path.exists(f"{local}/{disk.DRAFTING}") or os.path.exists(f"{local}/{disk.READY}")

    def finish_interrupted(self) -> None:
        """Finish or take back a commit that a kill or a full disk cut short. One that is under way is waited for."""
        if self._was_interrupted():
            listing.drop_scan_made_ahead(self.identity)
            with self._writing():
                pass

    def mend_journal(self) -> list[str]:
        """Put right the shards that this machine wrote, and name those that needed it."""
        if not any(self._news.spares.mended()):
            return []
        with self._writing():
            mended = dict(self._news.spares.mended())
            for shard, data in mended.items():
                disk.write_atomically(str(self._garner / shard), data)
        return list(mended)

    def read(self, path: str) -> bytes:
        scanned = self._news.just_scanned.pop(path, tree.UNSETTLED)
        is_rules = path.startswith(_RULES) and path.endswith(".md")  # a note's size is checked by the scan
        if scanned and not is_rules and (data := tree.read_as_scanned(self.identity, path, scanned)) is not None:
            return data
        try:
            with open(tree.locate(self.identity, path)[0], "rb", buffering=0) as file:
                if is_rules and os.fstat(file.fileno()).st_size > MAX_NOTE_BYTES:
                    raise VaultError(f"{path} is over the limit of {MAX_NOTE_MB} MB. Shorten it.")
                return file.readall()
        except FileNotFoundError, NotADirectoryError:
            raise NotFoundError(f"{path} doesn't exist.") from None
        except OSError as error:
            raise VaultError(f"{path} can't be read: {error.strerror}.") from error

    def conflict_copies(self, path: str) -> list[str]:
        folder, _, name = path.rpartition("/")
        stem = name.rpartition(".")[0]
        try:
            names = tree.names_in(str(self.root / folder))
        except OSError as error:
            raise VaultError(f"{folder} can't be listed: {error.strerror}.") from error
        alike = [other for other in names if other != name and other.startswith(stem)]
        if not alike:
            return []
        from garner.rules.copies import original_of

        return sorted(f"{folder}/{other}" for other in alike if original_of(other) == name)

    def names_in(self, folder: str) -> list[str]:
        try:
            names = tree.names_in(tree.locate(self.identity, folder)[0])
        except OSError as error:
            raise VaultError(f"{folder} can't be listed: {error.strerror}.") from error
        return sorted(name.encode(errors="replace").decode() for name in names)

    def has_folder(self, path: str) -> bool:
        return os.path.isdir(tree.locate(self.identity, path)[0])

    def is_taken(self, path: str) -> bool:
        return tree.name_taken(tree.locate(self.identity, path)[0])

    def versions(self, path: str) -> Iterator[bytes]:
        return git.versions(self.root, path) if git.find_repository(self.root) else iter(())

    def authorship(self, paths: Sequence[str]) -> Mapping[str, Authorship]:
        return git.authorship(self.root, paths, self._read_if_there) if paths and git.find_repository(self.root) else {}

    def line_dates(self, path: str) -> Sequence[str]:
        return git.line_dates(self.root, path) if git.find_repository(self.root) else []

    def attachments(self) -> list[str]:
        return self._attachments.paths()

    @cached_property
    def _attachments(self) -> Attachments:
        from garner.store.folder.attachments import Attachments

        return Attachments(self.identity)

    def _read_if_there(self, path: str) -> bytes:
        try:
            return self.read(path)
        except GarnerError:
            return b""

    def commit(
        self,
        expected: Cursor | None,
        files: Sequence[FileWrite],
        records: Sequence[Record],
        events: Sequence[Event],
    ) -> None:
        self.check()
        with self._writing():
            if expected is not None and not self._news.log_is_current(expected):
                raise StaleError("The vault's history moved on while this was being prepared. Try again.")
            self._landing().commit([(self._verified_target(write), write) for write in files], records, events)

    def _landing(self) -> Landing:
        from garner.store.folder.landing import Landing

        return Landing(self._garner, local_folder(self.identity))

    def purge(self, records: Collection[str]) -> None:
        from garner.store.repack import repack_without

        with self._writing():
            repack_without(self._garner, records)

    def _verified_target(self, write: FileWrite) -> str:
        target, status = tree.locate(self.identity, write.path)
        if write.expected_hash is None:
            if tree.name_taken(target):
                raise StaleError(f"{write.path} already exists. Choose another name.")
        elif not status or content_hash(self.read(write.path)) != write.expected_hash:
            raise StaleError(f"{write.path} changed since it was read. Look at it and try again.")
        return target

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with Lock(local_folder(self.identity) / "commit.lock"):
                if self._was_interrupted():
                    self._landing().recover()
                yield
        except OSError as error:
            where = os.fsdecode(error.filename2 or error.filename or self.root)
            raise VaultError(f"Can't write to {where}: {error.strerror}. Fix that and try again.") from error

    def watch(self, stopped: Callable[[], bool]) -> Iterator[Moved]:
        from garner.store.folder.watching import watch

        yield from watch(self.root, stopped)
