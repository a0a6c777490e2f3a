"""Changing a note's text while keeping every other byte.

`capture` imports this module and has to start fast, so the parsers are imported on first use.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING
from unicodedata import normalize

if TYPE_CHECKING:
    from garner.markdown.model import Link

# File systems allow 255 bytes. The rest is for a date, a counter, `.md` and a sync service's additions.
MAX_NAME_BYTES = 120

_UNPORTABLE = r'[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\u202a-\u202e\u2066-\u2069#|^:\[\]*"\\/<>?]|%%+'
_DEVICE = r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(?= *(?:\.|$))"
_PLAIN = r"[^\W\d_][\w .()/'+-]*(?<! )|\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?)?"
_YAML_WORDS = frozenset({"true", "false", "yes", "no", "on", "off", "y", "n", "null"})
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}


def set_properties(text: str, values: Mapping[str, str | Sequence[str] | None]) -> str:
    """Sets properties, matching names in any case. None removes one.

    Raises InputError, naming the line, if the frontmatter is too broken to change safely.
    """
    from garner.markdown.property_edits import with_properties

    return with_properties(text, values, yaml_scalar)


def retarget_links(text: str, new_target: Callable[[Link], str | None]) -> str:
    """Points each link outside code at `new_target(link)`, unless that is None."""
    from garner.markdown.link_edits import with_targets

    return with_targets(text, new_target, yaml_scalar)


def yaml_scalar(text: str) -> str:
    """One line of YAML that reads back as this text. A date stays bare, so that editors see a date."""
    if re.fullmatch(_PLAIN, text) and text.lower() not in _YAML_WORDS and not _is_impossible_date(text):
        return text
    return '"' + "".join(map(_escaped, text)) + '"'


def portable_name(title: str) -> str:
    """A file stem that Windows, macOS and Obsidian's links all accept."""
    name = " ".join(re.sub(_UNPORTABLE, " ", normalize("NFC", title)).split()).lstrip(". ")
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    if device := re.match(_DEVICE, name):
        return portable_name(f"{device[0]}_{name[device.end() :]}")
    return name or "Untitled"


def _is_impossible_date(text: str) -> bool:
    if not text[0].isdigit():
        return False
    from datetime import datetime

    try:
        datetime.fromisoformat(text)
    except ValueError:
        return True
    return False


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable() or character in "\u200c\u200d" or character > "\uffff":
        return character
    return "\ufffd" if "\ud800" <= character <= "\udfff" else f"\\u{ord(character):04x}"
