"""The git branches that the owner named as sources of truth, and the commit that each is synced as of."""

import sqlite3
from urllib.parse import quote

import msgspec

from garner.index import log
from garner.index.database import as_json, column
from garner.rules.receipt import Mirrored
from garner.store.change import Body

SCHEMA = """
CREATE TABLE mirror_records (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, kind TEXT NOT NULL, rank INTEGER NOT NULL, at TEXT, actor TEXT
) WITHOUT ROWID;
"""


class About(Body, frozen=True):
    key: str  # a digest of a mirror's name, repository, branch and folders


class Mirror(About, frozen=True):
    """It says where files came from. No machine fetches from what it says."""

    kind = "mirror"
    name: str
    repository: str  # without credentials
    branch: str
    link: str  # with {path}, and perhaps {commit}
    folders: tuple[str, ...] = ()
    private: bool = False


class Stamp(About, frozen=True):
    kind = "mirror-stamp"
    commit: str
    depth: int  # how many commits lead up to it
    rules: str  # a digest of the policy that the files were read under
    held: str  # a digest of those that were kept, and of what was forgotten


class Failure(About, frozen=True):
    """From the first sync that failed until one succeeds. Why is not kept, as git's words may hold an address."""

    kind = "mirror-failure"


def in_force[Said: About](
    db: sqlite3.Connection, kind: type[Said], key: str | None = None
) -> list[tuple[log.InForce, Said]]:
    """Of rival stamps the older commit comes first, since every file is at least that new."""
    rows = db.execute(
        """SELECT id, m.kind, body, at, actor FROM mirror_records m JOIN records USING (id)
        WHERE m.kind = ?1 AND (?2 IS NULL OR key = ?2) ORDER BY rank, id""",
        (kind.kind, key),
    )
    return [(log.InForce(*row), msgspec.json.decode(row[2], type=kind)) for row in rows]


def receipt(db: sqlite3.Connection, key: str, file: str, last_commit: str) -> Mirrored | None:
    """Read when a file is cited, so that a new stamp makes no new documents."""
    for _, mirror in in_force(db, Mirror, key):
        for record, stamp in in_force(db, Stamp, key):
            url = mirror.link.replace("{commit}", last_commit).replace("{path}", quote(file))
            return Mirrored(mirror.name, file, url, mirror.branch, stamp.commit, record.at or "")
    return None


def named_by(db: sqlite3.Connection, key: str) -> tuple[log.InForce, Mirror] | None:
    """None without a stamp too, as a receipt would then be short of one."""
    return next(iter(in_force(db, Mirror, key)), None) if in_force(db, Stamp, key) else None


def removed(db: sqlite3.Connection) -> set[str]:
    """The keys of the mirrors that were ever removed or replaced."""
    bodies = dict(db.execute("SELECT id, body FROM records WHERE kind = ?", (Mirror.kind,)))
    return {msgspec.json.decode(bodies[record], type=Mirror).key for record in log.superseded(db, bodies)}


def apply(db: sqlite3.Connection, records: set[str]) -> set[str]:
    """Follow changed records. Returns the keys of the mirrors whose files are to be judged again."""
    among, ids = "id IN (SELECT value FROM json_each(?))", as_json(sorted(records))
    kinds = as_json(said.kind for said in (Mirror, Stamp, Failure))
    before = _states(db)
    db.execute(f"DELETE FROM mirror_records WHERE {among}", (ids,))
    query = f"SELECT id FROM records WHERE {among} AND +kind IN (SELECT value FROM json_each(?))"
    for record in log.in_force(db, column(db, query, ids, kinds)):
        body = msgspec.json.decode(record.body)
        row = (record.id, body["key"], record.kind, body.get("depth", 0), record.at, record.actor)
        db.execute("INSERT INTO mirror_records VALUES (?, ?, ?, ?, ?, ?)", row)
    return {key for key, _ in before ^ _states(db)}


def _states(db: sqlite3.Connection) -> set[tuple[str, str]]:
    query = """SELECT key, id FROM mirror_records WHERE kind = ?
        AND key IN (SELECT key FROM mirror_records WHERE kind = ?)"""
    return set(db.execute(query, (Mirror.kind, Stamp.kind)))
