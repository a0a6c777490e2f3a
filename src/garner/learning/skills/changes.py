"""A notice of each change to what agents are served. They are read off the journal, so no change can lack one."""

import msgspec
from msgspec import Struct

from garner.index import log
from garner.index.space import Space
from garner.learning.skills.records import Acknowledgement, Revision
from garner.rules.constitution import Action
from garner.store.protocol import Event

# For each event, the revision that it began; or if it began none, the one that it ended.
_CHANGES = """SELECT e.body, r.body, min(m.ends) FROM records r JOIN mentions m ON m.record = r.id
    JOIN events e ON e.id = m.event WHERE r.kind = ? AND e.at >= ? GROUP BY e.id ORDER BY e.at, e.rowid"""


class Notice(Struct, frozen=True):
    id: str  # of the change, which `undo` takes
    at: str
    skill: str
    revision: int
    text: str
    acknowledged: bool


def notices(space: Space, since: str = "") -> list[Notice]:
    """Oldest first, from a day or a UTC time on."""
    seen = {notice for _, said in log.decoded(space.db, Acknowledgement) for notice in said.notices}
    found = []
    for happened, body, ended in space.db.execute(_CHANGES, (Revision.kind, since)).fetchall():
        event, revision = msgspec.json.decode(happened, type=Event), msgspec.json.decode(body, type=Revision)
        text = f"{revision.name}: {_told(event, revision, ended)} by {event.actor} ({event.surface})"
        found.append(Notice(event.id, event.at, revision.name, revision.number, text, event.id in seen))
    return found


def _told(event: Event, revision: Revision, ended: bool) -> str:
    if ended:
        return f"revision {revision.number} taken back"
    if not revision.text:
        return "deleted"
    if event.action is Action.UNDO:
        return f"put back to revision {revision.number}"
    origin = f", from {revision.proposer}," if revision.act == "approved" else ""
    return f"revision {revision.number}{origin} {revision.act}"
