"""What other sources say of an entity, in their own sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from msgspec import Struct

from garner.index import analysis, documents, files, words
from garner.index.database import as_json
from garner.index.evidence import Form, ref_in
from garner.index.prose import plain
from garner.knowledge.leads import SUMMARIES, lead
from garner.knowledge.named import Name
from garner.knowledge.names import name_key
from garner.knowledge.sentences import Sentence, is_prose, is_whole, split
from garner.markdown.inline import links_in_value
from garner.markdown.model import Kind, Link
from garner.rules.receipt import Hit

if TYPE_CHECKING:
    from garner.knowledge.entities import Entity
    from garner.knowledge.library import Library

__all__ = ["count", "lead", "sentences"]

_NOMINEES_TO_SHOW = 1000  # passages for each name
_NOMINEES_TO_COUNT = 60
_SAMPLE = 60  # passages from which to tell a name from a common word
_PER_SOURCE = 3
_STRUCTURED = (Form.ASSERTION, Form.EVENT, Form.CONTACT)  # all that these say is on the page as facts
_LIKE_A_PROPERTY = re.compile(r"[^:\n]{1,60}::?\s")
_IN_TIERS = "tier IN (SELECT value FROM json_each(?))"


class _Passage(Struct, frozen=True, gc=False):
    document: int
    path: str
    type: str
    date: str
    first: int
    heading: str
    text: str


class _Mention(Struct, frozen=True, gc=False):
    passage: _Passage
    sentence: Sentence


_PASSAGE = "SELECT documents.id, documents.path, documents.type, date, first, heading, text"


def sentences(library: Library, entity: Entity, limit: int) -> list[Hit]:
    """Newest first. No source gives a second sentence until every source has given one."""
    by_source: defaultdict[int, list[_Mention]] = defaultdict(list)
    seen = set()
    for mention in sorted(_mentions(library, entity, _NOMINEES_TO_SHOW, limit * _PER_SOURCE), key=_order):
        if (said := plain(mention.sentence.text).casefold()) not in seen:
            seen.add(said)
            by_source[mention.passage.document].append(mention)
    rounds = islice(zip_longest(*by_source.values()), _PER_SOURCE)
    chosen = sorted([mention for turn in rounds for mention in turn if mention][:limit], key=_order)
    sources = documents.by_id(library.space.db, {mention.passage.document for mention in chosen}, library.tiers)
    return [_cite(library, sources[mention.passage.document], mention) for mention in chosen]


def count(library: Library, entity: Entity, most: int) -> int:
    """The other sources with a sentence to show, so that a count never promises an empty page."""
    sources: set[str] = set()
    for mention in _mentions(library, entity, _NOMINEES_TO_COUNT, most):
        sources.add(mention.passage.path)
        if len(sources) >= most:
            break
    return min(len(sources), most)


def _mentions(library: Library, entity: Entity, nominees: int, sources: int) -> Iterator[_Mention]:
    yield from _from_first(sources, _linking(library, entity))
    for spelling in dict.fromkeys((entity.name, *entity.aliases)):
        longer = [key for key, _ in library.entities.starting(name_key(spelling) + " ") if key not in entity.keys]
        name = Name(spelling, entity.kind, entity.note is not None, longer)
        if name.is_findable(library.space.policy.language):
            yield from _from_first(sources, _naming(library, entity, name, nominees))


def _from_first(sources: int, mentions: Iterator[_Mention]) -> Iterator[_Mention]:
    seen = set()
    for mention in mentions:
        seen.add(mention.passage.document)
        if len(seen) > sources:
            return
        yield mention


def _linking(library: Library, entity: Entity) -> Iterator[_Mention]:
    db = library.space.db
    links = db.execute(
        f"""SELECT documents.id, source, line, target, wiki FROM links CROSS JOIN documents ON path = source
        WHERE key IN (SELECT value FROM json_each(?)) AND source IS NOT ? AND {_IN_TIERS}
        ORDER BY date DESC, source, line""",
        (as_json(entity.keys), entity.note, as_json(library.tiers)),
    )
    for number, source, line, target, wiki in links.fetchall():
        if library.entities.linked(Link(target, line, wiki=bool(wiki)), source) != entity:
            continue
        query = f"""{_PASSAGE} FROM documents, passages
            WHERE documents.id = ? AND passages.id BETWEEN ? AND ? AND ? BETWEEN first AND last"""
        for row in db.execute(query, (number, *documents.passage_range(number), line)).fetchall():
            passage = _Passage(*row)
            for sentence in _sentences(library, passage):
                if line in sentence.lines and _links_to(sentence.text, target) and is_prose(sentence.text):
                    yield _Mention(passage, sentence)


def _sentences(library: Library, passage: _Passage) -> Iterator[Sentence]:
    """Of properties, only a summary is prose. A passage doesn't say that it holds them, so its note is asked."""
    is_suspect = not passage.heading and _LIKE_A_PROPERTY.match(passage.text)
    file = files.load(library.space.db, passage.path) if is_suspect else None
    properties = [block for block in file.note.blocks if block.kind is Kind.PROPERTY] if file else []
    skipped = {
        line for block in properties if block.name not in SUMMARIES for line in range(block.first, block.last + 1)
    }
    return (sentence for sentence in split(passage.text, passage.first) if sentence.first not in skipped)


def _links_to(text: str, target: str) -> bool:
    return f"[[{target}]]" in text or any(link.target == target for link in links_in_value(text, 0))


def _naming(library: Library, entity: Entity, name: Name, nominees: int) -> Iterator[_Mention]:
    passages = _holding(library, entity, name.name, nominees)
    if not name.learn(passage.text for passage in passages[:_SAMPLE]):
        return
    for passage in sorted(passages, key=lambda passage: passage.date, reverse=True):
        if not (ref_in(passage.path) and passage.type in _STRUCTURED) and name.is_in(passage.text):
            for sentence in _sentences(library, passage):
                if name.is_in(sentence.text) and is_prose(sentence.text) and is_whole(sentence.text):
                    yield _Mention(passage, sentence)


def _holding(library: Library, entity: Entity, name: str, most: int) -> list[_Passage]:
    """Passages of other sources that the word index finds the name in, best first."""
    space = library.space
    phrase = tuple(analysis.terms(name, space.policy.language))
    own = [number for (number,) in space.db.execute("SELECT id FROM documents WHERE path = ?", (entity.note,))]
    readers = filter(None, (words.reader(space, tier) for tier in library.tiers)) if phrase else ()
    ids = [number for reader in readers for number in reader.best({phrase: 1}, most, None, own)]
    query = f"""{_PASSAGE} FROM json_each(?) AS wanted CROSS JOIN passages ON passages.id = wanted.value
        CROSS JOIN documents ON documents.id = passages.id >> {documents.PASSAGE_BITS} WHERE {_IN_TIERS}"""
    return [_Passage(*row) for row in space.db.execute(query, (as_json(ids), as_json(library.tiers)))] if ids else []


def _order(mention: _Mention) -> tuple[int, str, int]:
    return -int(mention.passage.date.replace("-", "") or 0), mention.passage.path, mention.sentence.first


def _cite(library: Library, source: documents.Document, mention: _Mention) -> Hit:
    sentence = mention.sentence
    return source.cite(library.space.name, sentence.text, (sentence.first, sentence.last), mention.passage.heading)
