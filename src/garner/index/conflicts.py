"""Telling a conflict copy under an honest-looking name, as iCloud and OneDrive give, from a note of its own."""

import re
from itertools import pairwise

from garner.markdown.model import Kind, Note

_SIMILAR = 0.6
_WORDS = r"[\u3040-\u9fff]|\w+"


def is_much_the_same(copy: Note, original: Note, share: float = _SIMILAR) -> bool:
    ours, theirs = _word_pairs(copy), _word_pairs(original)
    return bool(ours and theirs) and len(ours & theirs) >= share * max(len(ours), len(theirs))


def _word_pairs(note: Note) -> set[tuple[str, str]]:
    # Headings and properties are left out, since notes from one template share them.
    body = " ".join(block.text for block in note.blocks if block.kind not in (Kind.HEADING, Kind.PROPERTY))
    words = ["", *re.findall(_WORDS, body.casefold())]
    return set(pairwise(words))
