"""What is yet to be dreamt of. It follows from the records alone, so missed days are simply still there."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from garner.index import evidence, files
from garner.index.database import as_json, column
from garner.index.projection import Gatekeeper
from garner.intake.dream import records, sources
from garner.intake.dream.screening import screened
from garner.intake.dream.sources import Part, Source
from garner.knowledge.fact import local_day, shifted
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.markdown.dates import date_in_name
from garner.rules.constitution import Action
from garner.store.change import Change

_BEGUN = digest("the first pass has been made")
_MOST_ON_FIRST_DAY = 10  # notes; more than this were copied in, not written
_ARCHIVE = 25  # sources at once, beyond which the old ones among them are an archive
_NEWS_DAYS = 30
_MOVED_IN = 100  # vetted notes at once; their files' times say nothing of their age


class Portion(Struct, frozen=True):
    """As much of a source's unread text as is read in one go."""

    source: Source
    parts: tuple[Part, ...]  # as they may be shown
    keys: tuple[str, ...]  # what having read it marks
    rest: tuple[str, ...]  # of the later portions

    @property
    def id(self) -> str:
        return digest(*self.keys)


class Backlog:
    """Make a new one after a change."""

    def __init__(self, library: Library) -> None:
        self._library, self._space, self._db = library, library.space, library.space.db
        self._gatekeeper = Gatekeeper(self._db, self._space.policy)
        self.dreamt = records.dreamt_keys(self._db)

    def pass_over_old(self) -> int:
        """Marks as read what was there before, and an archive that came all at once. Returns how many sources."""
        old = {} if _BEGUN in self.dreamt else dict(self._there_before())
        self.dreamt.update(key for keys in old.values() for key in keys)
        written = [source for source in self.waiting() if not source.mode]
        if len(written) > _ARCHIVE:
            horizon = shifted(self._day_of("max", Action.DREAM), -_NEWS_DAYS)
            old |= {one.path: _all_keys(one) for one in written if one.day < horizon}
        notes = [source for source in written if source.form == sources.NOTE]
        if len(notes) > _MOVED_IN:
            old |= {one.path: _all_keys(one) for one in notes}
        keys = {key for keys in old.values() for key in keys} | ({_BEGUN} - self.dreamt)
        if keys:
            change = Change(self._library.actor, Action.DREAM)
            records.mark(change, keys)
            self._space.commit(change)
        return len(old)

    def _there_before(self) -> Iterator[tuple[str, list[str]]]:
        """A file's time is known only to the day, and copying a vault resets it. A daily log's name is sure."""
        begun, paths = self._day_of("min", Action.INIT), files.note_paths(self._db)
        touched = column(
            self._db, "SELECT path FROM files WHERE hash NOT NULL AND ifnull(git_date, modified) >= ?", begun
        )
        recent = set(touched) if len(touched) <= _MOST_ON_FIRST_DAY else set()
        for path in paths:
            day = date_in_name(path)
            if not (day >= begun if day else path in recent) and (file := files.load(self._db, path)):
                yield path, sources.keys_of(file)

    def _day_of(self, which: str, action: Action) -> str:
        (at,) = column(self._db, f"SELECT {which}(at) FROM events WHERE action = ?", action)
        return local_day(at) if at else self._library.day

    def waiting(self) -> list[Source]:
        """Oldest first."""
        query = "SELECT DISTINCT ref FROM evidence WHERE form IN (SELECT value FROM json_each(?))"
        items = [(evidence.path_of(ref), ref) for ref in column(self._db, query, as_json(sources.FORMS))]
        notes = self._db.execute("SELECT path, hash FROM files WHERE hash NOT NULL").fetchall()
        unread = (path for path, content in (*items, *notes) if records.whole_key(content) not in self.dreamt)
        found = (source for source in map(self.source, unread) if source and self._is_unread(source))
        return sorted(found, key=lambda source: (source.day, source.series, source.start, source.path))

    def _is_unread(self, source: Source) -> bool:
        if evidence.ref_in(source.path):
            return source.whole not in self.dreamt
        return any(part.key not in self.dreamt for part in source.parts)

    def source(self, path: str) -> Source | None:
        return sources.load(self._space, self._gatekeeper, path)

    def portion(self, path: str, size: int) -> Portion | None:
        """The next of a source, of about `size` bytes. It has no parts if there is nothing that may be read."""
        source = self.source(path)
        if not source or not self._is_unread(source):
            return None
        unread = [part for part in source.parts if part.key not in self.dreamt]
        taken: list[Part] = []
        room = size
        for part in screened(self._library, source, unread):
            part = replace(part, text=_clipped(part.text, size // 3))
            room -= len(part.text.encode()) + 60 if part.text else 0  # its speaker and day take room too
            if room < 0 and taken:
                break
            taken.append(part)
        keys = [*(part.key for part in unread), source.whole]
        cut = len(taken) if len(taken) < len(unread) else len(keys)
        return Portion(source, tuple(part for part in taken if part.text), tuple(keys[:cut]), tuple(keys[cut:]))


def _all_keys(source: Source) -> list[str]:
    return [key for key in (source.whole, *(part.key for part in source.parts)) if key]


def _clipped(text: str, size: int) -> str:
    """A long turn says what it is about at its start, and what came of it at its end."""
    data = text.encode()
    if len(data) <= size:
        return text
    start, end = (half.decode(errors="ignore") for half in (data[: size * 2 // 3], data[-size // 3 :]))
    return f"{start}\n\n[…]\n\n{end}"
