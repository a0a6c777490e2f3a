"""Carrying out what the log says is erased: in the packs, the index and this machine's other files.

Each job leaves the backlog only once it is done, so after a kill the next command finishes it.
"""

import contextlib
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec

from garner.errors import JournalError, NotFoundError, RefusedError, StaleError, VaultError
from garner.home import ASKED_FILES
from garner.index import database, files, log
from garner.index.database import column
from garner.index.evidence import ref_in
from garner.index.forgotten import Forgotten, strings_in
from garner.index.redaction import erase
from garner.index.space import Space
from garner.index.vector_cache import VectorCache
from garner.rules.constitution import GARNER_FOLDER, Action, Actor
from garner.store import disk, repack
from garner.store.change import Change
from garner.store.log_files import RECORDS

_VECTOR_FILES = "vectors-*.sqlite"


def purge(space: Space) -> None:
    if space.db.in_transaction:
        return  # a job below is catching up
    if _replace_index(space):
        with database.first_load(space.db, "cursor"):
            space.catch_up(check=False)  # the new index asks for the other jobs
        return
    # An unwritable vault is tried again when its log changes, and by `doctor`. Nothing is served meanwhile.
    with _job(space, log.PACKS) as due, contextlib.suppress(VaultError, StaleError, RefusedError):
        if due:
            _clear_packs(space)
    with contextlib.suppress(JournalError), _job(space, log.LOCAL) as due:
        if due:
            _clear_sources(space)
            _clear_questions(space.local, space.db)
            _prune_vectors(space)
            _clear_common(space)
    if not space.is_current(()):
        space.catch_up(check=False)


def ask_for(space: Space, job: str) -> None:
    """Do a job again, although the log gives no new cause."""
    with space.writing():
        database.enqueue(space.db, log.PURGE_QUEUE, [job])
    space.catch_up(check=False)


def remains(space: Space) -> int:
    """How many erased records, whole or damaged, are still in the vault."""
    return len(log.lingering(space.db)) + len(_scraps(space)) if log.has_forgotten(space.db) else 0


@contextlib.contextmanager
def _job(space: Space, name: str) -> Iterator[bool]:
    with space.writing():
        yield bool(
            space.db.execute("DELETE FROM backlog WHERE (queue, key) = (?, ?)", (log.PURGE_QUEUE, name)).rowcount
        )


def _replace_index(space: Space) -> bool:
    with _job(space, log.INDEX) as due:
        if not due:
            return False
        _remove_other_indexes(space)
        parses = files.parses(space.db)
        # A process in the middle of a call must fail over to the new index, not fill it from these rows.
        # A kill from here on leaves an index that counts as damaged, and is replaced all the same.
        for table in ("meta", "backlog", "word_backlog", "passages"):
            space.db.execute(f"DROP TABLE {table}")
    space.discard_index()
    space.cache[files.PARSES] = parses
    return True


def _remove_other_indexes(space: Space) -> None:
    """A vault that was moved or copied has left an index under each of its paths."""
    beginnings = column(space.db, "SELECT id FROM events WHERE action = ?", Action.INIT)
    for rows in space.local.parent.glob(f"*/{space.folder.name}/rows.sqlite"):
        if rows.parent != space.folder and _knows_of(rows, beginnings):
            for vectors in rows.parent.parent.glob(_VECTOR_FILES):
                vectors.unlink(missing_ok=True)
            _clear_questions(rows.parent.parent, space.db)
            shutil.rmtree(rows.parent, ignore_errors=True)


def _knows_of(rows: Path, events: list[str]) -> bool:
    query = "SELECT 1 FROM events WHERE id IN (SELECT value FROM json_each(?))"
    try:
        with contextlib.closing(sqlite3.connect(f"{rows.as_uri()}?mode=rw", uri=True)) as db:
            return bool(column(db, query, database.as_json(events)))
    except sqlite3.Error:
        return False


def _clear_packs(space: Space) -> None:
    ordered = set(column(space.db, "SELECT record FROM erasures WHERE cause != ?", log.WITHHELD))
    space.store.purge({*ordered, *_order_withheld(space, ordered), *_scraps(space)})


def _order_withheld(space: Space, ordered: set[str]) -> Iterable[str]:
    """Erase by an event what came after its tombstone, so that no machine takes it for missing.

    A record waits for its own event: it may have been written after the tombstone was lifted, and then
    the event that lifted it comes earlier in the same shard.
    """
    query = "SELECT record FROM erasures JOIN mentions USING (record) WHERE NOT ends"
    late = set(column(space.db, query)).intersection(log.lingering(space.db)) - ordered
    if not late:
        return ()
    held = {record.id: record for segment in space.store.changes(None).segments for record in segment.records}
    change = Change(Actor(), Action.FORGET)  # the owner's act, whichever process finishes it
    erase(change, [held[record] for record in late & held.keys()], space.db, Forgotten(space.db).shows_in)
    if change:
        space.commit(change)
    return change.erased


def _scraps(space: Space) -> list[str]:
    """The unreadable lines that hold something forgotten."""
    forgotten, found = Forgotten(space.db), []
    for segment in space.store.changes(None).segments:
        with contextlib.suppress(NotFoundError):
            pack = space.store.read(f"{GARNER_FOLDER}/{segment.name}") if segment.name.startswith(RECORDS) else b""
            for line in repack.scraps(pack):
                if forgotten.shows_in(re.sub(r"\\[nrt]", " ", line.decode(errors="replace"))):
                    found.append(repack.scrap_id(line))
    return found


def _clear_sources(space: Space) -> None:
    """Named sources note what they last read. Their settings stay: without its sender, a source would trust all."""
    from filelock import FileLock

    file, forgotten = space.local / "sources.json", Forgotten(space.db)
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError), FileLock(file.with_suffix(".lock")):
        sources = msgspec.json.decode(file.read_bytes())
        for source in sources.values():
            events = source["events"].items()
            source["events"] = dict(event for event in events if not any(map(forgotten.shows_in, event)))
            if any(map(forgotten.shows_in, strings_in(source["last"]))):
                source["last"]["failed"] = []
        disk.write_atomically(str(file), msgspec.json.encode(sources))


def question_test(db: sqlite3.Connection, *, own: bool = True) -> Callable[[bytes], bool]:
    """A question goes if it names what was forgotten, or cites an item or a note of this space that is gone.

    Without `own`, the space is a team's and the questions are its people's.
    """
    forgotten, kept = Forgotten(db), {None, *column(db, "SELECT ref FROM evidence")}

    def stays(line: bytes) -> bool:
        try:
            asked = msgspec.json.decode(line)
        except ValueError:
            return False
        said = [asked["question"], *asked["served"], *(page["page"] for page in asked["pages"])]
        here = [path for path in asked["served"] if (path in asked.get("teams", ())) != own]
        has_evidence = kept.issuperset(map(ref_in, here)) and not any(map(forgotten.had_note, here))
        return has_evidence and not any(map(forgotten.shows_in, said))

    return stays


def _clear_questions(local: Path, db: sqlite3.Connection) -> None:
    stays = question_test(db)
    for file in (local / name for name in ASKED_FILES):
        with contextlib.suppress(FileNotFoundError):
            lines = [line for line in file.read_bytes().split(b"\n") if stays(line)]
            disk.write_atomically(str(file), b"\n".join(lines))


def _clear_common(space: Space) -> None:
    if common := space.store.common:
        common.keep_questions(question_test(space.db))
        stored = common.vector_keys()  # first, so that what another node adds meanwhile isn't taken for dead
        space.refresh()
        common.remove_vectors(stored.difference(column(space.db, "SELECT vector_key FROM passages")))


def _prune_vectors(space: Space) -> None:
    """They outlive the index, and take minutes to make again, so only the dead ones go."""
    for file in space.local.glob(_VECTOR_FILES):
        space.refresh()
        cache = VectorCache(space.local, file.stem.removeprefix("vectors-"))
        cache.remove(cache.stored().difference(column(space.db, "SELECT vector_key FROM passages")))
