"""Which entries of the content index a change can bear on. Once there is such an index, triggers note each change."""

import sqlite3
from collections.abc import Iterable, Iterator
from enum import IntEnum

import msgspec

from garner.index import analysis, documents
from garner.index.database import as_json, column
from garner.knowledge import listing_passages
from garner.knowledge.library import Library
from garner.knowledge.names import note_key

_MOST_NEW_DOCUMENTS = 2000  # with more, hardly an entry is left standing
_AMONG = "IN (SELECT value FROM json_each(?))"


class Cause(IntEnum):
    KEY = 0  # a fact, a link, a page or a note with this key changes
    PASSAGE = 1  # this one goes
    LONGER_NAME = 2  # a name that begins with this one comes or goes
    WORDS = 3  # a new passage has this word, and the others of the name


def _on(table: str, statement: str, when: str = "1") -> str:
    return "".join(
        f"CREATE TRIGGER listing_{table}_{row} AFTER {event} ON {table} WHEN {when.format(row=row)} "
        f"BEGIN {statement.format(row=row, sign=sign)}; END;\n"
        for event, row, sign in (("INSERT", "new", 1), ("DELETE", "old", -1))
    )


_NOTE = "INSERT OR IGNORE INTO listing_changes VALUES"
_NET = """INSERT INTO listing_nets VALUES ({}, {{sign}})
    ON CONFLICT (kind, key, target, rest) DO UPDATE SET net = net + excluded.net"""
_NAME = "'name', {row}.key, {row}.target, json_array({row}.rank, {row}.name, {row}.kind, {row}.private)"
_LINK = "'link', {row}.key, {row}.target, json_array({row}.source, {row}.wiki, {row}.private)"
TABLES = ("listing_causes", "listing_changes", "listing_nets", listing_passages.TABLE)
SCHEMA = f"""{listing_passages.SCHEMA};
CREATE TABLE listing_causes (
    cause INTEGER, value, words TEXT, handle TEXT, PRIMARY KEY (cause, value, words, handle)
) WITHOUT ROWID;
CREATE INDEX listing_causes_by_handle ON listing_causes (handle);
CREATE TABLE listing_changes (kind TEXT, value NOT NULL, PRIMARY KEY (kind, value)) WITHOUT ROWID;
-- An edited note's names and links go and come back, which nets to nothing.
CREATE TABLE listing_nets (
    kind TEXT, key TEXT, target TEXT, rest TEXT, net INTEGER, PRIMARY KEY (kind, key, target, rest)
) WITHOUT ROWID;
{_on("names", _NET.format(_NAME))}
{_on("links", _NET.format(_LINK))}
{_on("pages", _NOTE + " ('key', {row}.handle)")}
{_on("facts", _NOTE + " ('key', {row}.subject), ('value', {row}.object)")}
{_on("documents", _NOTE + " ('path', {row}.path), ('{row} document', {row}.id)")}
{_on("page_records", _NOTE + " ('merge', {row}.key), ('merge', {row}.other)", "{row}.kind = 'merge'")}
"""


def any_waiting(db: sqlite3.Connection) -> bool:
    return bool(column(db, "SELECT 1 FROM listing_changes UNION ALL SELECT 1 FROM listing_nets LIMIT 1"))


def are_too_many(db: sqlite3.Connection) -> bool:
    return len(column(db, "SELECT 1 FROM listing_changes WHERE kind = 'new document'")) > _MOST_NEW_DOCUMENTS


def take(library: Library) -> set[str]:
    """The handles, old and new, whose entries must be worked out again."""
    db, entities = library.space.db, library.entities

    def changed(kind: str) -> list[str]:
        return column(db, "DELETE FROM listing_changes WHERE kind = ? RETURNING value", kind)

    def netted(kind: str) -> list[tuple[str, str]]:
        rows = db.execute("DELETE FROM listing_nets WHERE kind = ? RETURNING key, target, net", (kind,))
        return [(key, target) for key, target, net in rows if net]

    names = netted("name")
    values = changed("value")
    keys = {*changed("key"), *(key for key, _ in netted("link")), *values, *map(note_key, changed("path"))}
    keys.update(column(db, f"SELECT target FROM names WHERE key {_AMONG}", as_json(values)))
    keys |= _connected(db, {*changed("merge"), *(key for pair in names for key in pair)})
    beginnings = {key[:end] for key, _ in names for end, letter in enumerate(key) if letter == " "}
    return {
        *keys,
        *map(entities.handle, keys),
        *_resting_on(db, Cause.KEY, keys),
        *_resting_on(db, Cause.LONGER_NAME, beginnings),
        *_unsettled_by_text(library, changed("old document"), changed("new document")),
    }


def _connected(db: sqlite3.Connection, keys: set[str]) -> set[str]:
    """What a key stands for depends on the keys that names and merges join it to, and on no others."""
    query = """WITH RECURSIVE joined(key) AS (SELECT value FROM json_each(?)
        UNION SELECT target FROM joined CROSS JOIN names ON names.key = joined.key
        UNION SELECT names.key FROM joined CROSS JOIN names ON target = joined.key
        UNION SELECT other FROM joined CROSS JOIN page_records p ON p.key = joined.key AND kind = 'merge'
        UNION SELECT p.key FROM joined CROSS JOIN page_records p ON other = joined.key AND kind = 'merge')
        SELECT key FROM joined"""
    return set(column(db, query, as_json(keys)))


def _resting_on(db: sqlite3.Connection, cause: Cause, values: Iterable[str | int]) -> list[str]:
    return column(db, f"SELECT handle FROM listing_causes WHERE cause = ? AND value {_AMONG}", cause, as_json(values))


def _unsettled_by_text(library: Library, old: list[str], new: list[str]) -> Iterator[str]:
    """An edit replaces a whole document, but only the passages that differ count."""
    db = library.space.db
    edit = listing_passages.compare(db, old, new)
    yield from _resting_on(db, Cause.PASSAGE, edit.gone)
    renumber = f"UPDATE OR IGNORE listing_causes SET value = ?2 WHERE cause = {Cause.PASSAGE} AND value = ?1"
    db.executemany(renumber, edit.renumbered)
    for number, document in documents.by_id(db, edit.added, library.tiers).items():
        yield from _named_in(library, document, edit.added[number])


def _named_in(library: Library, document: documents.Document, passages: list[int]) -> Iterator[str]:
    """The handles of all that these passages may mention."""
    db, language = library.space.db, library.space.policy.language
    texts = [document.path, document.title, document.summary, *document.aliases, *document.tags]
    texts += column(db, f"SELECT heading || ' ' || text FROM passages WHERE id {_AMONG}", as_json(passages))
    words = {word for text in texts for word in analysis.terms(text, language)}
    query = f"SELECT words, handle FROM listing_causes WHERE cause = ? AND value {_AMONG}"
    for name, handle in db.execute(query, (Cause.WORDS, as_json(words))).fetchall():
        if words.issuperset(msgspec.json.decode(name)):
            yield handle
    query = f"SELECT key FROM passages JOIN links ON source = ? AND line BETWEEN first AND last WHERE id {_AMONG}"
    yield from _resting_on(db, Cause.KEY, column(db, query, document.path, as_json(passages)))
