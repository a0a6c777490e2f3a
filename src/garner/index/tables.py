"""Tables that later packages own. Each is made on first use, and filled from the backlogs."""

import zlib

from garner.errors import IndexDamagedError
from garner.index import database
from garner.index.space import Space

_FOLLOWED = "CREATE TABLE followed (follower TEXT, path TEXT, digest BLOB, PRIMARY KEY (follower, path)) WITHOUT ROWID"


def require(space: Space, name: str, schema: str) -> None:
    marker, version = f"tables/{name}", zlib.crc32(schema.encode())
    if database.get(space.db, marker) is None:
        with space.writing():
            if database.get(space.db, marker) is None:
                for statement in schema.split(";\n"):
                    space.db.execute(statement)
                database.put(space.db, marker, version)
    if database.get(space.db, marker) != version:
        raise IndexDamagedError("The index is of another version.")


def is_following(space: Space, follower: str) -> bool:
    return database.get(space.db, f"followed/{follower}") is not None


def rejudged(space: Space, follower: str) -> list[str]:
    """The paths whose text or vetting has changed, or that have gone, since this follower last asked.

    Call within `space.writing()`, and act on them before it ends.
    """
    require(space, "followed", _FOLLOWED)
    db = space.db
    if database.get(db, f"followed/{follower}") == space.generation:
        return []
    gone = "DELETE FROM followed WHERE follower = ? AND path NOT IN (SELECT path FROM projected) RETURNING path"
    changed = """INSERT OR REPLACE INTO followed SELECT ?1, path, digest FROM projected p WHERE NOT EXISTS
        (SELECT 1 FROM followed WHERE follower = ?1 AND path = p.path AND digest = p.digest) RETURNING path"""
    database.put(db, f"followed/{follower}", space.generation)
    return sorted([*database.column(db, gone, follower), *database.column(db, changed, follower)])
