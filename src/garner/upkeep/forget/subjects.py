"""The names that forgetting a subject takes in. Each erases whatever mentions it, so in doubt a name is left."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import msgspec
from msgspec import Struct

from garner.errors import InputError
from garner.index import analysis
from garner.index.database import column
from garner.index.evidence import Evidence, Form
from garner.index.forgotten import Forgotten, Tombstone, strings_in, words_of
from garner.knowledge import rulings
from garner.knowledge.entities import Entity
from garner.knowledge.library import Library
from garner.knowledge.names import name_key
from garner.knowledge.page import PageType
from garner.review.cards import Outcome
from garner.rules.constitution import ASSERTED, Action, Role
from garner.rules.folding import folded, tamed, without_long_runs

_GAPS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_FEWEST_LETTERS = 3
_FEWEST_DIGITS = 5  # a year or a price is in everything
_FEWEST_LETTERS_OF_AN_ALIAS = 5
_MOST_COMMON_SHARE = 0.5
_FEWEST_TO_TELL_COMMON = 20


class Subject(Struct, frozen=True):
    names: list[str]
    passed_over: list[str]  # aliases that are short, common or another's too


def subject_of(library: Library, given: str) -> Subject:
    entities = library.entities
    owners = entities.sharing(name_key(given)) or [entities.get(name_key(given))]
    is_known = entities.is_named(name_key(given))
    if fault := _fault(library, given) or (not is_known and _commonness(library.space.db, given)):
        raise InputError(
            f"{given!r} is {fault}, so forgetting it would erase much that you don't mean. "
            "Give a fuller name, or the id of an item."
        )
    spelled = [name for entity in owners for name in (entity.name, *entity.aliases)]
    aliases = list({name_key(name): name for name in spelled if words_of(name) != words_of(given)}.values())
    taken = [alias for alias in aliases if len(owners) == 1 and _is_distinctive(library, alias, owners[0])]
    return Subject([given, *taken], [alias for alias in aliases if alias not in taken])


class Known(Forgotten):
    """A tombstone whose names and items are at hand, so that a text which lacks them needn't be hashed."""

    def __init__(self, names: Sequence[str], items: Iterable[str] = ()) -> None:
        self._keys = set(items)
        self.stone = Tombstone.of(names, self._keys)
        super().__init__([self.stone])
        self._letters = [re.findall(r"[^\W\d_]+", " ".join(words_of(name))) for name in names]
        self._ascii_letters = [_ascii_in("".join(words_of(name))) for name in names]

    def named_in(self, text: str) -> bool:
        return self._has_letters(text) and super().named_in(text)

    def is_in(self, kind: str, body: bytes) -> bool:
        if kind != Evidence.kind:
            text = "\n".join(strings_in(msgspec.json.decode(body)))
            if not (self._has_letters(text) or self._has_item_in(text)):
                return False
        return super().is_in(kind, body)

    def _has_letters(self, text: str) -> bool:
        if not any(map(_ascii_in(text).__contains__, self._ascii_letters)):
            return False
        bare = folded(without_long_runs(text))
        return any(all(run in bare for run in runs) for runs in self._letters)

    def _has_item(self, key: str) -> bool:
        return key in self._keys


def _ascii_in(text: str) -> bytes:
    """The ASCII letters and digits of `folded(text)`, in a fraction of the time."""
    return unicodedata.normalize("NFKD", tamed(text)).casefold().encode("ascii", "ignore").translate(None, _GAPS)


def naming(*names: str) -> Forgotten:
    """Finds these names just as their tombstone would."""
    return Known(names)


def _fault(library: Library, name: str) -> str | None:
    words = words_of(name)
    letters = "".join(words)
    # Two characters make a name in Chinese.
    fewest = _FEWEST_DIGITS if letters.isdecimal() else 2 if letters >= "\u3005" else _FEWEST_LETTERS
    if len(letters) < fewest:
        return "too short"
    if all(analysis.is_stop_word(word, library.space.policy.language) for word in words):
        return "too common"
    return "a word that Garner's own records use" if naming(name).named_in(_own_words()) else None


@cache
def _own_words() -> str:
    kinds = (rulings.CONTRADICTION, rulings.PUBLISH, rulings.PROPOSAL, rulings.DUPLICATE)
    others = ("item", "sender", "calendar", "garner evidence", "modified", "true", "usually", ASSERTED)
    return " ".join([*Form, *PageType, *Outcome, *Action, *Role, *kinds, *others])


def _commonness(db: sqlite3.Connection, name: str) -> str | None:
    texts = column(db, "SELECT text FROM passages")
    if len(texts) < _FEWEST_TO_TELL_COMMON or not name.isalpha():
        return None
    return "too common" if sum(map(naming(name).named_in, texts)) > len(texts) * _MOST_COMMON_SHARE else None


def _is_distinctive(library: Library, alias: str, entity: Entity) -> bool:
    if _fault(library, alias) or (len(words_of(alias)) == 1 and len(alias) < _FEWEST_LETTERS_OF_AN_ALIAS):
        return False
    is_in, handle = naming(alias).named_in, library.entities.handle
    others = library.space.db.execute("SELECT DISTINCT name, target FROM names").fetchall()
    if any(is_in(name) and handle(target) != entity.handle for name, target in others):
        return False
    return not _commonness(library.space.db, alias)
