"""Telling that files are as they were, without reading them. `status` starts from here, so it imports nothing slow."""

import os
import time
from collections.abc import Callable

from garner.rules.layout import GARNER_FOLDER
from garner.store import listing, tree

Stamps = dict[str, tuple[int, ...]]


class Witness:
    """The files that a result rests on. Each must be watched before it is read."""

    def __init__(self, stamps: Stamps | None = None) -> None:
        self.stamps = stamps or {}

    def watch(self, path: str) -> None:
        if path not in self.stamps:
            self.stamps[path] = _stamp(path)

    def distrust(self, path: str) -> None:
        """For a file whose times don't follow its content."""
        self.stamps[path] = (tree.UNSETTLED,)

    def stands(self) -> bool:
        return all(tree.UNSETTLED not in stamp[:2] and stamp == _stamp(path) for path, stamp in self.stamps.items())


def _stamp(path: str) -> tuple[int, ...]:
    """Of the name and of what it leads to, so that a changed link anywhere on the way shows."""
    (link, _), (target, number) = _look(os.lstat, path), _look(os.stat, path)
    return link, target, number


def _look(stat: Callable[[str], os.stat_result], path: str) -> tuple[int, int]:
    try:
        status = stat(path)
    except OSError as error:
        return error.errno or -1, 0
    return int(tree.stamp(status, time.time_ns())), status.st_ino


def vault_state(root: str, *, settled: bool = False) -> tuple[bytes, dict[str, int]] | None:
    """Differs whenever a note, a rule or the log does. With `settled`, None if a note is too fresh to tell."""
    scan = listing.Scan(root)
    if settled and tree.UNSETTLED in scan.files().values():
        return None
    kept = (f"{folder}/{name}" for folder, _, names in os.walk(f"{root}/{GARNER_FOLDER}") for name in names)
    try:
        return scan.id, {path: tree.signature(os.lstat(path)) for path in kept}
    except OSError:
        return None
