"""The `garner` program. Start-up is most of a command's time, so it takes liberties that a library may not."""

import contextlib
import gc
import os
import sys

from garner import forks

# These run briefly and leave nothing for the interpreter to tidy.
_BRIEF = ("search", "ask", "read", "sync", "init", "adopt", "capture", "export", "doctor", "forget", "status", "lint")
# These begin by scanning the vault.
_SCANNING = ("search", "ask", "read", "sync", "adopt")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_MONITORING_TOOLS = 6


def main() -> None:
    command = "".join(sys.argv[1:2])
    if command == "status" and _shown_from_memory():
        return
    if command not in _BRIEF:
        try:
            _run()
        finally:
            gc.freeze()  # collecting the modules at exit takes a third as long as loading them did
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    forks.allow()
    try:
        with _scanning_ahead() if command in _SCANNING else contextlib.nullcontext():
            from garner import deferred

            deferred.load_libraries()
            _run()
    except SystemExit as leaving:
        _leave_at_once(leaving.code)
        raise


def _shown_from_memory() -> bool:
    from garner.hosts.snapshot import recalled

    if not sys.stdout or (printed := recalled(sys.argv[2:])) is None:
        return False
    sys.stdout.buffer.write(f"{printed}\n".encode(errors="replace"))
    _leave_at_once(0)
    return True


def _run() -> None:
    from garner import cli

    cli.main()


def _scanning_ahead() -> contextlib.AbstractContextManager[None]:
    """The vault is a guess, as the arguments are yet to be parsed. The scan of a wrong one goes unused."""
    from garner.store import listing, tree

    named = sys.argv[sys.argv.index("--vault") + 1] if "--vault" in sys.argv[:-1] else None
    try:
        return listing.scanning_ahead(tree.root_of(tree.chosen_vault(named)))
    except OSError:
        return contextlib.nullcontext()


def _leave_at_once(code: object) -> None:
    """Everything is closed by now, and unloading the modules would add a tenth to a search."""
    is_watched = sys.gettrace() or sys.getprofile() or any(map(sys.monitoring.get_tool, range(_MONITORING_TOOLS)))
    if isinstance(code, int) and not is_watched:  # a profiler has yet to write its results
        with contextlib.suppress(OSError, ValueError, AttributeError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)


if __name__ == "__main__":
    main()
