"""The last status, with the proof that it still holds. Showing it loads neither click nor the index."""

import contextlib
import marshal
import os
import sys
import time
import zlib

from garner.home import local_path
from garner.hosts import mailbox
from garner.store import tree
from garner.store.witness import Witness, vault_state

_State = tuple[tuple[bytes, dict[str, int]], str, list[str | None]] | None
_ENVIRONMENT = ("GARNER_MACHINE", "HOME", "USERPROFILE", "COMPUTERNAME", "PATH")


def circumstances(root: str, *, settled: bool = False) -> _State:
    """All that a status depends on, besides the files that its witness watched. None if that can't be told."""
    host = os.uname().nodename if hasattr(os, "uname") else ""
    settings = [*map(os.environ.get, _ENVIRONMENT), host, sys.version, mailbox.stamp(__file__)]
    return (vault := vault_state(root, settled=settled)) and (vault, time.strftime("%Y-%m-%d %z"), settings)


def keep(root: str, before: _State, witness: Witness, for_agents: str, text: str, json: str) -> bool:
    """`before` are the circumstances from before the status was worked out. Returns whether they have lasted."""
    if not (before and witness.stands() and before == circumstances(root)):
        return False
    data = marshal.dumps((before, witness.stamps, for_agents, text, json))
    with contextlib.suppress(OSError):  # it only saves time
        mailbox.write(_file(root), zlib.crc32(data).to_bytes(4) + data)
    return True


def recalled(arguments: list[str]) -> str | None:
    """What `garner status` would print with these arguments, if nothing has changed since it last did."""
    as_json = "--json" in (*arguments[:1], *arguments[-1:])
    rest = arguments[1:] if arguments[:1] == ["--json"] else arguments[:-1] if as_json else arguments
    if rest and (len(rest) != 2 or rest[0] != "--vault"):
        return None
    try:
        root = tree.root_of(tree.chosen_vault(rest[1] if rest else None))
        with open(_file(root), "rb") as file:
            checksum, data = file.read(4), file.read()
        if zlib.crc32(data).to_bytes(4) != checksum:
            return None
        before, stamps, for_agents, text, json = marshal.loads(data)
        if Witness(stamps).stands() and before == circumstances(root) and mailbox.renew(local_path(root), for_agents):
            return str(json if as_json else text)
    except OSError, ValueError, EOFError:
        pass
    return None


def _file(root: str) -> str:
    """It names notes, so it is kept with the index, which `forget` destroys."""
    return os.path.join(local_path(root), "index", "status")
