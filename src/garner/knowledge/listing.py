"""The owner's content index. It is kept in the index, so that a change costs only the entries that it can bear on."""

from collections.abc import Iterator
from datetime import date
from functools import partial

import msgspec

from garner.index import analysis, database, tables
from garner.index.database import as_json, column
from garner.knowledge import listing_changes, listing_passages, views
from garner.knowledge.entities import Entity
from garner.knowledge.library import Library
from garner.knowledge.listing_changes import Cause
from garner.knowledge.mentions import Mentions
from garner.knowledge.names import name_key
from garner.knowledge.page import PageEntry
from garner.progress import stage

_VERSION = 1  # raise it when what an entry says, or what counts as a mention, changes
_BATCH = 100  # entries, after which other writers get their turn
_TERMS = "listing terms"
_AMONG = "IN (SELECT value FROM json_each(?))"

# There are two lists, with stubs and without. Each is made when it is first asked for.
_SCHEMA = """
CREATE TABLE listings (stubs INTEGER PRIMARY KEY);
CREATE TABLE listed (stubs INTEGER, handle TEXT, entry BLOB NOT NULL, PRIMARY KEY (stubs, handle)) WITHOUT ROWID;
CREATE TABLE listing_due (stubs INTEGER, key TEXT, PRIMARY KEY (stubs, key)) WITHOUT ROWID;
"""

_decode = msgspec.msgpack.Decoder(PageEntry).decode


def advance(library: Library, stubs: bool) -> int:
    """Work out some of the entries that are due, and return how many are left. Call once the pages are compiled."""
    space = library.space
    tables.require(space, "listing", _SCHEMA + listing_changes.SCHEMA)
    if _is_current(library, stubs):
        return 0
    with space.writing():  # another process may have changed things since the library was made
        library = Library(space, library.actor, date.fromisoformat(library.day))
        _find_due(library, stubs)
        _work_out(library, stubs)
        left: int = column(space.db, "SELECT count(*) FROM listing_due WHERE stubs = ?", stubs)[0]
    if report := stage("Listing pages"):
        done = column(space.db, "SELECT count(*) FROM listed WHERE stubs = ?", stubs)[0]
        report(done, done + left)
    return left


def entries(library: Library, stubs: bool) -> list[PageEntry]:
    """Call once the pages are compiled."""
    while advance(library, stubs):
        pass
    stored = column(library.space.db, "SELECT entry FROM listed WHERE stubs = ? ORDER BY handle", stubs)
    return sorted(map(_decode, stored), key=lambda entry: entry.name.casefold())


def _terms(library: Library) -> str:
    return f"{_VERSION} {library.space.policy.language} {as_json(library.tiers)} {library.actor.sees_private}"


def _is_current(library: Library, stubs: bool) -> bool:
    db = library.space.db
    query = "SELECT 1 FROM listings WHERE stubs = ?1 AND NOT EXISTS (SELECT 1 FROM listing_due WHERE stubs = ?1)"
    is_made = database.get(db, _TERMS) == _terms(library) and column(db, query, stubs)
    return bool(is_made) and not listing_changes.any_waiting(db)


def _find_due(library: Library, stubs: bool) -> None:
    db = library.space.db
    if database.get(db, _TERMS) != _terms(library) or listing_changes.are_too_many(db):
        for table in ("listings", "listed", "listing_due", *listing_changes.TABLES):
            db.execute(f"DELETE FROM {table}")
        database.put(db, _TERMS, _terms(library))
        listing_passages.remember_all(db)
    touched = as_json(listing_changes.take(library))
    db.execute(f"DELETE FROM listed WHERE stubs IN (0, 1) AND handle {_AMONG}", (touched,))
    db.execute(f"DELETE FROM listing_causes WHERE handle {_AMONG}", (touched,))
    db.execute("INSERT OR IGNORE INTO listing_due SELECT stubs, value FROM listings, json_each(?)", (touched,))
    if db.execute("INSERT OR IGNORE INTO listings VALUES (?)", (stubs,)).rowcount:
        every = as_json(handle for handle, _ in views.compiled_subjects(library, stubs))
        db.execute("INSERT INTO listing_due SELECT ?, value FROM json_each(?)", (stubs, every))


def _work_out(library: Library, stubs: bool) -> None:
    db = library.space.db
    due = column(db, "SELECT key FROM listing_due WHERE stubs = ? LIMIT ?", stubs, _BATCH)
    db.execute(f"DELETE FROM listing_due WHERE stubs = ? AND key {_AMONG}", (stubs, as_json(due)))
    for handle, row in views.compiled_subjects(library, stubs, _leading_to(library, due)):
        mentioned, asked = Mentions(library, entity := library.entities.get(handle)), list[Entity]()
        if entry := views.entry(library, mentioned, row, stubs, partial(_has_claims_on, library, entity, asked)):
            db.execute("INSERT OR REPLACE INTO listed VALUES (?, ?, ?)", (stubs, handle, msgspec.msgpack.encode(entry)))
        causes = [(*cause, handle) for cause in _causes(library, mentioned, asked)]
        database.insert(db, "INSERT OR IGNORE INTO listing_causes", causes)


def _leading_to(library: Library, handles: list[str]) -> set[str]:
    """These, and the names that were merged into them, since links to such a name can earn the page."""
    merged, wanted = column(library.space.db, "SELECT key FROM page_records WHERE kind = 'merge'"), set(handles)
    return wanted.union(key for key in merged if library.entities.handle(key) in wanted)


def _has_claims_on(library: Library, entity: Entity, asked: list[Entity]) -> bool:
    asked += library.entities.subjects_of_facts_naming(entity)
    return bool(library.incoming(entity))


def _causes(library: Library, mentioned: Mentions, asked: list[Entity]) -> Iterator[tuple[Cause, str | int, str]]:
    """What an entry, or the lack of one, rests on."""
    entity = mentioned.entity
    yield from ((Cause.KEY, key, "") for one in (entity, *asked) for key in one.keys)
    yield from ((Cause.PASSAGE, number, "") for number in mentioned.passages_read())
    for name in mentioned.names_looked_up():
        yield Cause.LONGER_NAME, name_key(name), ""
        if words := analysis.terms(name, library.space.policy.language):
            yield Cause.WORDS, max(words, key=len), as_json(words)
