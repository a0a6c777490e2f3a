"""The notes of a folder: finding them, telling when they change, and opening them safely.

A scan starts while the rest of Garner is loading, so this module imports nothing slow.
"""

import os
import stat
import unicodedata
import zlib

from garner.errors import InputError
from garner.rules.layout import GARNER_FOLDER
from garner.store.paths import NOTE_SUFFIXES, is_note, vault_path

UNSETTLED = 0  # the stamp of a file so fresh that it could change again within one clock tick
Found = os.stat_result | str  # a readable note, or why it is skipped
Stamp = int | str

_DATALESS = 0x40000000
_NOT_DOWNLOADED = "not downloaded from iCloud yet; open it once, or keep the folder downloaded"
_HIDDEN = "hidden"
_PACKAGES = "installed packages"
_LOGSEQ = "Logseq's settings and backups"
_LINK = "a symbolic link, which is never followed"
SKIPPED_BY_NAME = (_HIDDEN, _PACKAGES)
SKIPPED_BY_RULE = (*SKIPPED_BY_NAME, _LOGSEQ, _LINK)
_UNREMARKABLE = {".git", ".obsidian", GARNER_FOLDER}
_READING = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))
_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_100_000_000  # FAT and HFS+ count whole seconds


def chosen_vault(given: str | os.PathLike[str] | None) -> str | os.PathLike[str]:
    """The one given, else `GARNER_VAULT`, else the nearest folder up that holds `_garner/`, else this folder."""
    if named := given or os.environ.get("GARNER_VAULT"):
        return named
    folder = os.getcwd()
    while not os.path.isdir(os.path.join(folder, GARNER_FOLDER)):
        if folder == (folder := os.path.dirname(folder)):
            return os.getcwd()
    return folder


def root_of(vault: str | os.PathLike[str]) -> str:
    return os.path.realpath(os.path.expanduser(vault))


def list_folder(folder: str, prefix: str) -> tuple[dict[str, Found], list[tuple[str, str]], list[str]]:
    """By vault path, its notes and whatever is passed over; the folders to enter, with prefixes; and all its names."""
    names: list[str] = []
    found: dict[str, Found] = {}
    folders: list[tuple[str, str]] = []
    try:
        with os.scandir(folder) as listing:
            for entry in listing:
                names.append(entry.name)
                _visit(entry, prefix, found, folders)
    except FileNotFoundError, NotADirectoryError:
        pass
    except OSError as error:
        found[prefix] = f"can't be listed: {error.strerror}"
    return found, folders, names


def _visit(entry: os.DirEntry[str], prefix: str, found: dict[str, Found], folders: list[tuple[str, str]]) -> None:
    name = entry.name
    if not name.isascii():
        name = unicodedata.normalize("NFC", name)
        if (legible := name.encode(errors="replace").decode()) != name:
            found[prefix + legible] = "its name isn't UTF-8; rename it"
            return
        if name != entry.name and _has_twin(entry.path, name):
            found[f"{prefix}{name} (decomposed)"] = "another file has this name in another Unicode form; rename one"
            return
    path = prefix + name
    if entry.is_dir(follow_symlinks=False):
        if path == GARNER_FOLDER:
            folders.append((entry.path, path + "/"))
        elif name in _UNREMARKABLE or prefix == GARNER_FOLDER + "/":
            pass
        elif reason := unentered(name, entry.path):
            found[path + "/"] = reason
        else:
            folders.append((entry.path, path + "/"))
    elif name[0] == ".":
        if name.endswith(".icloud") and is_note(evicted := name[1:-7]):
            found.setdefault(prefix + evicted, _NOT_DOWNLOADED)
        elif is_note(name):
            found[path] = _HIDDEN
    elif name.lower().endswith(NOTE_SUFFIXES):
        try:
            found[path] = _checked(entry.stat(follow_symlinks=False))
        except FileNotFoundError:
            return
    elif entry.is_symlink() and os.path.isdir(entry.path):
        found[path + "/"] = _LINK


def _has_twin(path: str, composed: str) -> bool:
    twin = os.path.join(os.path.dirname(path), composed)
    return os.path.lexists(twin) and not os.path.samestat(os.lstat(twin), os.lstat(path))


def unentered(name: str, path: str) -> str | None:
    if name[0] == ".":
        return _HIDDEN
    if name == "node_modules":
        return _PACKAGES
    if name == "logseq" and os.path.exists(os.path.join(path, "config.edn")):
        return _LOGSEQ
    return None


def _checked(status: os.stat_result) -> Found:
    if not stat.S_ISREG(status.st_mode):
        return _LINK if stat.S_ISLNK(status.st_mode) else "not a regular file"
    return _NOT_DOWNLOADED if getattr(status, "st_flags", 0) & _DATALESS else status


def stamp(found: Found, now_ns: int) -> Stamp:
    """A value that differs whenever the file does."""
    if isinstance(found, str):
        return found
    modified, changed = found.st_mtime_ns, found.st_ctime_ns
    tick = _TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS
    if -tick < now_ns - changed < tick or -tick < now_ns - modified < tick:
        return UNSETTLED
    return signature(found)


def signature(status: os.stat_result) -> int:
    """A folder's size says nothing of its names, but its number tells it from one moved into its place."""
    return hash(
        (status.st_mtime_ns, status.st_ctime_ns, status.st_ino if stat.S_ISDIR(status.st_mode) else status.st_size)
    )


def names_stamp(names: list[str]) -> int:
    """For a folder whose times can't tell. It is no `signature`, so the next scan lists the folder again."""
    return 1 + zlib.crc32(os.fsencode("/".join(sorted(names))))


def locate(root: str, path: str) -> tuple[str, os.stat_result | None]:
    """The name on disk for a vault path, and its status if it exists. Never crosses a symbolic link."""
    here = root
    status: os.stat_result | None = None
    for part in vault_path(path).split("/"):
        here, status = _step(here, part)
        if status and stat.S_ISLNK(status.st_mode):
            raise InputError(f"{path} goes through a symbolic link. Garner keeps to the vault's own files.")
    return here, status


def status_of(root: str, path: str) -> os.stat_result | None:
    """For a path that a scan has just found, so that the folders above it need no second look."""
    try:
        return os.lstat(f"{root}/{path}") if path.isascii() else locate(root, path)[1]
    except OSError, InputError:
        return None


def read_as_scanned(root: str, path: str, scanned: Stamp) -> bytes | None:
    """The bytes of the very file that a scan found, so the folders above it need no second look. Else None."""
    try:
        file = os.open(f"{root}/{path}", _READING)
        try:
            status = os.fstat(file)
            data = os.read(file, status.st_size + 1) if signature(status) == scanned else None
        finally:
            os.close(file)
    except OSError:
        return None
    return data if data is not None and len(data) == status.st_size else None


def _step(folder: str, name: str) -> tuple[str, os.stat_result | None]:
    path = folder + os.sep + name
    try:
        return path, os.lstat(path)
    except FileNotFoundError, NotADirectoryError:
        if not name.isascii():
            for other in names_in(folder):
                if unicodedata.normalize("NFC", other) == name:
                    return _step(folder, other)
        return path, None


def names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def name_taken(path: str) -> bool:
    """Whether the name would collide on a file system that ignores case, or with an evicted note."""
    folder, name = os.path.split(path)
    wanted = unicodedata.normalize("NFC", name).casefold()
    taken = {unicodedata.normalize("NFC", other).casefold() for other in names_in(folder)}
    return wanted in taken or f".{wanted}.icloud" in taken
