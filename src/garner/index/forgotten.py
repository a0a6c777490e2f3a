"""What the owner has forgotten, in a form that can recognise it without holding it."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, count

import msgspec

from garner.index import log
from garner.index.evidence import Distrust, Evidence, Form, Trust
from garner.index.marks import Adoption, Demotion, SectionMark, Standing, StandingEnd, Strike
from garner.rules.folding import folded, without_long_runs
from garner.store.change import Body, new_id

_ASCII_WORD = re.compile(r"[a-z0-9]+(?:\+\+)?")
_MOST_REMEMBERED = 200_000
_LONGEST_REMEMBERED = 400
_REF = re.compile(r"(?<![0-9a-f])[0-9a-f]{16}(?![0-9a-f])")
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are no letters to `\w`


# Without these the owner's notes would change state, or distrusted imports be cited. They hold no text.
SPARED_KINDS = tuple(said.kind for said in (Adoption, Demotion, SectionMark, Standing, StandingEnd, Strike, Distrust))
_LEDGER_KINDS = ("model-call", "observed-usage")  # no content, but a model may share its name with a subject
_LISTS = (Trust.kind, Distrust.kind)


class Tombstone(Body, frozen=True):
    """Only salted hashes and random ids. It counts from the moment it arrives."""

    kind = log.TOMBSTONE
    salt: str
    names: tuple[str, ...] = ()  # of a subject's spellings
    lengths: tuple[int, ...] = ()  # of those, in letters, so that few runs of words need hashing
    items: tuple[str, ...] = ()  # of refs and series
    erases: tuple[str, ...] = ()  # as in its event, which may arrive later or never

    @classmethod
    def of(cls, names: Iterable[str] = (), items: Iterable[str] = ()) -> Tombstone:
        salt, split = new_id() + new_id(), [words for name in names if (words := words_of(name))]
        spellings = {spelling for words in split for spelling in (_spelling(words), "".join(words))}
        lengths = sorted({sum(map(len, words)) for words in split})
        return cls(salt, _hashes(salt, spellings), tuple(lengths), _hashes(salt, items))

    def is_of(self, given: str) -> bool:
        """Whether this is its subject or item, rather than a text that holds it."""
        return _hash(self.salt, _spelling(words_of(given))) in self.names or _hash(self.salt, given) in self.items


class Forgotten:
    """Falsy when nothing was forgotten. Make a new one after the index changes."""

    def __init__(self, source: sqlite3.Connection | Sequence[Tombstone]) -> None:
        stones = list(tombstones(source).values()) if isinstance(source, sqlite3.Connection) else source
        self._names: dict[int, list[tuple[str, frozenset[str]]]] = {}  # salts and hashes, by length
        for stone in stones:
            for length in stone.lengths:
                self._names.setdefault(length, []).append((stone.salt, frozenset(stone.names)))
        # Runs of words, and short texts, that needn't be hashed again.
        self._harmless: set[tuple[str, ...] | str] = set()
        self._items = [(stone.salt, frozenset(stone.items)) for stone in stones if stone.items]

    def __bool__(self) -> bool:
        return bool(self._names or self._items)

    def named_in(self, text: str) -> bool:
        """Whether a forgotten subject occurs as whole words, in any case or spacing."""
        if not self._names or text in self._harmless:
            return False
        words = tuple(words_of(without_long_runs(text)))
        word_at = dict(zip(accumulate(map(len, words), initial=0), count()))
        for length, stones in self._names.items():
            ends = word_at.keys() & map(length.__add__, word_at)
            runs = {words[word_at[end - length] : word_at[end]] for end in ends} - self._harmless
            if any(_hash(salt, spelling) in names for spelling in map(_spelling, runs) for salt, names in stones):
                return True
            if len(self._harmless) < _MOST_REMEMBERED:
                self._harmless |= runs
        if len(text) <= _LONGEST_REMEMBERED and len(self._harmless) < _MOST_REMEMBERED:
            self._harmless.add(text)
        return False

    def shows_in(self, text: str) -> bool:
        """Whether a forgotten subject occurs, or the ref of a forgotten item."""
        return self.named_in(text) or self._has_item_in(text)

    def _has_item_in(self, text: str) -> bool:
        return bool(self._items) and any(map(self._has_item, _REF.findall(text)))

    def covers(self, item: Evidence) -> bool:
        """Whether the item or another version of it was forgotten, or it names a forgotten subject."""
        if not self:
            return False
        if item.form is not Form.ASSERTION and any(map(self._has_item, keys_of(item))):
            return True
        said = [item.title, item.text, item.author, item.origin, item.sender, item.calendar, item.series]
        return any(map(self.named_in, strings_in([*said, list(item.details.values())])))

    def condemns(self, kind: str, body: bytes) -> bool:
        """Whether a record must go. It is judged by its strings, so a kind that is added later is covered."""
        return bool(self) and kind not in (*SPARED_KINDS, *_LEDGER_KINDS, Tombstone.kind) and self.is_in(kind, body)

    def is_in(self, kind: str, body: bytes) -> bool:
        if kind == Evidence.kind:
            return self.covers(msgspec.json.decode(body, type=Evidence))
        # A ref alone tells nothing, and the receipts of the other items on a list rest on that list.
        return any(map(self.named_in if kind in _LISTS else self.shows_in, strings_in(msgspec.json.decode(body))))

    def has_turn(self, key: str) -> bool:
        return self._has_item(f"turn {key}")

    def had_note(self, path: str) -> bool:
        """Whether a server's note at this path was forgotten. Another may be there by now."""
        return self._has_item(note_key(path))

    def _has_item(self, key: str) -> bool:
        return any(_hash(salt, key) in items for salt, items in self._items)


def tombstones(db: sqlite3.Connection) -> dict[str, Tombstone]:
    """Those that haven't been lifted, by record."""
    return {record.id: msgspec.json.decode(record.body, type=Tombstone) for record in log.of_kind(db, Tombstone.kind)}


def keys_of(item: Evidence) -> list[str]:
    """What a tombstone knows an item by."""
    if item.form is Form.CONVERSATION:  # by its turns too, since a log that has grown is cut into other parts
        return [item.ref, *(f"turn {entry.split()[4]}" for entry in item.details.get("turns", ()))]
    return [item.ref, f"series {item.series}"] if item.series else [item.ref]


def note_key(path: str) -> str:
    return f"note {path}"


def strings_in(value: object) -> Iterator[str]:
    """Every string of decoded JSON. Keys are left out: they are Garner's words, not the owner's."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings_in(part)


def words_of(text: str) -> list[str]:
    """Without case or accents. In scripts that have no spaces, each character is a word."""
    bare = folded(text)
    return (_ASCII_WORD if bare.isascii() else _any_word()).findall(bare)


def spaced(*texts: str) -> str:
    """So that `in` finds whole words."""
    return f" {' '.join(word for text in texts for word in words_of(text))} "


@cache
def _any_word() -> re.Pattern[str]:
    unspaced = _unspaced()
    pause = rf"(?<=[{unspaced}])[。、,;:!?](?=[{unspaced}])"  # so that no name is read across two clauses
    return re.compile(rf"[{unspaced}]|{pause}|(?:[^\W_{unspaced}]|[{_INDIC}])+(?:\+\+)?")


@cache
def _unspaced() -> str:
    from garner.index import analysis

    return analysis.HAN + analysis.HIRAGANA + analysis.KATAKANA + analysis.HANGUL + analysis.SOUTHEAST_ASIAN


def _spelling(words: Sequence[str]) -> str:
    """A gap counts only between letters: `zebra417` is `zebra-417`, but `a dam` is not `Adam`."""
    if len(words) == 1:
        return words[0]
    return " ".join(words) if "".join(words).isalpha() else re.sub(r"(?<=\d) | (?=\d)", "", " ".join(words))


def _hash(salt: str, text: str) -> str:
    return hashlib.blake2b(f"{salt}{text}".encode(errors="replace"), digest_size=12).hexdigest()


def _hashes(salt: str, texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({_hash(salt, text) for text in texts}))
