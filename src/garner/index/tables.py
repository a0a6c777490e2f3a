"""Tables that later packages own. Each is made on first use, and filled from the backlogs."""

import zlib

from garner.errors import IndexDamagedError
from garner.index import database
from garner.index.space import Space

_TELL = "INSERT OR IGNORE INTO backlog SELECT name, {}.path FROM meta WHERE name GLOB 'followed/*'"
_FOLLOWED = f"""CREATE TRIGGER projected_came AFTER INSERT ON projected BEGIN {_TELL.format("new")}; END;
CREATE TRIGGER projected_went AFTER DELETE ON projected BEGIN {_TELL.format("old")}; END"""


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
    if is_following(space, follower):
        return sorted(database.take(space.db, f"followed/{follower}"))
    database.put(space.db, f"followed/{follower}", True)
    return database.column(space.db, "SELECT path FROM projected ORDER BY path")
