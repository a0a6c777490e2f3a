"""Using the other cores for Python code, by forking.

Only a program that owns its process may fork, so nothing here does until `allow` is called. A child
only ever saves time: whatever it fails to deliver, its parent works out.
"""

import contextlib
import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, BufferedWriter

TYPE_CHECKING = False  # a scan starts from here, before `typing` loads
if TYPE_CHECKING:
    from subprocess import Popen

_SIGKILL = 9  # importing `signal` takes a millisecond
_SIZE_BYTES = 8
_MOST_OPEN_FILES = 1024
_PIPE_BYTES = 1 << 20  # the most that Linux grants by default

Work = Callable[[Iterator[bytes]], Iterable[bytes]]  # from requests to replies

_allowed = False


def allow() -> None:
    global _allowed
    _allowed = True


def allowed() -> bool:
    return _allowed


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available() -> bool:
    """Another thread may hold a lock that the child would wait on for ever."""
    threading = sys.modules.get("threading")
    return _allowed and hasattr(os, "fork") and cores() > 1 and (not threading or threading.active_count() == 1)


class Child:
    """A process that sends back what `work` yields. It can't use any file or database that the parent has open."""

    def __init__(self, work: Work) -> None:
        self._pid = 0
        self._replies: BufferedReader | None = None
        self._requests: BufferedWriter | None = None
        with contextlib.suppress(OSError), contextlib.ExitStack() as theirs:
            self._replies, replies = _pipe()
            theirs.enter_context(replies)
            requests, self._requests = _pipe()
            theirs.enter_context(requests)
            self._pid = os.fork()
            if not self._pid:
                _serve(work, requests, replies)

    def ask(self, request: bytes) -> None:
        """Take its reply before asking again, or each process may wait for the other to read."""
        if self._requests:
            with contextlib.suppress(OSError):
                _send(self._requests, request)

    def wait(self) -> bytes | None:
        """The next reply, or None if the child failed."""
        return _receive(self._replies) if self._replies else None

    def close(self) -> None:
        if self._pid:
            with contextlib.suppress(OSError):
                os.kill(self._pid, _SIGKILL)
                os.waitpid(self._pid, 0)
        for pipe in filter(None, (self._replies, self._requests)):
            with contextlib.suppress(OSError):
                pipe.close()
        self._pid, self._replies, self._requests = 0, None, None


def _pipe() -> tuple[BufferedReader, BufferedWriter]:
    reading, writing = os.pipe()
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):  # with room for a whole message, its sender needn't wait
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return open(reading, "rb"), open(writing, "wb")


def _send(pipe: BufferedWriter, message: bytes) -> None:
    pipe.writelines((len(message).to_bytes(_SIZE_BYTES), message))
    pipe.flush()


def _receive(pipe: BufferedReader) -> bytes | None:
    size = pipe.read(_SIZE_BYTES)
    if len(size) < _SIZE_BYTES:
        return None
    message = pipe.read(int.from_bytes(size))
    return message if len(message) == int.from_bytes(size) else None


def _serve(work: Work, requests: BufferedReader, replies: BufferedWriter) -> None:
    try:
        gc.freeze()  # the parent's garbage isn't ours to finalise
        # With the parent's locks and streams closed here, killing it frees them, and our pipes end us.
        low, high = sorted((requests.fileno(), replies.fileno()))
        for first, after in (0, low), (low + 1, high), (high + 1, max(high + 1, _MOST_OPEN_FILES)):
            if first < after:
                os.closerange(first, after)
        for reply in work(iter(lambda: _receive(requests), None)):
            _send(replies, reply)
    finally:
        os._exit(0)


def kill_with_children(process: Popen[bytes]) -> None:
    """For a program that was started in a session of its own."""
    with contextlib.suppress(OSError):
        process.kill() if sys.platform == "win32" else os.killpg(process.pid, _SIGKILL)
