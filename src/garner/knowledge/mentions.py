"""What other sources say of an entity, in their own sentences."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice, starmap, zip_longest
from typing import TYPE_CHECKING

from msgspec import Struct

from garner.index import analysis, documents, files
from garner.index.database import as_json, column
from garner.index.evidence import Form, ref_in
from garner.index.prose import plain
from garner.knowledge.leads import SUMMARIES
from garner.knowledge.named import Name
from garner.knowledge.names import name_key
from garner.knowledge.sentences import Sentence, is_prose, is_whole, split
from garner.markdown.inline import links_in_value
from garner.markdown.model import Kind, Link
from garner.rules.receipt import Hit

if TYPE_CHECKING:
    from garner.knowledge.entities import Entity
    from garner.knowledge.library import Library

_NOMINEES_TO_SHOW = 1000  # passages for each name
_NOMINEES_TO_COUNT = 60
_SAMPLE = 60  # passages from which to tell a name from a common word
_PER_SOURCE = 3
_STRUCTURED = (Form.ASSERTION, Form.EVENT, Form.CONTACT)  # all that these say is on the page as facts
_LIKE_A_PROPERTY = re.compile(r"[^:\n]{1,60}::?\s")
_IN_TIERS = "tier IN (SELECT value FROM json_each(?))"


class _Place(Struct, frozen=True, gc=False):
    """A passage, before its text is read."""

    passage: int
    path: str
    type: str
    date: str

    @property
    def document(self) -> int:
        return self.passage >> documents.PASSAGE_BITS


class _Mention(Struct, frozen=True, gc=False):
    place: _Place
    heading: str
    sentence: Sentence


class Mentions:
    """Of one entity. A common name is in thousands of passages, so each is read only once its turn has come."""

    def __init__(self, library: Library, entity: Entity) -> None:
        self._library, self._db = library, library.space.db
        self.entity = entity
        self._passages: dict[int, tuple[int, str, str]] = {}
        self._at_line: dict[tuple[int, int], list[int]] = {}  # passages, by document and line
        self._split: dict[int, list[Sentence]] = {}
        self._nominated: dict[str, tuple[int, list[_Place]]] = {}  # by name, with how many were asked for
        self._found: dict[tuple[Name | str, int, int], list[_Mention]] = {}  # by name or link target, passage and line
        self._names: dict[tuple[str, tuple[_Place, ...]], Name | None] = {}
        self._sources: dict[int, tuple[int, ...]] = {}
        self._shown: dict[int, list[Hit]] = {}

    def sentences(self, limit: int) -> list[Hit]:
        """Newest first. No source gives a second sentence until every source has given one."""
        if limit not in self._shown:
            self._shown[limit] = self._cited(_in_turns(self._candidates(limit), limit))
        return self._shown[limit]

    def sources(self, most: int) -> tuple[int, ...]:
        """A document of each other source with a sentence to show, so that a count never promises an empty page."""
        if most not in self._sources:
            self._sources[most] = tuple(islice(self._each_source(_NOMINEES_TO_COUNT), most))
        return self._sources[most]

    def any_source(self) -> int | None:
        """Looks as widely as `sentences` does."""
        return next(self._each_source(_NOMINEES_TO_SHOW), None)

    def passages_read(self) -> set[int]:
        """Those that bore on what has been found so far."""
        cut_short = (places for most, places in self._nominated.values() if len(places) >= most)
        return {*self._passages, *(place.passage for places in cut_short for place in places)}

    def names_looked_up(self) -> list[str]:
        """None, if links alone were enough so far."""
        return list(self._nominated)

    def holds_for(self, other: Mentions) -> bool:
        """Whether another audience, looking as far as this one has, would have come upon just the same."""
        ours, theirs = self._library.entities, other._library.entities
        if self.entity != other.entity or self.spellings != other.spellings:
            return False
        if any(len(names.candidates(key)) > 1 for key in self.entity.keys for names in (ours, theirs)):
            return False  # links may lead each to another note
        looked_at = {place.document for _, places in self._nominated.values() for place in places}
        looked_at.update(number for number, *_ in self._links)
        query = f"SELECT 1 FROM documents WHERE id IN (SELECT value FROM json_each(?)) AND NOT {_IN_TIERS} LIMIT 1"
        return not column(self._db, query, as_json(looked_at), as_json(other._library.tiers))

    @cached_property
    def spellings(self) -> list[tuple[str, list[str]]]:
        """Each of its names, with the keys of other things' names that begin with it."""
        entity, starting = self.entity, self._library.entities.starting
        return [
            (name, [key for key, _ in starting(name_key(name) + " ") if key not in entity.keys])
            for name in dict.fromkeys((entity.name, *entity.aliases))
        ]

    def _each_source(self, nominees: int) -> Iterator[int]:
        counted: set[str] = set()
        for mention in chain.from_iterable(self._ways(nominees, counted)):
            if mention.place.path not in counted:
                counted.add(mention.place.path)
                yield mention.place.document

    def _candidates(self, limit: int) -> Iterator[_Mention]:
        """From each way's newest sources, until enough of them have said something different."""
        for mentions in self._ways(_NOMINEES_TO_SHOW, ()):
            seen: set[int] = set()
            first_said_in: dict[str, int] = {}
            for mention in mentions:
                if (document := mention.place.document) not in seen:
                    if len(seen) == limit * _PER_SOURCE or len(set(first_said_in.values())) == limit:
                        break
                    seen.add(document)
                first_said_in.setdefault(_said(mention), document)
                yield mention

    def _ways(self, nominees: int, passed_over: Container[str]) -> Iterator[Iterator[_Mention]]:
        """By link, and then by each name. Paths may be added to `passed_over` meanwhile."""
        yield self._linking(passed_over)
        for spelling, longer in self.spellings:
            name = Name(spelling, self.entity.kind, self.entity.note is not None, longer)
            if name.is_findable(self._library.space.policy.language):
                yield self._naming(name, nominees, passed_over)

    @cached_property
    def _links(self) -> list[tuple[int, str, str, str, int, str, int]]:
        query = f"""SELECT documents.id, source, type, date, line, target, wiki FROM links CROSS JOIN documents
            ON path = source WHERE key IN (SELECT value FROM json_each(?)) AND source IS NOT ? AND {_IN_TIERS}
            ORDER BY date DESC, source, line"""
        values = as_json(self.entity.keys), self.entity.note, as_json(self._library.tiers)
        return self._db.execute(query, values).fetchall()

    def _linking(self, passed_over: Container[str]) -> Iterator[_Mention]:
        entities = self._library.entities
        query = "SELECT id FROM passages WHERE id BETWEEN ? AND ? AND ? BETWEEN first AND last"
        for number, source, kind, date, line, target, wiki in self._links:
            if source in passed_over or entities.linked(Link(target, line, wiki=bool(wiki)), source) != self.entity:
                continue
            if (number, line) not in self._at_line:
                self._at_line[number, line] = column(self._db, query, *documents.passage_range(number), line)
            for passage in self._at_line[number, line]:
                if (key := (target, passage, line)) not in self._found:
                    place = _Place(passage, source, kind, date)
                    self._found[key] = [
                        _Mention(place, self._read(place)[1], sentence)
                        for sentence in self._sentences(place)
                        if line in sentence.lines and is_prose(sentence.text) and _links_to(sentence.text, target)
                    ]
                yield from self._found[key]

    def _naming(self, name: Name, nominees: int, passed_over: Container[str]) -> Iterator[_Mention]:
        places = self._nominees(name.name, nominees)
        if (sample := (name.name, tuple(places[:_SAMPLE]))) not in self._names:
            self._names[sample] = name if name.learn(self._read(place)[2] for place in sample[1]) else None
        if not (learned := self._names[sample]):
            return
        for place in sorted(places, key=lambda place: place.date, reverse=True):
            if place.path in passed_over or (place.type in _STRUCTURED and ref_in(place.path)):
                continue
            if (key := (learned, place.passage, 0)) not in self._found:
                _, heading, text = self._read(place)
                self._found[key] = [
                    _Mention(place, heading, sentence)
                    for sentence in (self._sentences(place) if learned.is_in(text) else ())
                    if learned.is_in(sentence.text) and is_prose(sentence.text) and is_whole(sentence.text)
                ]
            yield from self._found[key]

    def _nominees(self, name: str, most: int) -> list[_Place]:
        asked, places = self._nominated.get(name, (0, []))
        if asked != most and len(places) >= min(asked, most):  # or else those are all there are
            self._nominated[name] = most, (places := self._holding(name, most))
        return places

    def _holding(self, name: str, most: int) -> list[_Place]:
        """Passages of other sources that the word index finds the name in, best first."""
        library = self._library
        phrase = tuple(analysis.terms(name, library.space.policy.language))
        own = column(self._db, "SELECT id FROM documents WHERE path = ?", self.entity.note) if self.entity.note else []
        readers = library.word_readers if phrase else ()
        ids = [number for reader in readers for number in reader.best({phrase: 1}, most, None, own)]
        query = f"""SELECT wanted.value, documents.path, documents.type, date FROM json_each(?) AS wanted
            CROSS JOIN documents ON documents.id = wanted.value >> {documents.PASSAGE_BITS} WHERE {_IN_TIERS}"""
        return list(starmap(_Place, self._db.execute(query, (as_json(ids), as_json(library.tiers))))) if ids else []

    def _read(self, place: _Place) -> tuple[int, str, str]:
        """Its first line, heading and text, which is empty if another process has just removed it."""
        if place.passage not in self._passages:
            row = self._db.execute(
                "SELECT first, heading, text FROM passages WHERE id = ?", (place.passage,)
            ).fetchone()
            self._passages[place.passage] = row or (0, "", "")
        return self._passages[place.passage]

    def _sentences(self, place: _Place) -> list[Sentence]:
        """Of properties, only a summary is prose. A passage doesn't say that it holds them, so its note is asked."""
        if place.passage not in self._split:
            first, heading, text = self._read(place)
            file = files.load(self._db, place.path) if not heading and _LIKE_A_PROPERTY.match(text) else None
            blocks = file.note.blocks if file else ()
            properties = (block for block in blocks if block.kind is Kind.PROPERTY and block.name not in SUMMARIES)
            skipped = {line for block in properties for line in range(block.first, block.last + 1)}
            self._split[place.passage] = [one for one in split(text, first) if one.first not in skipped]
        return self._split[place.passage]

    def _cited(self, chosen: list[_Mention]) -> list[Hit]:
        library = self._library
        sources = documents.by_id(self._db, {one.place.document for one in chosen}, library.tiers) if chosen else {}
        return [
            source.cite(library.space.name, one.sentence.text, (one.sentence.first, one.sentence.last), one.heading)
            for one in chosen
            if (source := sources.get(one.place.document))
        ]


def sentences(library: Library, entity: Entity, limit: int) -> list[Hit]:
    return Mentions(library, entity).sentences(limit)


def _in_turns(mentions: Iterable[_Mention], limit: int) -> list[_Mention]:
    by_source: defaultdict[int, list[_Mention]] = defaultdict(list)
    seen = set()
    for mention in sorted(mentions, key=_order):
        if (said := _said(mention)) not in seen:
            seen.add(said)
            by_source[mention.place.document].append(mention)
    rounds = islice(zip_longest(*by_source.values()), _PER_SOURCE)
    return sorted([mention for turn in rounds for mention in turn if mention][:limit], key=_order)


def _said(mention: _Mention) -> str:
    return _folded(mention.sentence.text)


@lru_cache(16_384)  # a sentence is compared several times for each thing that it names
def _folded(sentence: str) -> str:
    return plain(sentence).casefold()


def _links_to(text: str, target: str) -> bool:
    return f"[[{target}]]" in text or target in _targets(text)


@lru_cache(16_384)
def _targets(sentence: str) -> tuple[str, ...]:
    return tuple(link.target for link in links_in_value(sentence, 0))


def _order(mention: _Mention) -> tuple[int, str, int]:
    return -int(mention.place.date.replace("-", "") or 0), mention.place.path, mention.sentence.first
