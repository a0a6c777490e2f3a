"""Using the other cores for Python code, by forking.

Only a program that owns its process may fork, so nothing here does until `allow` is called. A child
only ever saves time: whatever it fails to deliver, its parent works out.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable
from io import BufferedReader

_SIGKILL = 9  # importing `signal` takes a millisecond
_PIPE_BYTES = 1 << 20

_allowed = False


def allow(allowed: bool = True) -> None:
    global _allowed
    _allowed = allowed


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available() -> bool:
    """Another thread may hold a lock that the child would wait on for ever."""
    threading = sys.modules.get("threading")
    return _allowed and hasattr(os, "fork") and cores() > 1 and (not threading or threading.active_count() == 1)


class Child:
    """A process that sends back what `produce` yields. It must leave the parent's databases alone."""

    def __init__(self, produce: Callable[[], Iterable[bytes]], *, far_ahead: bool = False) -> None:
        self._pid = 0
        self._pipe: BufferedReader | None = None
        with contextlib.suppress(OSError):
            ours, theirs = os.pipe()
            self._pipe = os.fdopen(ours, "rb")
            try:
                if far_ahead:
                    _widen(theirs)
                self._pid = os.fork()
                if not self._pid:
                    _serve(produce, theirs)
            finally:
                os.close(theirs)

    def receive(self) -> bytes | None:
        """The next message, or None if there will be no more."""
        size = int.from_bytes(header := self._pipe.read(8) if self._pipe else b"")
        message = self._pipe.read(size) if self._pipe and len(header) == 8 else None
        return message if message is not None and len(message) == size else None

    def close(self) -> None:
        if self._pipe:
            self._pipe.close()
        if self._pid:
            with contextlib.suppress(OSError):
                os.kill(self._pid, _SIGKILL)
                os.waitpid(self._pid, 0)
        self._pid, self._pipe = 0, None


def _serve(produce: Callable[[], Iterable[bytes]], pipe: int) -> None:
    try:
        # With the parent's locks and streams closed here, killing it frees them, and our next write ends us.
        os.closerange(0, pipe)
        os.closerange(pipe + 1, 1024)
        for message in produce():
            rest = memoryview(len(message).to_bytes(8) + message)
            while rest:
                rest = rest[os.write(pipe, rest) :]
    finally:
        os._exit(0)


def _widen(pipe: int) -> None:
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
