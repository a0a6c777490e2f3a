"""The files that pass between a hook and the rest of Garner. A hook imports this, so this imports only `os`."""

import os

_STATUS = "status"
_QUEUE = "hook-queue"
_BUSY = "hook-busy"


class Stored:
    def __init__(self, data: bytes, when: float) -> None:
        self.when = when
        self.line, proactive, *self._stamps = data.decode(errors="surrogateescape").split("\0")
        self.proactive = proactive == "on"

    @property
    def policy_stands(self) -> bool:
        """Whether the policy that said `proactive` is known to be unchanged."""
        return bool(self._stamps) and list(map(stamp, self._stamps[::2])) == self._stamps[1::2]


def stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


def store_status(local: str, line: str, proactive: bool, stamps: dict[str, str]) -> None:
    """`stamps` are those of the policy's files when it said `proactive`."""
    fields = [line, "on" if proactive else "off", *(field for pair in stamps.items() for field in pair)]
    write(os.path.join(local, _STATUS), "\0".join(fields).encode(errors="surrogateescape"))


def stored_status(local: str) -> Stored | None:
    try:
        with open(os.path.join(local, _STATUS), "rb") as file:
            return Stored(file.read(), os.fstat(file.fileno()).st_mtime)
    except OSError, ValueError:
        return None


def renew(local: str, line: str) -> bool:
    """Date the stored status now, if it is this line."""
    if (stored := stored_status(local)) and stored.line == line:
        os.utime(os.path.join(local, _STATUS))
        return True
    return False


def enqueue(local: str, event: bytes) -> None:
    write(os.path.join(local, _QUEUE, f"{os.urandom(8).hex()}.json"), event)


def queued(local: str) -> list[str]:
    folder = os.path.join(local, _QUEUE)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.endswith(".json")]


def busy_marker(local: str) -> str:
    """A file that exists while a process that a hook started is at work."""
    return os.path.join(local, _BUSY)


def write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(draft := f"{path}.{os.urandom(4).hex()}.tmp", "wb") as file:
        file.write(data)
    os.replace(draft, path)
