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
