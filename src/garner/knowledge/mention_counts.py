"""How widely each entity is mentioned, kept so that the content index pays only for what a change may have touched."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from garner.index import analysis, database, documents
from garner.index.database import as_json, column
from garner.knowledge.entities import Entity
from garner.knowledge.library import Library
from garner.knowledge.mentions import Mentions

_VERSION = 1  # raise it when what counts as a mention changes
_KEPT_AS = "mention counts"
_MOST_NEW_DOCUMENTS = 2000  # with more, hardly a count is left standing


class Counted(Struct, frozen=True, array_like=True, gc=False):
    sources: int
    is_mentioned: bool | None  # whether a wider look finds a sentence; None if nobody has asked
    documents: tuple[int, ...]  # that these rest on


class _Kept(Struct, frozen=True, array_like=True):
    """Holds no names, so there is nothing in it to forget."""

    terms: str
    newest: int  # of the documents
    counts: dict[bytes, Counted]


class MentionCounts:
    """A count stands until a document that it rests on goes, or a new one links to the entity or has its name."""

    def __init__(self, library: Library, most: int) -> None:
        self._library, self._most = library, most
        db, self._language = library.space.db, library.space.policy.language
        self._terms = f"{_VERSION} {most} {self._language} {as_json(library.tiers)}"
        query = "SELECT id FROM documents WHERE tier IN (SELECT value FROM json_each(?))"
        self._live = set(column(db, query, as_json(library.tiers)))
        self._stored = database.get(db, _KEPT_AS)
        kept = msgspec.msgpack.decode(self._stored, type=_Kept) if self._stored else _Kept("", 0, {})
        new = [number for number in self._live if number > kept.newest]
        self._earlier = kept.counts if kept.terms == self._terms and len(new) <= _MOST_NEW_DOCUMENTS else {}
        self._counts: dict[bytes, Counted] = {}
        self._new_links: set[str] = set()
        self._new_words: set[str] = set()
        for number in new if self._earlier else ():
            self._take_in(number)

    def _take_in(self, document: int) -> None:
        db = self._library.space.db
        query = "SELECT key FROM documents JOIN links ON source = path WHERE documents.id = ?"
        self._new_links.update(column(db, query, document))
        for text in column(
            db, "SELECT text FROM passages WHERE id BETWEEN ? AND ?", *documents.passage_range(document)
        ):
            self._new_words.update(analysis.terms(text, self._language))

    def sources(self, mentions: Mentions) -> int:
        return self._counted(mentions)[1].sources

    def is_mentioned(self, mentions: Mentions) -> bool:
        key, counted = self._counted(mentions)
        if counted.is_mentioned is None:
            found = mentions.any_source()
            counted = self._counts[key] = Counted(0, bool(found), (found,) if found else ())
        return bool(counted.is_mentioned)

    def _counted(self, mentions: Mentions) -> tuple[bytes, Counted]:
        entity = mentions.entity
        named = [entity.handle, entity.kind, entity.note, sorted(entity.keys), mentions.spellings]
        key = blake2b(msgspec.msgpack.encode(named), digest_size=10).digest()
        if key not in self._counts:
            counted = self._earlier.get(key)
            if not counted or not self._live.issuperset(counted.documents) or self._is_touched(entity):
                found = mentions.sources(self._most)
                counted = Counted(len(found), True if found else None, found)
            self._counts[key] = counted
        return key, self._counts[key]

    def _is_touched(self, entity: Entity) -> bool:
        names = (entity.name, *entity.aliases) if self._new_words else ()
        is_named = any(self._new_words.issuperset(analysis.terms(name, self._language)) for name in names)
        return is_named or not self._new_links.isdisjoint(entity.keys)

    def keep(self) -> None:
        """Those that weren't asked for are kept only if no document is new, since nothing has checked them."""
        counts = self._counts if self._new_words or self._new_links else self._earlier | self._counts
        kept = msgspec.msgpack.encode(_Kept(self._terms, max(self._live, default=0), counts))
        if kept != self._stored:
            with self._library.space.writing():
                database.put(self._library.space.db, _KEPT_AS, kept)
