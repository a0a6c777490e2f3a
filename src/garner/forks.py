"""Using the other cores for Python code, by forking.

Only a program that owns its process may fork, so nothing here does until `allow` is called. A child
only ever saves time: whatever it fails to deliver, its parent works out.
"""

import contextlib
import gc
import os
import sys
from collections.abc import Callable
from io import BufferedReader

_SIGKILL = 9  # importing `signal` takes a millisecond
_SIZE_BYTES = 8
_MOST_OPEN_FILES = 1024

_allowed = False


def allow() -> None:
    global _allowed
    _allowed = True


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available() -> bool:
    """Another thread may hold a lock that the child would wait on for ever."""
    threading = sys.modules.get("threading")
    return _allowed and hasattr(os, "fork") and cores() > 1 and (not threading or threading.active_count() == 1)


class Child:
    """A process that sends back what `work` returns. It can't use any file or database that the parent has open."""

    def __init__(self, work: Callable[[], bytes]) -> None:
        self._pid = 0
        self._pipe: BufferedReader | None = None
        with contextlib.suppress(OSError):
            ours, theirs = os.pipe()
            self._pipe = os.fdopen(ours, "rb")
            try:
                self._pid = os.fork()
                if not self._pid:
                    _serve(work, theirs)
            finally:
                os.close(theirs)

    def wait(self) -> bytes | None:
        """None if the child failed."""
        size = self._pipe.read(_SIZE_BYTES) if self._pipe else b""
        if not self._pipe or len(size) < _SIZE_BYTES:
            return None
        message = self._pipe.read(int.from_bytes(size))
        return message if len(message) == int.from_bytes(size) else None

    def close(self) -> None:
        if self._pipe:
            self._pipe.close()
        if self._pid:
            with contextlib.suppress(OSError):
                os.kill(self._pid, _SIGKILL)
                os.waitpid(self._pid, 0)
        self._pid, self._pipe = 0, None


def _serve(work: Callable[[], bytes], pipe: int) -> None:
    try:
        gc.freeze()  # the parent's garbage isn't ours to finalise
        # With the parent's locks and streams closed here, killing it frees them, and our write ends us.
        os.closerange(0, pipe)
        os.closerange(pipe + 1, _MOST_OPEN_FILES)
        message = work()
        with open(pipe, "wb") as parent:
            parent.writelines((len(message).to_bytes(_SIZE_BYTES), message))
    finally:
        os._exit(0)
