"""Matching paths against the folder lists of a policy."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

LOG_FOLDERS = ("Daily", "Dailies", "Daily Notes", "Daily Logs", "Journal", "Journals")

_ORNAMENT = r"^[\W\d_]+|[\W\d_]+$|[\W_]+"
_SCRATCH = r"(untitled|unbenannt|sans titre|sin título|未命名|無題|new note|scratch ?(pad)?|te?mp)[\s\d()_-]*(\..*)?"


@lru_cache(maxsize=4096)
def loose_name(name: str) -> str:
    """A folder's name without case, numbering or decoration: `00 📥 In-box` gives `inbox`."""
    folded = unicodedata.normalize("NFC", name).casefold()
    letters = folded.replace("-", "").replace("_", "").replace(" ", "")
    return letters if letters.isalpha() else re.sub(_ORNAMENT, "", folded) or folded


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies under it. The vault's root is the empty string."""
    return not folder or path == folder or path.startswith(folder + "/")


def listed_folder(folder: str, entries: Iterable[str]) -> str | None:
    """The outermost part of the folder that the list covers.

    An entry with a slash is a path from the root. Any other is a name, at any depth and in any
    usual spelling, so an Inbox that is made later is covered too.
    """
    return _finder(tuple(entries))(folder)


@lru_cache(maxsize=16)
def _finder(entries: tuple[str, ...]) -> Callable[[str], str | None]:
    names = {loose_name(entry) for entry in entries if "/" not in entry}
    paths = {entry.strip("/").casefold() for entry in entries if "/" in entry}

    @lru_cache(maxsize=4096)
    def find(folder: str) -> str | None:
        if not folder:
            return None
        above, _, name = folder.rpartition("/")
        return find(above) or (folder if loose_name(name) in names or folder.casefold() in paths else None)

    return find


def is_template(path: str) -> bool:
    """Templates hold placeholders, so what would be a fault in a note is none in them."""
    return listed_folder(parent(path), ("Templates",)) is not None


def is_scratch(path: str) -> bool:
    """Whether the file has a name that an editor gives, or that a person gives to a throwaway."""
    return re.fullmatch(_SCRATCH, path.rpartition("/")[2].casefold().lstrip("_")) is not None
