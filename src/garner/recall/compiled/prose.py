"""A page's prose: the sentences of its own note, and those that mention it elsewhere."""

import re
from collections.abc import Iterator

from garner.index import documents
from garner.index.evidence import ref_in
from garner.index.prose import plain
from garner.knowledge import mentions
from garner.knowledge.conventions.values import LINK
from garner.knowledge.entities import Entity
from garner.knowledge.library import Library
from garner.knowledge.names import note_key
from garner.knowledge.sentences import is_prose, split
from garner.markdown.dates import read_date
from garner.markdown.inline import links_in_value
from garner.recall.compiled.points import Sentence
from garner.recall.corpus import STATED_DATES
from garner.rules.receipt import Hit

_MOST_MENTIONS = 200
_HEADER = re.compile(r"(?:Subject|From|To|Cc): ")
_DATED_LINE = re.compile(r"(\d{4}-\d\d-\d\d)[\s:|—–-]+")


def sentences(library: Library, entity: Entity) -> list[Sentence]:
    hits = [*_own(library, entity.note), *mentions.sentences(library, entity, _MOST_MENTIONS)]
    return [_sentence(library, hit) for hit in hits if not (ref_in(hit.path) and _HEADER.match(hit.text))]


def _own(library: Library, path: str | None) -> Iterator[Hit]:
    db = library.space.db
    for number, document in documents.by_path(db, path, library.tiers).items() if path else ():
        query = "SELECT first, heading, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
        for first, heading, text in db.execute(query, documents.passage_range(number)).fetchall():
            for one in split(text, first):
                if is_prose(one.text):
                    yield document.cite(library.space.name, one.text, (one.first, one.last), heading)


def _sentence(library: Library, hit: Hit) -> Sentence:
    is_import = bool(ref_in(hit.path))
    text, day = plain(hit.text), hit.date if is_import or hit.date_from in STATED_DATES else None
    if (dated := _DATED_LINE.match(text)) and (own_day := read_date(dated[1])):
        text, day = text[dated.end() :], own_day
    if is_import:
        return Sentence(text, text, day, "", "", {}, hit)
    page, linked = library.entities.get(note_key(hit.path)), dict[str, str]()

    def by_name(written: re.Match[str]) -> str:
        for link in links_in_value(written[0], 0):
            entity = library.entities.linked(link, hit.path)
            name = entity.name if entity.note else plain(written[0])
            # A link to a note that nobody has written still tells its folder.
            linked[name] = entity.kind or link.target.rpartition("/")[0].rpartition("/")[2]
            return name
        return written[0]

    spelled_out = _DATED_LINE.sub("", plain(re.sub(LINK, by_name, hit.text)), count=1)
    return Sentence(text, spelled_out, day, page.name, page.kind, linked, hit)
