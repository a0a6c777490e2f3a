"""The files that are no notes. A folder is listed again only once the scan has seen its names change."""

import os
import unicodedata
from contextlib import suppress

from garner.rules.constitution import GARNER_FOLDER
from garner.store import listing, tree
from garner.store.paths import is_note

_Listed = tuple[tree.Stamp | None, list[str], list[tuple[str, str]]]  # its stamp, files, and folders with prefixes


class Attachments:
    def __init__(self, root: str) -> None:
        self._root = root
        self._listed: dict[str, _Listed] = {}

    def paths(self) -> list[str]:
        stamps, before, listed = listing.last_stamps(self._root), self._listed, {}
        found, folders = [], [(self._root, "")]
        for folder, prefix in folders:
            stamp, kept = stamps.get(prefix), before.get(prefix)
            is_same = kept and isinstance(stamp, int) and kept[0] == stamp
            listed[prefix] = _, files, inner = kept if kept and is_same else (stamp, *_list(folder, prefix))
            found += files
            folders += inner
        self._listed = listed
        return sorted(found)


def _list(folder: str, prefix: str) -> tuple[list[str], list[tuple[str, str]]]:
    files: list[str] = []
    folders: list[tuple[str, str]] = []
    if prefix and tree.unentered(os.path.basename(folder), folder):
        return files, folders
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if entry.is_dir():
                if not (name == GARNER_FOLDER or entry.is_symlink()):
                    folders.append((entry.path, f"{prefix}{name}/"))
                continue
            name = name[1:-7] if name[0] == "." and name.endswith(".icloud") else name
            if name[:1] not in "." and not is_note(name):
                files.append(unicodedata.normalize("NFC", (prefix + name).encode(errors="replace").decode()))
    return files, folders
