"""What has changed in a vault's folder since a cursor, which holds the stamps of its notes and its log."""

import time
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from garner.errors import IndexDamagedError, InputError, VaultError
from garner.home import local_path
from garner.rules.constitution import GARNER_FOLDER
from garner.store import git, listing, log_files, tree
from garner.store.log_files import Position
from garner.store.protocol import Changes, Cursor, FileInfo, Segment
from garner.store.spares import Spares

_READ_ATTEMPTS = 5
_ZONE_STEP_SECONDS = 900  # every time zone begins its days on a quarter of an hour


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
    return _decoded(bytes(_seen(cursor).files))


@lru_cache(maxsize=2)
def _decoded(files: bytes) -> dict[str, tree.Stamp]:
    """A write to the log makes a new cursor, with the same files."""
    return msgspec.msgpack.decode(files, type=dict[str, tree.Stamp])


@lru_cache(maxsize=1024)
def _day(step: int, _zone: object) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(step * _ZONE_STEP_SECONDS))


class News:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._garner = root / GARNER_FOLDER
        self.just_scanned: dict[str, tree.Stamp] = {}  # of the files that the last scan reported

    @property
    def spares(self) -> Spares:
        return Spares(self._garner, Path(local_path(str(self._root))))

    def changes(self, cursor: Cursor | None) -> Changes:
        before = _seen(cursor)
        log, lost, segments = self._log_news(before)
        repository = git.find_repository(self._root)
        git_stamp = git.head_stamp(repository)
        git_head, recommitted = before.git_head, set[str]()
        listed = listing.Scan(str(self._root))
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
            self.just_scanned = {info.path: stamps[info.path] for info in changed if not info.skipped}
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
        return Changes(msgspec.msgpack.encode(after), changed, removed, segments)

    def log_changes(self, cursor: Cursor) -> Changes:
        before = _seen(cursor)
        log, lost, segments = self._log_news(before)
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

    def _lost_lines(self, before: Collection[str], log: Collection[str], news: list[Segment]) -> dict[str, int]:
        spares, unsure = self.spares, {*before, *(segment.name for segment in news)}
        shards = (shard for shard in spares.shards() if shard in unsure or shard not in log)
        return {shard: line for shard in shards if (line := spares.lost_undoing(shard))}

    def _describe(self, path: str, stamps: dict[str, tree.Stamp]) -> FileInfo:
        """A note that has gone since the scan is left unsettled, so that it is looked at again."""
        if isinstance(reason := stamps[path], str):
            return FileInfo(path, skipped=reason, deliberate=reason in tree.SKIPPED_BY_RULE)
        if not (status := tree.status_of(str(self._root), path)):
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
        head = git.head(self._root) if repository else ""
        touched = set() if head == old_head else git.touched_between(self._root, old_head, head)
        return head, set(paths) if touched is None else touched

    def files_state(self, cursor: Cursor) -> bytes:
        return _seen(cursor).listing or cursor

    def is_current(self, cursor: Cursor, paths: Iterable[str]) -> bool:
        seen, now, root = _seen(cursor), time.time_ns(), str(self._root)
        try:
            for path in paths:
                _, status = tree.locate(root, path)
                if not status and path not in _stamps(cursor):
                    continue
                if not status or not (stamp := tree.stamp(status, now)) or stamp != _stamps(cursor).get(path):
                    return False
            return self._has_log_of(seen, self._trusted_device)
        except OSError, InputError:
            return False

    @cached_property
    def _trusted_device(self) -> int | None:
        return listing.trusted_device(str(self._root))

    def log_is_current(self, cursor: Cursor) -> bool:
        return self._has_log_of(_seen(cursor))

    def _has_log_of(self, seen: _Seen, device: int | None = None) -> bool:
        stamps = log_files.stamps(str(self._garner), device)
        return stamps == {name: position.stamp for name, position in seen.log.items()}


def is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)
