"""How names and values compare."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from garner.errors import InputError
from garner.markdown.links import note_name
from garner.markdown.model import Link
from garner.rules.folding import tamed

LONGEST_ASKED = 2000

_SEPARATORS = re.compile(r"[\s_-]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """`The Café-Bar` and `cafe bar` are one name. `C++` and `C` are two, and so are `-5` and `5`."""
    if not name.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", tamed(name)))
        name = unicodedata.normalize("NFC", bare).replace("’", "'")
    key = _SEPARATORS.sub(" ", name.casefold()).strip(" ").removeprefix("the ").rstrip(". ")
    if len(key) <= 2 and name.endswith("-"):
        return key + "-"  # a blood type or a grade
    return "-" + key if name.startswith("-") and key[:1].isdigit() else key or name.strip()


def require_short(name: str) -> None:
    """For a name that a caller gives. Folding can make it longer, and `name_key` remembers it."""
    if len(name) > LONGEST_ASKED:
        raise InputError(f"A name may have {LONGEST_ASKED:,} characters, and this has {len(name):,}. Shorten it.")


def link_key(link: Link) -> str:
    return name_key(note_name(link.target if link.target.lower().endswith(".md") else link.target + ".md"))


def note_key(path: str) -> str:
    """Stands for one note, whatever it is called. No name has this key, since names are case-folded."""
    return f"NOTE {path}"


def note_in(key: str) -> str | None:
    return key.removeprefix("NOTE ") if key.startswith("NOTE ") else None


def digest(*parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=6).hexdigest()
