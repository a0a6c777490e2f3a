"""What this machine keeps of its checks. It is digests only, and never comes from the vault."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from garner.index.space import Space
from garner.rules.layout import FAILING_CHECKS
from garner.store import disk


def files(space: Space) -> tuple[Path, Path]:
    return space.local / "allowed-checks.json", space.local / FAILING_CHECKS


def allowed(space: Space) -> dict[str, bool]:
    """The URL and command checks that the owner allowed, and whether each passed when it last ran."""
    try:
        return msgspec.json.decode(files(space)[0].read_bytes(), type=dict[str, bool])
    except FileNotFoundError, ValueError:
        return {}


def update_allowed(space: Space, changes: Mapping[str, bool | None], *, granting: bool = False) -> None:
    """None withdraws the leave. A result that comes in after that doesn't bring it back."""
    with space.writing():
        before = allowed(space)
        merged = {**before, **{digest: value for digest, value in changes.items() if granting or digest in before}}
        if (after := {digest: passed for digest, passed in merged.items() if passed is not None}) != before:
            disk.write_atomically(str(files(space)[0]), msgspec.json.encode(after))


def failing(space: Space) -> list[str]:
    try:
        return files(space)[1].read_text("ascii", errors="replace").split()
    except FileNotFoundError:
        return []


def set_failing(space: Space, digests: Iterable[str]) -> None:
    """The file exists only while something fails, which is all that a search has to ask."""
    if not (now := sorted(set(digests))):
        files(space)[1].unlink(missing_ok=True)
    elif now != failing(space):
        disk.write_atomically(str(files(space)[1]), "\n".join(now).encode())
