"""`sync-conflict` and `duplicate`."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse
from zlib import crc32

from garner.index.conflicts import is_much_the_same
from garner.markdown.model import Block, Kind
from garner.rules.copies import original_of
from garner.upkeep.findings import Finding, Place, finding_id
from garner.upkeep.lint import ties
from garner.upkeep.lint.examined import Examined, Raised, are_editions

CONFLICT, DUPLICATE = "sync-conflict", "duplicate"
_PROSE = (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW)
_UNSPACED = re.compile(r"[\u3040-\u9fff]")
_WORD = re.compile(rf"{_UNSPACED.pattern}|\w+")
_RARE = re.compile(r"[^\0-\x7fß-öø-ÿа-я]")
_FEW_RARE = 60
_ONLY_WORDS = bytes(byte if byte > 127 or _WORD.match(chr(byte)) else ord(" ") for byte in range(256))
_FEWEST_WORDS = 15
_SKETCH = 8  # the lowest hashes of a note's runs of three words; near copies share most of them
_SHARED = 3
_ALIKE = 0.8


def offers(note: Examined) -> dict[str, bytes]:
    if not note.is_knowledge:
        return {}
    words = _words(" ".join([block.text for block in note.blocks if _is_prose(block)]).casefold())
    runs = set(map(crc32, map(b" ".join, zip(words, words[1:], words[2:], strict=False))))
    lowest = heapq.nsmallest(_SKETCH, runs) if len(words) >= _FEWEST_WORDS else ()
    return {f"{ties.MUTUAL}#{run:x}": note.file.hash.encode() for run in lowest}


def _words(text: str) -> list[bytes]:
    """As `_WORD` finds them, and for most texts several times faster."""
    rare = set() if text.isascii() else set(_RARE.findall(text))
    if len(rare) > _FEW_RARE or any(map(_UNSPACED.match, rare)):
        return " ".join(_WORD.findall(text)).encode().split()
    for sign in filterfalse(_WORD.match, rare):
        text = text.replace(sign, " ")
    return text.encode().translate(_ONLY_WORDS).split()


def _is_prose(block: Block) -> bool:
    """A list of tasks is often copied on purpose, to be ticked afresh."""
    return block.kind in _PROSE and not block.task


def conflict(note: Examined) -> Raised:
    original = original_of(note.path) or note.path
    message = f"This is a sync service's conflict copy of {original}. Run `garner sync`, then `garner review`."
    return Raised(Finding(finding_id(CONFLICT, note.path), CONFLICT, note.path, 1, message, other=Place(original, 1)))


def check(note: Examined) -> Iterator[Raised]:
    """Of two alike, the one with the longer name is taken for the copy."""
    shared = Counter(ties.sharing(note.vault.space.db, note.path, f"{ties.MUTUAL}#"))
    for _, path in sorted((len(path), path) for path, count in shared.items() if count >= _SHARED):
        may_be_original = (len(path), path) < (len(note.path), note.path) and not are_editions(note.path, path)
        other = note.vault.note(path) if may_be_original else None
        if other and not _differ_in_kind(note, other) and is_much_the_same(note.file.note, other.file.note, _ALIKE):
            is_old = note.was_adopted_with(*note.blocks[-1:]) and other.was_adopted_with(*other.blocks[-1:])
            named, message = finding_id(DUPLICATE, note.path, path), f"This says much the same as {path}."
            yield Raised(Finding(named, DUPLICATE, note.path, 1, message, other=Place(path, 1), baseline=is_old))
            return


def _differ_in_kind(note: Examined, other: Examined) -> bool:
    """Notes made from one form share its words, and differ in their dates, part of their names, or most properties."""
    ours, theirs = (set(_WORD.findall(one.source.title.casefold().replace("_", " "))) for one in (note, other))
    are_siblings = len(ours & theirs) > 1 and ours - theirs and theirs - ours
    if are_siblings or note.source.named_date != other.source.named_date:
        return True
    shared = note.properties.keys() & other.properties.keys() - {"created", "updated", "modified", "tended", "id"}
    return sum(note.properties[name] != other.properties[name] for name in shared) > max(2, len(shared) // 2)
