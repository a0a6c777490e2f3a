"""The text that one request may search: some tiers of some spaces, with their statistics pooled."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial

import msgspec
from msgspec import Struct

from garner.errors import InputError
from garner.index import words
from garner.index.space import Space
from garner.index.word_reader import Phrase, WordReader
from garner.recall.results import NO_FILTERS, Filters
from garner.rules.constitution import Tier

STATED_DATES = ("property", "file name")  # the others tell when a file was touched, not what it is about

Tiers = Callable[[str], Sequence[Tier]]  # of a space, by its name


class Outline(Struct, frozen=True, gc=False):
    """What ranking needs to know of a note."""

    path: str
    title: str
    date: str
    date_from: str
    aliases: str  # as JSON
    passages: int

    @property
    def names(self) -> str:
        """All that the note is called, its folders included."""
        return "\n".join((self.path.removesuffix(".md"), self.title, *msgspec.json.decode(self.aliases)))


class Source(Struct, frozen=True, eq=False):
    """One tier of one space."""

    space: Space
    tier: Tier
    words: WordReader
    allowed: set[int] | None  # the documents that pass the filters; None if there are no filters

    def dated(self, first: date, last: date) -> set[int]:
        found = _passing(self.space, self.tier, Filters(since=first, until=last))
        return found if self.allowed is None else found & self.allowed

    def outlines(self, documents: Iterable[int]) -> dict[int, Outline]:
        """Of those documents that still exist in this tier."""
        rows = self.space.db.execute(
            """SELECT d.id, d.path, title, date, date_from, aliases, passages
            FROM json_each(?) CROSS JOIN documents d ON d.id = value WHERE tier = ?""",
            (str(list(documents)), self.tier),
        )
        return {row[0]: Outline(*row[1:]) for row in rows}


class Corpus:
    def __init__(self, spaces: Sequence[Space], tiers: Tiers, filters: Filters) -> None:
        filters = msgspec.structs.replace(filters, since=_day(filters.since), until=_day(filters.until))
        self.sources = [
            Source(space, tier, reader, None if filters == NO_FILTERS else _passing(space, tier, filters))
            for space in spaces
            for tier in tiers(space.name)
            if (reader := space.remembered(f"reader/{tier}", partial(words.reader, space, tier))) and reader.size
        ]
        self.size = sum(source.words.size for source in self.sources)
        self._counts: dict[Phrase, int] = {}

    def require_folder(self, folder: str | None) -> None:
        """A misspelt folder would look like one with no match."""
        if folder and not any(s.allowed or _passing(s.space, s.tier, Filters(folder)) for s in self.sources):
            raise InputError(f"There is no folder {folder} with notes that this search can reach. Check its path.")

    def newest_day(self) -> date | None:
        query = "SELECT max(date) FROM documents WHERE tier = ?"
        return _day(max((s.space.db.execute(query, (s.tier,)).fetchone()[0] or "" for s in self.sources), default=""))

    def count(self, phrase: Phrase) -> int:
        """How many passages hold the phrase, whatever the filters."""
        if phrase not in self._counts:
            self._counts[phrase] = sum(source.words.count(phrase) for source in self.sources)
        return self._counts[phrase]


def _day(given: date | str | None) -> date | None:
    try:
        return date.fromisoformat(str(given)[:10]) if given else None
    except ValueError:
        raise InputError(f"{given!r} is not a date. Write it as YYYY-MM-DD.") from None


def _passing(space: Space, tier: Tier, filters: Filters) -> set[int]:
    rows = space.db.execute(
        "SELECT id, path, type, tags FROM documents WHERE tier = ? AND date BETWEEN ? AND ?",
        (tier, str(filters.since or date.min), str(filters.until or date.max)),
    )
    folder = _folded(filters.folder).replace("\\", "/").removeprefix("./").strip("/")
    tag, kind = _folded(filters.tag).strip("#/"), _folded(filters.type)
    return {
        number
        for number, path, note_type, tags in rows
        if (folder in ("", ".") or _is_within(path, folder))
        and (not kind or kind in _folded(note_type).split(", "))
        and (not tag or any(_is_within(name, tag) for name in msgspec.json.decode(tags)))
    }


def _is_within(name: str, parent: str) -> bool:
    return f"{_folded(name)}/".startswith(f"{parent}/")


def _folded(text: str | None) -> str:
    return unicodedata.normalize("NFC", text or "").casefold().strip()
