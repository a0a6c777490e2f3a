"""Hearing from the system when a vault's files change."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles

from garner.rules.constitution import GARNER_FOLDER
from garner.store import log_files
from garner.store.folder.news import is_hidden
from garner.store.protocol import Moved


def watch(root: Path, stopped: Callable[[], bool]) -> Iterator[Moved]:
    for batch in watchfiles.watch(
        root,
        watch_filter=None,
        debounce=300,
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        if stopped():
            return
        yield max((_moved(Path(os.path.relpath(path, root))) for _, path in batch), default=Moved.NOTHING)


def _moved(relative: Path) -> Moved:
    if is_hidden(relative.parent):
        return Moved.NOTHING
    is_log = relative.parts[:2] in ((GARNER_FOLDER, log_files.JOURNAL), (GARNER_FOLDER, log_files.RECORDS))
    return Moved.LOG if is_log else Moved.ANYTHING
