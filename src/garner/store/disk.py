"""Writes that survive a kill or a power cut."""

import contextlib
import os
import stat
from collections.abc import Iterator, Sequence

# The plan of a commit that is under way, in this machine's folder: see `landing`.
DRAFTING, READY = "commit.drafting", "commit.ready"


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
            drafts[path] = draft_name(path)
            draft(drafts[path], path, data or b"")
        yield
        for path, data in sorted(writes, key=lambda write: write[1] is None):
            os.unlink(path) if data is None else os.replace(drafts[path], path)
    finally:
        for name in drafts.values():
            with contextlib.suppress(OSError):
                os.unlink(name)
    for folder in set(map(os.path.dirname, drafts)):
        sync_folder(folder)


def draft_name(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".garner-{os.urandom(6).hex()}.tmp")


def draft(name: str, path: str, data: bytes) -> None:
    """Write what is to replace `path`, with its permissions."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _write(name, "xb", data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error  # the draft's name means nothing to the reader
    with contextlib.suppress(FileNotFoundError):
        os.chmod(name, stat.S_IMODE(os.stat(path).st_mode))


def append(path: str, data: bytes) -> None:
    _write(path, "ab", data)


def _write(path: str, mode: str, data: bytes) -> None:
    with open(path, mode) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: str) -> None:
    # Windows and some network file systems can't do this, and don't need it.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
