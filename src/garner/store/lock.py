"""One writer at a time, across processes. The system frees the lock of a process that is killed."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path


class Lock:
    """Waits for its turn, and may be entered again while held. Each thread needs its own."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._depth = 0
        self._held = ExitStack()

    def __enter__(self) -> None:
        if not self._depth:
            with ExitStack() as held:
                self._acquire(held)
                self._held = held.pop_all()
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._held.close()

    def _acquire(self, held: ExitStack) -> None:
        # filelock makes this same call where it can, but takes as long to import as Python does to start.
        if sys.platform != "win32":
            import fcntl

            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor = os.open(self._file, os.O_RDWR | os.O_CREAT, 0o600)
            held.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            except OSError:
                pass  # this file system has no such locks
            else:
                held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # a forked child may share the descriptor
                return
        from filelock import FileLock

        held.enter_context(FileLock(self._file))
