"""The weekly walk through what waits to be vetted. This file holds only what `status` needs, so that it loads fast."""

import sqlite3
import zlib
from datetime import datetime

from garner.index import database, log
from garner.index.space import Space

WALK = "harvest"  # the kind of record that a finished walk leaves


def last_harvest(db: sqlite3.Connection) -> str | None:
    """The local day of the latest walk on any machine, as YYYY-MM-DD."""
    at = max((record.at for record in log.of_kind(db, WALK) if record.at), default=None)
    return at and datetime.fromisoformat(at).astimezone().date().isoformat()


def waiting_count(space: Space) -> int:
    """How many items the walk would show. Call once the space is refreshed."""
    db = space.db
    (events,) = db.execute("SELECT count(*) FROM events").fetchone()
    state = f"{space.generation} {events} {zlib.crc32(database.get(db, 'policy') or b'')}"
    counted_in, _, number = (database.get(db, "harvest/waiting") or "").rpartition(" ")
    if counted_in != state:
        from garner.upkeep.harvest.waiting import survey

        number = len(survey(space).items)
        with space.writing():
            database.put(db, "harvest/waiting", f"{state} {number}")
    return int(number)
