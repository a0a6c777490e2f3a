"""Writes that survive a kill or a power cut."""

import contextlib
import os
import stat


def write_atomically(path: str, data: bytes) -> None:
    """Readers see the old bytes or the new ones. An existing file keeps its permissions."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    temporary = os.path.join(folder, f".garner-{os.urandom(6).hex()}.tmp")
    try:
        _write(temporary, "xb", data)
        with contextlib.suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise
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
