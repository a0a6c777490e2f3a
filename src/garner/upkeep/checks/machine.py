"""Looking at this machine on the word of a synced note: nothing is written, and every read and wait is bounded."""

import os
import re
import stat
from collections.abc import Mapping, Sequence

from msgspec import Struct

from garner.forks import kill_with_children
from garner.store.witness import Witness

MAX_MB = 4
MAX_BYTES = MAX_MB << 20
MAX_SECONDS = 10


class Content(Struct, frozen=True):
    name: str
    data: bytes


class MismatchError(Exception):
    """A check failed. The message may reach `status`, so what was read goes in `sides`: expected, then found."""

    def __init__(self, message: str, sides: tuple[Content, Content] | None = None) -> None:
        super().__init__(message)
        self.sides = sides


class Machine:
    def __init__(self, vault: str, witness: Witness) -> None:
        self._vault = vault
        self.witness = witness

    def locate(self, written: str) -> str:
        if re.match(r"[\\/]{2}", written):  # merely looking at one makes Windows log in to its host
            raise MismatchError(f"{written} is a network path, which checks don't follow")
        expanded = os.path.expanduser(re.sub(r"^\$(?:HOME|\{HOME\})(?=/|$)", "~", written))
        path = os.path.join(self._vault, expanded.rstrip("/") or "/")
        self.witness.watch(path)
        return path

    def existing(self, written: str) -> str:
        try:
            os.stat(path := self.locate(written))
        except FileNotFoundError, NotADirectoryError:
            problem = "is a symlink to nothing" if os.path.islink(path) else "doesn't exist"
            raise MismatchError(f"{written} {problem}") from None
        return path

    def read(self, written: str) -> Content:
        path = self.existing(written)
        _require_plain(written, os.stat(path))  # opening a device can set it off
        with open(path, "rb", buffering=0, opener=_without_waiting) as file:
            _require_plain(written, status := os.fstat(file.fileno()))
            data = b""
            while len(data) <= MAX_BYTES and (more := file.read(MAX_BYTES)):
                data += more
        if len(data) != status.st_size:  # as under /proc
            self.witness.distrust(path)
        return bounded(written, data)


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOCTTY", 0))


def _require_plain(written: str, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise MismatchError(f"{written} is not a regular file")


def bounded(name: str, data: bytes) -> Content:
    if len(data) > MAX_BYTES:
        raise MismatchError(f"{name} is over {MAX_MB} MB, which is more than a check reads")
    return Content(name, data)


def run(command: Sequence[str], environment: Mapping[str, str] | None = None) -> tuple[int, bytes]:
    """Its exit code and output. It starts in the home folder, so that no name is looked up in the vault."""
    import subprocess
    import threading

    def stop() -> None:
        kill_with_children(process)

    null, home = subprocess.DEVNULL, os.path.expanduser("~")
    with subprocess.Popen(
        command, stdin=null, stdout=subprocess.PIPE, stderr=null, cwd=home, env=environment, start_new_session=True
    ) as process:
        pipe, output = process.stdout, list[bytes]()
        assert pipe
        process.stdout = None  # closing it would wait for the reader, and so for any daemon that holds its other end

        def read() -> None:
            with pipe:
                output.append(pipe.read(MAX_BYTES + 1))
            process.wait()

        reader = threading.Thread(target=read, daemon=True)
        try:
            reader.start()
            reader.join(MAX_SECONDS)
        finally:
            if late := reader.is_alive():
                stop()
    if late:
        raise MismatchError(f"{os.path.basename(command[0])} didn't finish in {MAX_SECONDS} seconds")
    return process.returncode, bounded("the output", output[0]).data
