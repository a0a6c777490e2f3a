"""Tables that later packages own. Each is made on first use, and filled from the backlogs."""

import zlib

from garner.errors import IndexDamagedError
from garner.index import database
from garner.index.space import Space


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


def follow(space: Space, queue: str, table: str, key: str) -> None:
    """Fill a backlog with this column of each row that the table has now, and of each that comes or goes later."""
    tell = f"INSERT OR IGNORE INTO backlog SELECT '{queue}',"
    triggers = (
        f'CREATE TRIGGER "{queue} {table} {row}" AFTER {event} ON {table} BEGIN {tell} {row}.{key}; END'
        for event, row in (("INSERT", "new"), ("DELETE", "old"))
    )
    require(space, f"{queue} follows {table}", ";\n".join([*triggers, f"{tell} {key} FROM {table}"]))


def is_following(space: Space, follower: str) -> bool:
    return database.get(space.db, f"tables/rejudged/{follower} follows projected") is not None


def rejudged(space: Space, follower: str) -> list[str]:
    """The paths whose text or vetting has changed, or that have gone, since this follower last asked.

    Call within `space.writing()`, and act on them before it ends.
    """
    follow(space, f"rejudged/{follower}", "projected", "path")
    return database.take(space.db, f"rejudged/{follower}")
