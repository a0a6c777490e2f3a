"""The rows of the knowledge layer. Like the rest of the index, they can be rebuilt at any time."""

import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from garner.index import tables
from garner.index.database import as_json
from garner.index.space import Space
from garner.knowledge.fact import Fact
from garner.review import cards
from garner.store.change import Body

PAGES_QUEUE = "pages"  # keys whose entity must be compiled again
# The ranks of names. The lowest wins, and the first two are equals.
FILE_NAME, OWN_NAME, NOTE_ALIAS, OTHER_NAME, OTHER_ALIAS = range(5)

_SCHEMA = """
CREATE TABLE facts (source TEXT NOT NULL, subject TEXT NOT NULL, object TEXT, private INTEGER NOT NULL, body BLOB);
CREATE INDEX facts_by_source ON facts (source);
CREATE INDEX facts_by_subject ON facts (subject);
CREATE INDEX facts_by_object ON facts (object) WHERE object IS NOT NULL;
-- The content index: each name, and the note or the other name that it stands for.
CREATE TABLE names (
    key TEXT NOT NULL, rank INTEGER NOT NULL, target TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
    source TEXT NOT NULL, private INTEGER NOT NULL
);
CREATE INDEX names_by_key ON names (key);
CREATE INDEX names_by_target ON names (target);
CREATE INDEX names_by_source ON names (source);
CREATE TABLE links (
    key TEXT NOT NULL, source TEXT NOT NULL, line INTEGER NOT NULL, target TEXT NOT NULL, wiki INTEGER NOT NULL,
    private INTEGER NOT NULL
);
CREATE INDEX links_by_key ON links (key);
CREATE INDEX links_by_source ON links (source);
-- Records in force about a subject: proposals, decisions, merges, pins and revisions.
CREATE TABLE page_records (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, other TEXT, at TEXT
) WITHOUT ROWID;
CREATE INDEX page_records_by_key ON page_records (key, kind);
CREATE INDEX page_records_by_other ON page_records (other) WHERE other IS NOT NULL;
CREATE INDEX merges ON page_records (id) WHERE kind = 'merge';
CREATE TABLE pages (
    handle TEXT PRIMARY KEY, type TEXT NOT NULL, claims INTEGER NOT NULL, shows INTEGER NOT NULL,
    asserted INTEGER NOT NULL, sources INTEGER NOT NULL, due TEXT NOT NULL, unrecorded BLOB
);
CREATE INDEX pages_by_due ON pages (due);
CREATE INDEX unrecorded_pages ON pages (handle) WHERE unrecorded IS NOT NULL;
CREATE TABLE page_keys (key TEXT, handle TEXT, PRIMARY KEY (key, handle)) WITHOUT ROWID;
CREATE INDEX page_keys_by_handle ON page_keys (handle);
"""

decode_fact = msgspec.msgpack.Decoder(Fact).decode


def require(space: Space) -> None:
    tables.require(space, "cards", cards.SCHEMA)
    tables.require(space, "knowledge", _SCHEMA)


def records_about[Said: Body](
    db: sqlite3.Connection, keys: Iterable[str], kind: type[Said]
) -> Iterator[tuple[str, str, Said]]:
    """The id, time and body of each, in order of id."""
    # Were the kind a parameter, SQLite would plan the query again at each call, to see if `merges` applies.
    query = f"""SELECT p.id, ifnull(at, ''), body FROM json_each(?) j
        CROSS JOIN page_records p ON p.key = j.value AND p.kind = '{kind.kind}' JOIN records r ON r.id = p.id"""
    # There are seldom any, and SQLite's sorter takes longer to set up than the look-up does.
    for record, at, body in sorted(db.execute(query, (as_json(keys),))):
        yield record, at, msgspec.json.decode(body, type=kind)
