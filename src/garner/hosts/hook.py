"""Claude Code's hooks: `python -m garner.hosts.hook start|end HOME VAULT`.

A hook never fails its host or keeps it waiting. It reads or writes one small file, and leaves the work to a detached
`garner status`. It has its own entry point because even `json`, `re` and `subprocess` take as long to import as
Python does to start.
"""

import _thread
import os
import sys
import time
from _json import encode_basestring_ascii as quoted

from garner.home import is_url, local_path
from garner.hosts import mailbox

_DEADLINE_SECONDS = 1.2  # the host gives all its end hooks 1.5 between them
_MAX_EVENT_BYTES = 1 << 20
_BUSY_SECONDS = 120
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def main() -> None:
    """Work on a thread, so that a hung drive or an input that never ends can be walked away from."""
    done = _thread.allocate_lock()

    def work() -> None:
        try:
            _run(*sys.argv[1:4])
        except BaseException:
            pass
        finally:
            done.release()

    try:
        done.acquire()
        _thread.start_new_thread(work, ())
        done.acquire(timeout=_DEADLINE_SECONDS)
    finally:
        os._exit(0)


def _run(event: str, home: str, vault: str) -> None:
    if os.environ.get("GARNER_INTERNAL") == "1":  # this session is Garner's own call to a model
        return
    os.environ["GARNER_HOME"] = home
    local = local_path(vault)
    os.makedirs(local, mode=0o700, exist_ok=True)
    if event == "start":
        try:
            _greet(local, vault)
        finally:
            if not _is_busy(local):
                _detach(local, vault)
    elif event == "end" and (said := sys.stdin.buffer.read(_MAX_EVENT_BYTES)):
        mailbox.enqueue(local, said)
        _detach(local, vault)


def _greet(local: str, vault: str) -> None:
    if not (stored := mailbox.stored_status(local)):
        return
    is_known = stored.policy_stands or is_url(vault)  # a server is never waited for
    if stored.proactive if is_known else _is_proactive(vault, otherwise=stored.proactive):
        text = quoted(f"{stored.line} ({age(time.time() - stored.when)})")
        context = f'{{"hookEventName": "SessionStart", "additionalContext": {text}}}'
        os.write(1, f'{{"systemMessage": {text}, "hookSpecificOutput": {context}}}\n'.encode())


def _is_proactive(vault: str, otherwise: bool) -> bool:
    """The slow way, taken once after the policy is edited."""
    from garner.errors import GarnerError
    from garner.store.folder import FolderStore
    from garner.store.policy import read_policy

    try:
        return read_policy(FolderStore(vault)).proactive_delivery
    except GarnerError:
        return otherwise


def age(seconds: float) -> str:
    for unit, length in _UNITS:
        if (number := int(seconds // length)) > 0:
            return f"as of {number} {unit}{'s' * (number > 1)} ago"
    return "as of just now"


def _is_busy(local: str) -> bool:
    try:
        return 0 <= time.time() - os.stat(mailbox.busy_marker(local)).st_mtime < _BUSY_SECONDS
    except OSError:
        return False


def _detach(local: str, vault: str) -> None:
    """The host waits for whatever holds its pipes, and may kill the hook's whole process group."""
    open(mailbox.busy_marker(local), "wb").close()
    command = [sys.executable, "-P", "-m", "garner", "status", "--after-hook", "--vault", vault]
    try:
        silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
        try:
            os.posix_spawn(command[0], command, os.environ, file_actions=silenced, setsid=True)
        except NotImplementedError:  # as in a Python built against an old C library
            os.posix_spawn(command[0], command, os.environ, file_actions=silenced, setpgroup=0)
    except AttributeError:
        import subprocess

        flags = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        null = subprocess.DEVNULL
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True, creationflags=flags)


if __name__ == "__main__":
    main()
