"""The files that are no notes. A folder is listed again only once the scan has seen its names change."""

import os
import unicodedata
from contextlib import suppress

from garner.rules.constitution import GARNER_FOLDER
from garner.store import listing, tree
from garner.store.paths import is_note

_Listed = tuple[list[str], list[tuple[str, str]]]  # a folder's files, and its folders, each with its prefix


class Attachments:
    def __init__(self, root: str) -> None:
        self._root = root
        self._stamps: dict[str, tree.Stamp] = {}
        self._listed: dict[str, _Listed] = {}
        self._paths: list[str] = []

    def paths(self) -> list[str]:
        stamps, before = listing.folder_stamps(self._root), self._stamps
        kept = self._listed
        unsure = {prefix for prefix in kept if not stamps.get(prefix) or stamps[prefix] != before.get(prefix)}
        if not kept or any(_list(os.path.join(self._root, prefix[:-1]), prefix) != kept[prefix] for prefix in unsure):
            self._walk({prefix: listed for prefix, listed in kept.items() if prefix not in unsure})
        self._stamps = stamps
        return self._paths

    def _walk(self, kept: dict[str, _Listed]) -> None:
        listed, folders = {}, [(self._root, "")]
        for folder, prefix in folders:
            listed[prefix] = kept.get(prefix) or _list(folder, prefix)
            folders += listed[prefix][1]
        self._listed, self._paths = listed, sorted(path for files, _ in listed.values() for path in files)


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
