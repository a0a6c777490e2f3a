"""Evidence that is no note: imports and assertions, and the owner's word on which imports to trust."""

import re
import sqlite3
from enum import StrEnum
from typing import Literal

import msgspec
from msgspec import Struct, field

from garner.index import log, mirrors
from garner.index.database import as_json, column
from garner.markdown.model import Block, Kind
from garner.rules.constitution import EVIDENCE_FOLDER
from garner.store.change import Body

SCHEMA = f"""
CREATE TABLE evidence (
    id TEXT PRIMARY KEY, ref TEXT NOT NULL, form TEXT NOT NULL, sender TEXT, calendar TEXT, series TEXT,
    version TEXT NOT NULL, at TEXT, actor TEXT, mirror TEXT
) WITHOUT ROWID;
CREATE INDEX evidence_by_ref ON evidence (ref);
CREATE INDEX evidence_by_series ON evidence (series) WHERE series IS NOT NULL;
CREATE TABLE trust (
    scope TEXT, value TEXT, id TEXT, granted INTEGER NOT NULL, at TEXT, actor TEXT, PRIMARY KEY (scope, value, id)
) WITHOUT ROWID;
CREATE INDEX trust_by_record ON trust (id);
{mirrors.SCHEMA}
"""

_PARAGRAPH = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)


class Form(StrEnum):
    MAIL = "mail"
    EVENT = "event"
    CONTACT = "contact"
    DOCUMENT = "document"
    ASSERTION = "assertion"
    CONVERSATION = "conversation"
    MIRRORED = "mirrored"


class Evidence(Body, frozen=True, kw_only=True):
    kind = "evidence"
    ref: str  # 16 hex digits from its content, so two machines that import one item make one item
    form: Form
    title: str
    text: str  # plain, with LF, and with secrets already redacted
    date: str
    date_from: str
    author: str | None = None
    origin: str = ""  # the name of the file that it came from
    private: bool = False
    sender: str | None = None  # case-folded, as is `calendar`: trust can cover either
    calendar: str | None = None
    series: str | None = None  # of the items that share one, only the highest `version` counts
    version: str = ""
    details: dict[str, str | list[str]] = field(default_factory=dict)  # what its facts are read from
    mirror: str | None = None  # the key of the git mirror that holds it; `origin` is then its path there

    @property
    def path(self) -> str:
        return path_of(self.ref)


Scope = Literal["item", "sender", "calendar"]


class Trust(Body, frozen=True):
    kind = "trust"
    scope: Scope
    values: tuple[str, ...]  # refs, addresses or calendar names


class Distrust(Trust, frozen=True):
    """Beats any trust until it is superseded."""

    kind = "distrust"


class Kept(Struct, frozen=True):
    item: Evidence
    at: str | None
    actor: str | None


class Word(Struct, frozen=True):
    """What the owner has said that covers an item, and when they first trusted it."""

    trusted_item: bool
    trusted_source: bool
    distrusted: bool
    at: str | None
    actor: str | None


class Judged(Struct, frozen=True):
    item: Evidence
    way: str | None
    vetted_at: str | None
    vetted_by: str | None
    recorded_at: str | None


def path_of(ref: str) -> str:
    return f"{EVIDENCE_FOLDER}/{ref}"


def ref_in(path: str) -> str | None:
    folder, _, ref = path.rpartition("/")
    return ref if folder == EVIDENCE_FOLDER else None


def load(db: sqlite3.Connection, ref: str) -> Kept | None:
    query = "SELECT body, at, actor FROM evidence JOIN records USING (id) WHERE ref = ? ORDER BY id LIMIT 1"
    row = db.execute(query, (ref,)).fetchone()
    return Kept(msgspec.json.decode(row[0], type=Evidence), row[1], row[2]) if row else None


def later_versions(db: sqlite3.Connection, item: Evidence) -> list[str]:
    query = "SELECT ref FROM evidence WHERE series = ? AND (version, ref) > (?, ?)"
    refs: list[str] = column(db, query, item.series, item.version, item.ref) if item.series else []
    return refs


def earlier_versions(db: sqlite3.Connection, item: Evidence) -> list[str]:
    """The latest first."""
    query = "SELECT ref FROM evidence WHERE series = ? AND (version, ref) < (?, ?) ORDER BY version DESC, ref DESC"
    refs: list[str] = column(db, query, item.series, item.version, item.ref) if item.series else []
    return refs


def word_on(db: sqlite3.Connection, item: Evidence) -> Word:
    rows = db.execute(
        """SELECT granted, scope, at, actor FROM trust WHERE (scope = 'item' AND value = ?)
        OR (scope = 'sender' AND value = ?) OR (scope = 'calendar' AND value = ?) ORDER BY at, id""",
        (item.ref, item.sender, item.calendar),
    ).fetchall()
    grants = [row for row in rows if row[0]]
    scopes = {scope for _, scope, _, _ in grants}
    at, actor = grants[0][2:] if grants else (None, None)
    return Word("item" in scopes, bool(scopes - {"item"}), len(grants) < len(rows), at, actor)


def paragraphs(text: str) -> list[Block]:
    """Imported text is never read as Markdown, so it has no properties, headings or links."""
    blocks, line, position = [], 1, 0
    for match in _PARAGRAPH.finditer(text):
        line += text.count("\n", position, match.start())
        blocks.append(Block(Kind.PARAGRAPH, match[0], line, line + match[0].count("\n"), ""))
        position = match.start()
    return blocks


def apply(db: sqlite3.Connection, records: set[str], everything: bool) -> set[str]:
    """Follow changed records. Returns the paths of the items to put through the gate again."""
    among = "id IN (SELECT value FROM json_each(?))"
    ids = as_json(sorted(records))
    items = db.execute(f"DELETE FROM evidence WHERE {among} RETURNING ref, series", (ids,)).fetchall()
    covered = set(column(db, f"DELETE FROM trust WHERE {among} RETURNING value", ids))
    ours = as_json([Evidence.kind, Trust.kind, Distrust.kind])
    wanted = column(
        db, f"SELECT id FROM records WHERE {among} AND +kind IN (SELECT value FROM json_each(?))", ids, ours
    )
    for record in log.in_force(db, wanted):
        if record.kind == Evidence.kind:
            item = msgspec.json.decode(record.body, type=Evidence)
            row = (item.ref, item.form, item.sender, item.calendar, item.series, item.version, record.at, record.actor)
            db.execute("INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (record.id, *row, item.mirror))
            items.append((item.ref, item.series))
        else:
            trust, granted = msgspec.json.decode(record.body, type=Trust), record.kind == Trust.kind
            rows = [(trust.scope, value, record.id, granted, record.at, record.actor) for value in trust.values]
            db.executemany("INSERT OR IGNORE INTO trust VALUES (?, ?, ?, ?, ?, ?)", rows)
            covered.update(trust.values)
    if keys := mirrors.apply(db, records):
        query = "SELECT ref, series FROM evidence WHERE mirror IN (SELECT value FROM json_each(?))"
        items += db.execute(query, (as_json(keys),)).fetchall()
    if covered or everything:
        listed = "IN (SELECT value FROM json_each(?1))"
        query = f"SELECT ref, series FROM evidence WHERE ?2 OR ref {listed} OR sender {listed} OR calendar {listed}"
        items += db.execute(query, (as_json(covered), everything)).fetchall()
    series = as_json({series for _, series in items if series})
    versions = column(db, "SELECT ref FROM evidence WHERE series IN (SELECT value FROM json_each(?))", series)
    return {path_of(ref) for ref in (*(ref for ref, _ in items), *versions)}
