"""Vault paths: relative, with `/`, in NFC."""

import unicodedata

from garner.errors import InputError

NOTE_SUFFIXES = (".md", ".markdown")
TOP_LEVEL_NOTES = "*.md"  # names the notes at the root without its folders


def vault_path(given: str) -> str:
    """The one spelling of a path. The root is the empty string; a way out of the vault is refused."""
    encoded = given.encode(errors="replace")
    if given != encoded.decode() or (len(encoded) > 255 and max(map(len, encoded.split(b"/"))) > 255):
        raise InputError(f"{given[:80]!a} can't be a file's name. It must be UTF-8, and at most 255 bytes.")
    parts = [part for part in given.split("/") if part not in ("", ".")]
    windows_parts = given.replace("\\", "/").split("/")
    if given.startswith(("/", "\\")) or given[1:3] in (":\\", ":/") or ".." in windows_parts or "\0" in given:
        raise InputError(f"{given!r} is not inside the vault. Give a path from the vault's root, such as Notes/Car.md.")
    return unicodedata.normalize("NFC", "/".join(parts))


def is_note(path: str) -> bool:
    return path.lower().endswith(NOTE_SUFFIXES)
