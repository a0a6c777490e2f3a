"""Compiles the pages whose inputs changed, raises their cards, and records what they serve as revisions."""

import contextlib
from datetime import date

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner.errors import StaleError, VaultError
from garner.index import database
from garner.index.database import as_json, column
from garner.index.space import Space
from garner.knowledge import questions
from garner.knowledge.dossier import Dossier
from garner.knowledge.fact import Revision
from garner.knowledge.library import Library
from garner.knowledge.tables import PAGES_QUEUE
from garner.progress import counted
from garner.review import cards
from garner.rules.constitution import Action, Actor
from garner.rules.secrets import redact
from garner.store.change import Change


class Compiled(Struct, frozen=True):
    pages: int  # compiled again
    revisions: int  # recorded


def compile_pages(space: Space, actor: Actor) -> Compiled:
    """As the owner sees them. Call once the space is refreshed. It leaves the space ready to be written to."""
    library, db = Library(space, actor, date.today()), space.db
    handles: list[str] = []
    if database.has_backlog(db, PAGES_QUEUE) or _due(library):
        with space.writing():
            keys = database.take(db, PAGES_QUEUE)
            former = column(
                db, "SELECT handle FROM page_keys WHERE key IN (SELECT value FROM json_each(?))", as_json(keys)
            )
            handles = sorted({*former, *_due(library), *map(library.entities.handle, keys)})
            for handle in counted("Compiling pages", handles):
                _compile(library, handle)
            database.put(db, "compiled on", library.day)
    return Compiled(len(handles), _record(space, actor))


def _due(library: Library) -> list[str]:
    """A clock that was set back makes every page due."""
    set_back = (database.get(library.space.db, "compiled on") or "") > library.day
    return column(library.space.db, "SELECT handle FROM pages WHERE due <= ?", "~" if set_back else library.day)


def _compile(library: Library, handle: str) -> None:
    db = library.space.db
    db.execute("DELETE FROM pages WHERE handle = ?", (handle,))
    db.execute("DELETE FROM page_keys WHERE handle = ?", (handle,))
    if library.entities.handle(handle) != handle:
        cards.replace(db, handle, ())
        return
    entity = library.entities.get(handle)
    dossier = library.compile(entity)
    raised = list(questions.raised_by(library, dossier))
    cards.replace(db, handle, raised)
    unrecorded = _unrecorded(library, dossier)
    if dossier.values or raised or unrecorded or library.entities.is_named(handle):
        shows = bool(dossier.claims or dossier.past or dossier.upcoming or dossier.occasions)
        counts = (len(dossier.claims), shows, dossier.is_asserted, dossier.mentions)
        db.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (handle, dossier.type, *counts, dossier.due, unrecorded),
        )
        db.executemany("INSERT INTO page_keys VALUES (?, ?)", [(key, handle) for key in entity.keys])


def _unrecorded(library: Library, dossier: Dossier) -> bytes | None:
    """The revision to record, unless some machine already has. A page that never had a claim has no history."""
    revision, earlier = dossier.revision(), library.revisions(dossier.entity)
    if not (revision.claims or earlier) or any(old.revision == revision.revision for old in earlier):
        return None
    claims = tuple(replace(claim, value=redact(claim.value)) for claim in revision.claims)
    body = msgspec.json.encode(replace(revision, number=earlier[-1].number + 1 if earlier else 1, claims=claims))
    return None if library.forgotten.condemns(Revision.kind, body) else body


def _record(space: Space, actor: Actor) -> int:
    """History can wait: on a read-only vault, or in a race, the next compile records it."""
    rows = space.db.execute("SELECT handle, unrecorded FROM pages WHERE unrecorded IS NOT NULL").fetchall()
    if not rows:
        return 0
    change = Change(actor, Action.COMPILE)
    for _, body in rows:
        change.add_encoded(Revision.kind, body)
    with contextlib.suppress(VaultError, StaleError):
        space.commit(change)
        with space.writing():
            space.db.executemany("UPDATE pages SET unrecorded = NULL WHERE handle = ? AND unrecorded = ?", rows)
        space.refresh(scan=False)
        return len(rows)
    return 0
