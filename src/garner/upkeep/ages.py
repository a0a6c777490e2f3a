"""How long a block has stood as it is, and whether it was there at adoption.

A date on the line decides. Otherwise it is the earliest day on which the block is known to have existed: by git, by an
adoption, or by a sighting. Sightings are noted in the index, and `keep` makes them records, so that they outlive the
index and the files' times.
"""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property

import msgspec
from msgspec import Struct

from garner.errors import StaleError, VaultError
from garner.index import database, files, lookup, tables
from garner.index.database import as_json, column
from garner.index.files import NoteFile
from garner.index.marked import Marks
from garner.index.marks import Adoption, present_keys
from garner.index.space import Space
from garner.knowledge.conventions.source import Source
from garner.markdown.dates import dates_in
from garner.markdown.model import Block
from garner.review.baseline import Baseline, tag
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change

AGED_QUEUE = "aged"  # the tags of notes whose ages a record has changed

_SCHEMA = """
CREATE TABLE sightings (note TEXT, key TEXT, record TEXT, day TEXT, baseline INTEGER,
    PRIMARY KEY (note, key, record)) WITHOUT ROWID;
CREATE INDEX sightings_by_key ON sightings (key);
CREATE INDEX sightings_by_record ON sightings (record);
CREATE TABLE age_records (id TEXT PRIMARY KEY, kind TEXT, path TEXT, at TEXT, turn INTEGER, action TEXT) WITHOUT ROWID;
CREATE INDEX age_records_by_path ON age_records (path);
CREATE TABLE blamed (path TEXT PRIMARY KEY, version TEXT, dates TEXT)
"""
_RECORDS_QUEUE = "may tell ages"
_UNKEPT = ""  # in place of a record's id
_EARLIEST = "2000"  # a date before this is what a line is about, or an archive's stand-in for a time
_SIGHTINGS_A_RECORD = 20_000
_MOST_HOLDERS = 20
_ADDRESS = re.compile(r"`[^`]*+`|\w++://\S++|\]\([^()]*+\)")
_MONTH_STAMP = re.compile(r"\(as of (\d{4}-(?:0[1-9]|1[0-2]))(?![\d-])", re.IGNORECASE)


class Sighting(Body, frozen=True):
    kind = "sighting"
    days: dict[str, dict[str, list[str]]]  # by day and by a note's tag, the fingerprints of blocks


class _Past(Struct):
    """What is known of one note."""

    file: NoteFile
    source: Source
    days: dict[str, str]  # by fingerprint
    baseline: set[str]
    adopted: str | None  # the day of its baseline


def date_on(text: str) -> str | None:
    """The latest, so a task that is due next month hasn't begun to age."""
    if "20" not in text:
        return None
    text = _ADDRESS.sub("", text)
    days = [*dates_in(text), *(f"{month}-01" for month in _MONTH_STAMP.findall(text))]
    return max((day for day in days if day > _EARLIEST), default=None)


class Ages:
    """Make a new one after the index changes."""

    def __init__(self, space: Space) -> None:
        self._space, self._db = space, space.db
        self._past: _Past | None = None
        tables.require(space, "ages", _SCHEMA)
        take_in(space)

    def since(self, path: str, block: Block) -> str:
        """YYYY-MM-DD. It lies ahead if the line names a day to come."""
        past = self._of(path)
        if stated := date_on(block.text) or past.source.date_at(block.first):
            return stated
        seen = self.sight(path, [block.key])
        lines = self._blamed(past.file)[block.first - 1 : block.last]
        return min(seen, max(lines)) if lines and all(lines) else seen

    def sight(self, path: str, keys: Iterable[str]) -> str:
        """Note the blocks that are new. Returns the day of the newest."""
        past, keys = self._of(path), list(keys)
        today, changed = date.today().isoformat(), past.file.last_change[0]
        day = changed if _EARLIEST < changed < today else today
        if new := [key for key in keys if key not in past.days]:
            past.days.update(dict.fromkeys(new, day))
            with self._space.writing():
                rows = [(tag(path), key, _UNKEPT, day) for key in new]
                self._db.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, 0)", rows)
                database.put(self._db, "ages/unkept", True)
        return max((past.days[key] for key in keys), default=day)

    def last_edit(self, path: str) -> str:
        """When the note last gained text, or was adopted if that is later."""
        past = self._of(path)
        keys = sorted(present_keys(past.file.note))
        if past.adopted and past.baseline.issuperset(keys):
            return past.adopted
        return self.sight(path, [tag(" ".join(keys))])

    def baseline(self, path: str) -> set[str]:
        return self._of(path).baseline

    def adopted(self, path: str) -> str | None:
        return self._of(path).adopted

    def attend(self, file: NoteFile, source: Source) -> None:
        """Spares reading again a note that the caller holds."""
        self._past = self._recall(file, source)

    def _of(self, path: str) -> _Past:
        if not self._past or self._past.file.path != path:
            if not (file := files.load(self._db, path)):
                raise StaleError(f"{path} has gone since it was read. Try again.")
            self._past = self._recall(file, Source(path, "", file.note.blocks))
        return self._past

    def _recall(self, file: NoteFile, source: Source) -> _Past:
        past = _Past(file, source, {}, set(), None)
        paths = {file.path, *(mark.said.path for mark in self._marks.on(file.path, file.note).adoptions)}
        query = """SELECT body, substr(at, 1, 10), action FROM age_records JOIN records USING (id)
            WHERE path IN (SELECT value FROM json_each(?)) ORDER BY at, turn"""
        for number, (body, day, action) in enumerate(self._db.execute(query, (as_json(paths),))):
            said = msgspec.json.decode(body, type=Adoption)
            past.days = dict.fromkeys(said.keys, said.date if _EARLIEST < said.date < day else day) | past.days
            # Only the first: adopting an edit vouches for its words, and shouldn't hide what goes wrong with them.
            if number == 0 and action == Action.ADOPT:
                past.baseline, past.adopted = said.keys, day
        for key, day, is_baseline in self._sightings(file, paths):
            past.days[key] = min(day, past.days.get(key, day))
            if is_baseline:
                past.baseline.add(key)
                past.adopted = past.adopted or day
        return past

    def _sightings(self, file: NoteFile, paths: set[str]) -> list[tuple[str, str, int]]:
        """The note's own, or those of the note that it was before a rename."""
        query = "SELECT key, day, baseline FROM sightings WHERE note IN (SELECT value FROM json_each(?))"
        notes = [tag(path) for path in paths]
        if self._gone:
            holders = "SELECT note FROM sightings WHERE key = ? LIMIT ?"
            found = (column(self._db, holders, key, _MOST_HOLDERS) for key in present_keys(file.note))
            # A line that many notes had, such as a template's, says nothing of which one this was.
            notes += [held[0] for held in found if len(set(held) - {notes[0]}) == 1 and held[0] in self._gone]
        return self._db.execute(query, (as_json(set(notes)),)).fetchall()

    @cached_property
    def _gone(self) -> set[str]:
        paths = lookup.note_paths(self._space)
        present = self._space.kept("note tags", paths, lambda: set(map(tag, paths)))
        return set(column(self._db, "SELECT DISTINCT note FROM sightings")) - present

    @cached_property
    def _marks(self) -> Marks:
        return Marks(self._db)

    def _blamed(self, file: NoteFile) -> list[str]:
        version = f"{file.hash} {file.git_date}"
        kept = column(self._db, "SELECT dates FROM blamed WHERE path = ? AND version = ?", file.path, version)
        if not kept:
            kept = [",".join(self._space.store.line_dates(file.path))]
            with self._space.writing():
                self._db.execute("INSERT OR REPLACE INTO blamed VALUES (?, ?, ?)", (file.path, version, kept[0]))
        return str(kept[0]).split(",")


def take_in(space: Space) -> None:
    """Read the records that are new, and drop what was undone."""
    db = space.db
    tables.follow(space, _RECORDS_QUEUE, "records", "id")
    tables.follow(space, _RECORDS_QUEUE, "mentions", "record")  # a record and its event may arrive apart
    if not database.has_backlog(db, _RECORDS_QUEUE):
        return
    query = """SELECT r.id, r.kind, r.body, e.at, e.rowid, e.action
        FROM json_each(?) CROSS JOIN records r ON r.id = value
        JOIN mentions m ON m.record = r.id AND NOT m.ends JOIN events e ON e.id = m.event
        WHERE r.kind IN (?, ?, ?) AND r.id NOT IN (SELECT id FROM age_records)"""
    undone = """FROM sightings WHERE record IN
        (SELECT id FROM age_records JOIN mentions ON record = id AND ends WHERE path IS NULL)"""
    with space.writing():
        moved = as_json(database.take(db, _RECORDS_QUEUE))
        new = db.execute(query, (moved, Adoption.kind, Baseline.kind, Sighting.kind)).fetchall()
        adopted = set[str]()  # adopting a note that its contract vets changes its baseline, and none of its documents
        for record, kind, body, at, turn, action in new:
            path = msgspec.json.decode(body, type=Adoption).path if kind == Adoption.kind else None
            row = (record, kind, path, at, turn, action)
            db.execute("INSERT OR IGNORE INTO age_records VALUES (?, ?, ?, ?, ?, ?)", row)
            if path:
                adopted.add(tag(path))
            else:
                _add_sightings(space, record, kind, body, at[:10])
        database.enqueue(db, AGED_QUEUE, adopted.union(column(db, f"DELETE {undone} RETURNING note")))


def _add_sightings(space: Space, record: str, kind: str, body: bytes, at: str) -> None:
    if is_baseline := kind == Baseline.kind:
        days = {at: msgspec.json.decode(body, type=Baseline).notes}
    else:
        days = msgspec.json.decode(body, type=Sighting).days
    rows = [(note, key, day) for day, notes in days.items() for note, keys in notes.items() for key in keys]
    # What this machine saw as early needs no record of its own, and changes no finding.
    drop = "DELETE FROM sightings WHERE (note, key, record) = (?, ?, '') AND day >= ? RETURNING day"
    news = {row[0] for row in rows if column(space.db, drop, *row) != [row[2]] or is_baseline}
    insert = "INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?)"
    space.db.executemany(insert, [(note, key, record, day, is_baseline) for note, key, day in rows])
    database.enqueue(space.db, AGED_QUEUE, news)


def keep(space: Space, actor: Actor) -> None:
    """Record the sightings that only this index knows of. If the vault can't be written now, they wait."""
    take_in(space)
    query = "SELECT day, note, key FROM sightings WHERE record = ? ORDER BY 1, 2, 3"
    rows, change = space.db.execute(query, (_UNKEPT,)).fetchall(), Change(actor, Action.OBSERVE)
    for start in range(0, len(rows), _SIGHTINGS_A_RECORD):
        days: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for day, note, key in rows[start : start + _SIGHTINGS_A_RECORD]:
            days[day][note].append(key)
        change.add(Sighting(days))
    with contextlib.suppress(VaultError, StaleError):
        if change:
            space.commit(change)
            space.refresh(scan=False)
        with space.writing():
            take_in(space)
            database.put(space.db, "ages/unkept", bool(column(space.db, query + " LIMIT 1", _UNKEPT)))
