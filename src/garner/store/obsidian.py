"""What Obsidian's own settings say about a vault."""

import re

import msgspec

from garner.errors import GarnerError
from garner.store.protocol import Store

DAILY_NOTES = ".obsidian/daily-notes.json"
APP = ".obsidian/app.json"


def setting(store: Store, file: str, name: str) -> object:
    return (_settings(store, file) or {}).get(name)


def is_loose_daily_note(store: Store, path: str) -> bool:
    """Until it is given a folder for them, Obsidian leaves daily notes at the top of the vault."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\d\.md", path) or _settings(store, APP) is None:
        return False
    return not str(setting(store, DAILY_NOTES, "folder") or "").strip("/")


def _settings(store: Store, file: str) -> dict[str, object] | None:
    try:
        return msgspec.json.decode(store.read(file), type=dict[str, object])
    except GarnerError, ValueError:
        return None
