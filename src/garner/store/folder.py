"""A space kept in a person's folder, which any sync service may carry to other machines."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from garner.errors import GarnerError, IndexDamagedError, InputError, NotFoundError, StaleError, VaultError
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
from garner.store.lock import Lock
from garner.store.log_files import Position
from garner.store.protocol import Authorship, Changes, Cursor, Event, FileInfo, FileWrite, Moved, Record, Segment
from garner.store.spares import Spares

if TYPE_CHECKING:
    from garner.store.landing import Landing

_RULES = (f"{GARNER_FOLDER}/", MICTLAN_POLICY_PATH.removesuffix(".md"))

_FORMAT_FILE = "format.json"
_READ_ATTEMPTS = 5
_ZONE_STEP_SECONDS = 900  # every time zone begins its days on a quarter of an hour


class _Format(Struct):
    format: int


class _Seen(Struct, frozen=True, array_like=True):
    """What a cursor holds."""

    files: Raw = Raw(msgspec.msgpack.encode({}))  # stamps by path, decoded only if they are needed
    log: dict[str, Position] = {}
    git_stamp: int = 0
    git_head: str = ""
    listing: bytes = b""  # the id of the listing that has exactly these files, if all had settled
    lost: dict[str, int] = {}  # by shard, the line of an undoing that this machine wrote there and that has gone


@lru_cache(maxsize=4)
def _seen(cursor: Cursor | None) -> _Seen:
    try:
        return msgspec.msgpack.decode(cursor, type=_Seen) if cursor else _Seen()
    except ValueError as error:
        raise IndexDamagedError("The index's place in the vault is unreadable.") from error


@lru_cache(maxsize=2)
def _stamps(cursor: Cursor | None) -> dict[str, tree.Stamp]:
    return msgspec.msgpack.decode(_seen(cursor).files, type=dict[str, tree.Stamp])


@lru_cache(maxsize=1024)
def _day(step: int, _zone: object) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(step * _ZONE_STEP_SECONDS))


class FolderStore:
    common = None

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(tree.root_of(root))
        self._garner = self.root / GARNER_FOLDER
        self._just_scanned: dict[str, tree.Stamp] = {}  # of the files that the last scan reported
        if not self.root.is_dir():
            raise VaultError(f"{self.root} is not a folder. Check the path, and that its drive is mounted.")
        if (local := home().resolve()).is_relative_to(self.root) and not _is_hidden(local.relative_to(self.root)):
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
                    self._spares.discard()  # those of a vault that was here before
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
        self._just_scanned = {}
        self.check()
        if self._was_interrupted():
            with suppress(VaultError):  # reading goes on, and the next write or `doctor` gives the reason
                self.finish_interrupted()
        before = _seen(cursor)
        log, lost, segments = self._log_news(before)
        repository = git.find_repository(self.root)
        git_stamp = git.head_stamp(repository)
        git_head, recommitted = before.git_head, set[str]()
        listed = listing.Scan(self.identity)
        if git_stamp == before.git_stamp and listed.id == before.listing:
            after, changed, removed = replace(before, log=log, lost=lost), [], []
        else:
            stamps, known = listed.files(), _stamps(cursor)
            if git_stamp != before.git_stamp:
                git_head, recommitted = self._git_news(repository, before.git_head, stamps)
            changed = [
                self._describe(path, stamps)
                for path, stamp in stamps.items()
                if stamp != known.get(path) or stamp == tree.UNSETTLED or path in recommitted
            ]
            self._just_scanned = {info.path: stamps[info.path] for info in changed if not info.skipped}
            removed = [path for path in known if path not in stamps]
            settled = b"" if tree.UNSETTLED in stamps.values() else listed.id
            after = _Seen(Raw(msgspec.msgpack.encode(stamps)), log, git_stamp, git_head, settled, lost)
        if (
            cursor
            and not (changed or removed or segments)
            and after.listing == before.listing
            and git_stamp == before.git_stamp
        ):
            return Changes(cursor)
        self.check()  # it may have been unmounted during the scan
        return Changes(msgspec.msgpack.encode(after), changed, removed, segments)

    def log_changes(self, cursor: Cursor) -> Changes:
        if self._was_interrupted():
            return self.changes(cursor)
        self.check()
        before = _seen(cursor)
        log, lost, segments = self._log_news(before)
        self.check()  # it may have been unmounted meanwhile
        after = msgspec.msgpack.encode(replace(before, log=log, lost=lost)) if segments else cursor
        return Changes(after, segments=segments)

    def _log_news(self, before: _Seen) -> tuple[dict[str, Position], dict[str, int], list[Segment]]:
        log, segments = self._read_log(before.log)
        lost = self._lost_lines(before.lost, log, segments)
        segments += [Segment(name + log_files.LOST, replaces=True) for name in before.lost.keys() - lost.keys()]
        segments += [
            Segment(name + log_files.LOST, True, damaged_lines=[n]) for name, n in lost.items() - before.lost.items()
        ]
        return log, lost, segments

    @property
    def _spares(self) -> Spares:
        return Spares(self._garner, Path(local_path(self.identity)))

    def _lost_lines(self, before: Collection[str], log: Collection[str], news: list[Segment]) -> dict[str, int]:
        spares, unsure = self._spares, {*before, *(segment.name for segment in news)}
        shards = (shard for shard in spares.shards() if shard in unsure or shard not in log)
        return {shard: line for shard in shards if (line := spares.lost_undoing(shard))}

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
        if not any(self._spares.mended()):
            return []
        with self._writing():
            mended = dict(self._spares.mended())
            for shard, data in mended.items():
                disk.write_atomically(str(self._garner / shard), data)
        return list(mended)

    def _describe(self, path: str, stamps: dict[str, tree.Stamp]) -> FileInfo:
        """A note that has gone since the scan is left unsettled, so that it is looked at again."""
        if isinstance(reason := stamps[path], str):
            return FileInfo(path, skipped=reason, deliberate=reason in tree.SKIPPED_BY_RULE)
        if not (status := tree.status_of(self.identity, path)):
            stamps[path] = tree.UNSETTLED
            return FileInfo(path, skipped="it vanished while being read")
        return FileInfo(path, status.st_size, _day(max(int(status.st_mtime), 0) // _ZONE_STEP_SECONDS, time.tzname))

    def _read_log(self, known: Mapping[str, Position]) -> tuple[dict[str, Position], list[Segment]]:
        attempts = _READ_ATTEMPTS
        while True:
            try:
                return log_files.read_news(str(self._garner), known)
            except OSError as error:
                attempts -= 1
                if not attempts:
                    raise VaultError(f"{error.filename} can't be read: {error.strerror}.") from error

    def _git_news(self, repository: Path | None, old_head: str, paths: Iterable[str]) -> tuple[str, set[str]]:
        head = git.head(self.root) if repository else ""
        touched = set() if head == old_head else git.touched_between(self.root, old_head, head)
        return head, set(paths) if touched is None else touched

    def files_state(self, cursor: Cursor) -> bytes:
        return _seen(cursor).listing or cursor

    def is_current(self, cursor: Cursor, paths: Iterable[str]) -> bool:
        seen, now, root = _seen(cursor), time.time_ns(), self.identity
        try:
            for path in paths:
                _, status = tree.locate(root, path)
                if not status and path not in _stamps(cursor):
                    continue
                if not status or not (stamp := tree.stamp(status, now)) or stamp != _stamps(cursor).get(path):
                    return False
            return self._log_is_current(seen, self._trusted_device)
        except OSError, InputError:
            return False

    @cached_property
    def _trusted_device(self) -> int | None:
        return listing.trusted_device(self.identity)

    def _log_is_current(self, seen: _Seen, device: int | None = None) -> bool:
        stamps = log_files.stamps(str(self._garner), device)
        return stamps == {name: position.stamp for name, position in seen.log.items()}

    def read(self, path: str) -> bytes:
        scanned = self._just_scanned.pop(path, tree.UNSETTLED)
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
        return tree.attachments(self.identity)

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
            if expected is not None and not self._log_is_current(_seen(expected)):
                raise StaleError("The vault's history moved on while this was being prepared. Try again.")
            self._landing().commit([(self._verified_target(write), write) for write in files], records, events)

    def _landing(self) -> Landing:
        from garner.store.landing import Landing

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
        import watchfiles

        for batch in watchfiles.watch(
            self.root,
            watch_filter=None,
            debounce=300,
            rust_timeout=200,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if stopped():
                return
            yield max((_moved(Path(os.path.relpath(path, self.root))) for _, path in batch), default=Moved.NOTHING)


def _moved(relative: Path) -> Moved:
    if _is_hidden(relative.parent):
        return Moved.NOTHING
    is_log = relative.parts[:2] in ((GARNER_FOLDER, log_files.JOURNAL), (GARNER_FOLDER, log_files.RECORDS))
    return Moved.LOG if is_log else Moved.ANYTHING


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)
