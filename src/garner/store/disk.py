"""Writes that survive a kill or a power cut."""

import contextlib
import os
import stat
from collections.abc import Iterator, Sequence


def write_atomically(path: str, data: bytes) -> None:
    with staged([(path, data)]):
        pass


@contextlib.contextmanager
def staged(writes: Sequence[tuple[str, bytes | None]]) -> Iterator[None]:
    """Prepare every write on entry, so that a full disk or a locked folder stops them all, and apply them on exit.

    Readers see a file's old bytes or its new ones, and it keeps its permissions. None deletes, and
    does so last: a kill in the middle of a move leaves two copies and never none.
    """
    drafts: dict[str, str] = {}
    try:
        for path, data in writes:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            drafts[path] = os.path.join(os.path.dirname(path), f".garner-{os.urandom(6).hex()}.tmp")
            _write(drafts[path], "xb", data or b"")
            with contextlib.suppress(FileNotFoundError):
                os.chmod(drafts[path], stat.S_IMODE(os.stat(path).st_mode))
        yield
        for path, data in sorted(writes, key=lambda write: write[1] is None):
            os.unlink(path) if data is None else os.replace(drafts[path], path)
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                os.unlink(draft)
    for folder in set(map(os.path.dirname, drafts)):
        _sync_folder(folder)


def append(path: str, data: bytes) -> None:
    _write(path, "ab", data)


def _write(path: str, mode: str, data: bytes) -> None:
    with open(path, mode) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: str) -> None:
    # Windows and some network file systems can't do this, and don't need it.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
