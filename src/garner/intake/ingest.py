"""Keeping items as evidence: each once, in batches, and unvetted unless the owner trusts them."""

import sqlite3
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from garner.index import evidence
from garner.index.database import as_json, column
from garner.index.evidence import Evidence
from garner.index.forgotten import Forgotten
from garner.index.gate import is_suppressed, judge_evidence
from garner.index.space import Space
from garner.intake.formats.common import Problem as Problem
from garner.intake.formats.common import Unread
from garner.intake.reading import Found
from garner.intake.versions import placed
from garner.review.trust import Cover, distrusted, distrusted_source, grant
from garner.rules.constitution import Action, Actor, Way
from garner.store.change import Change

BATCH_ITEMS = 500
_BATCH_CHARACTERS = 2_000_000

# Runs a step on the space as it is now, and again if another writer gets in first.
Deciding = Callable[[Callable[[Space], None]], None]


class Choices(Struct, frozen=True):
    trust: bool = False
    cover: Cover = Cover()  # if it names anything, trust is in that alone
    private: bool = False


class Ingested(Struct):
    added: int = 0
    known: int = 0
    failed: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    withheld: int = 0  # items and turns that the policy keeps out
    forgotten: int = 0  # left out, since the owner had them erased
    removed: int = 0  # events that have gone from a named source
    trusted: int = 0  # of the items, those that may now be cited
    paths: list[str] = field(default_factory=list)  # of the items, added or known
    calendars: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)  # an id to undo for each batch; the last holds the trust
    id: str | None = None  # the last of them
    source: str | None = None  # the name that it is kept under

    @property
    def read_any(self) -> bool:
        return bool(self.added or self.known or self.forgotten or self.removed or self.withheld)


class Import:
    """One run. `earlier` is what a named source held last time; `by_hand`, whether the owner started this run."""

    def __init__(self, actor: Actor, choices: Choices, earlier: Collection[str] = (), by_hand: bool = True) -> None:
        self._actor, self._choices, self._earlier, self._by_hand = actor, choices, earlier, by_hand
        self.result = Ingested()
        self.events: dict[str, str] = {}  # the series of each event that was read, by its ref
        self.unreadable: set[str | None] = set()  # series; None stands for a file that may have held any
        self._refs: dict[str, None] = {}
        self._to_trust: list[str] = []

    def run(self, found: Iterable[Found], deciding: Deciding, gone: Callable[[], Collection[str]] = tuple) -> Ingested:
        """`gone` is asked, once all is read, for the series that no longer count."""
        batch: list[Evidence] = []
        transcripts: list[Path] = []
        size = 0
        for path, item in found:
            if isinstance(item, Path):
                transcripts.append(item)
                continue
            if isinstance(item, Unread):
                self._note_unread(path, item)
                continue
            if len(batch) >= BATCH_ITEMS or size > _BATCH_CHARACTERS:
                deciding(partial(self._commit, batch, None))
                batch, size = [], 0
            self._note_read(item)
            batch.append(replace(item, private=True) if self._choices.private else item)
            size += len(item.text)
        if transcripts:
            self._stage(transcripts, deciding)
        deciding(partial(self._commit, batch, gone()))
        deciding(self._count_trusted)
        self.result.paths = [evidence.path_of(ref) for ref in self._refs]
        return self.result

    def _stage(self, transcripts: list[Path], deciding: Deciding) -> None:
        from garner.intake.transcripts.staging import Staging

        staging = Staging(self._actor, deciding, self._choices.private)
        for path in transcripts:
            staging.read(path, again=True)
        staged, refs, result = staging.finish(), list(staging.refs), self.result
        result.changes += staged.changes
        result.id = result.changes[-1] if result.changes else None
        for start in range(0, len(refs), BATCH_ITEMS):
            deciding(partial(self._take_staged, refs[start : start + BATCH_ITEMS]))
        result.added, result.known = result.added + staged.added, result.known - staged.added
        result.failed += staged.failed
        result.skipped += staged.skipped
        result.warnings += staged.warnings
        result.forgotten += staged.forgotten
        result.withheld += staged.off_limits + staged.suppressed

    def _take_staged(self, refs: list[str], space: Space) -> None:
        """As items known already, so that trust and privacy reach them as they do any other."""
        items = [kept.item for ref in refs if (kept := evidence.load(space.db, ref))]
        self._commit([replace(item, private=item.private or self._choices.private) for item in items], None, space)

    def _note_unread(self, path: str, unread: Unread) -> None:
        (self.result.failed if unread.is_fault else self.result.skipped).append(Problem(path, unread.cause))
        if unread.is_fault:
            self.unreadable.add(unread.series)

    def _note_read(self, item: Evidence) -> None:
        if item.series:
            self.events[item.ref] = item.series
        if item.calendar and item.calendar not in self.result.calendars:
            self.result.calendars.append(item.calendar)

    def _commit(self, items: list[Evidence], gone: Collection[str] | None, space: Space) -> None:
        """`gone` comes with the last batch. Nothing is counted before the commit, since this may run again."""
        batch = _Batch(space.db, Change(self._actor, Action.INGEST), self._earlier)
        allowed = [item for item in items if not is_suppressed(item, space.policy)]
        kept = [(item, stored) for item in allowed if (stored := batch.keep(item))]
        to_trust = [stored.ref for item, stored in kept if self._needs_own_trust(space.db, item, stored)]
        change, removed = batch.finish(), 0
        if gone is not None:
            self._grant(space, change, self._to_trust + to_trust, read_any=bool(kept or self._refs))
            removed = _retire(space.db, change, gone)
        if change:
            space.commit(change)
            self.result.changes.append(change.id)
            self.result.id = change.id
        self._to_trust += to_trust
        self._refs.update((stored.ref, None) for _, stored in kept)
        self.result.added += batch.added
        self.result.known += len(kept) - batch.added
        self.result.forgotten += len(allowed) - len(kept)
        self.result.withheld += len(items) - len(allowed)
        self.result.removed += removed

    def _needs_own_trust(self, db: sqlite3.Connection, item: Evidence, stored: Evidence) -> bool:
        cover = self._choices.cover
        # An event may be known already from another calendar, which trust in this one doesn't reach.
        wanted = cover.includes(item) and not cover.includes(stored) if cover.scopes else self._choices.trust
        return wanted and not distrusted_source(db, stored, cover)

    def _grant(self, space: Space, change: Change, refs: list[str], read_any: bool) -> None:
        if self._by_hand:
            grant(space.db, change, "item", refs)
            for scope, value in self._choices.cover.scopes if read_any else ():
                if scope == "sender" or value in self.result.calendars:
                    grant(space.db, change, scope, [value])
        elif Way.STANDING in space.policy.ways and not self._choices.cover.scopes:
            grant(space.db, change, "item", list(set(refs) - distrusted(space.db, "item", refs)))

    def _count_trusted(self, space: Space) -> None:
        items = (kept.item for ref in self._refs if (kept := evidence.load(space.db, ref)))
        ways = (judge_evidence(item, evidence.word_on(space.db, item), space.policy) for item in items)
        self.result.trusted = sum(way is not None for way in ways)


class _Batch:
    """The items of one commit, seen together with those that the index has."""

    def __init__(self, db: sqlite3.Connection, change: Change, earlier: Collection[str]) -> None:
        self._db, self._change, self._earlier = db, change, earlier
        self._forgotten = Forgotten(db)
        self._new: dict[str, Evidence] = {}
        self.added = 0

    def keep(self, item: Evidence) -> Evidence | None:
        """The item as it is stored, or None if it is not to be learned again."""
        if self._forgotten.covers(item):
            return None
        if latest := self._latest(item.series):
            just_changed = bool(self._earlier) and item.ref not in self._earlier
            item = placed(item, latest, lambda ref: bool(self._stored(ref)), just_changed)
        if not (stored := self._stored(item.ref)):
            self._new[item.ref] = stored = item
            self.added += 1
        elif item.ref in self._new and item.version > stored.version:
            # Else an export from between the two stamps would pass for the latest.
            self._new[item.ref] = stored = replace(item, private=item.private or stored.private)
        elif item.private and not stored.private:
            self._change.supersede(column(self._db, "SELECT id FROM evidence WHERE ref = ?", item.ref))
            self._new[item.ref] = stored = replace(stored, private=True)
        return stored

    def finish(self) -> Change:
        for item in self._new.values():
            self._change.add(item)
        return self._change

    def _stored(self, ref: str) -> Evidence | None:
        return self._new.get(ref) or (kept.item if (kept := evidence.load(self._db, ref)) else None)

    def _latest(self, series: str | None) -> Evidence | None:
        if not series:
            return None
        query = "SELECT ref FROM evidence WHERE series = ? ORDER BY version DESC, ref DESC LIMIT 1"
        versions = [item for item in self._new.values() if item.series == series]
        versions += filter(None, map(self._stored, column(self._db, query, series)))
        return max(versions, key=lambda item: (item.version, item.ref), default=None)


def _retire(db: sqlite3.Connection, change: Change, series: Collection[str]) -> int:
    query = "SELECT id, series FROM evidence WHERE series IN (SELECT value FROM json_each(?))"
    rows = db.execute(query, (as_json(series),)).fetchall()
    change.supersede(record for record, _ in rows)
    return len({series for _, series in rows})
