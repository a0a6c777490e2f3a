"""The doctor's look at this machine's index. Most damage leaves a file readable, so it is held against a new one."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec

from garner.index import database, embedding, model_files, vectors, words
from garner.index.documents import COLUMNS, PASSAGE_BITS
from garner.index.space import GATE_QUEUE, Space
from garner.rules.constitution import Actor, Tier
from garner.upkeep.sync import sync

_SEGMENT_FILES = (".idx", ".pos", ".term", ".store", ".fast", ".fieldnorm")
_COMPARED = ("notes", "marks", "records", "events")
_JUDGED = "path IS NULL OR path NOT IN (SELECT value FROM json_each(?))"
_COMPARED_ONCE_JUDGED = (
    f"SELECT {COLUMNS} FROM documents WHERE {_JUDGED}",
    # Ids differ between builds. Passages lead, or every one of them is scanned for each document.
    f"SELECT d.path, d.tier, first, last, heading, text, vector_key FROM passages p "
    f"LEFT JOIN documents d ON d.id = p.id >> {PASSAGE_BITS} WHERE {_JUDGED}",
)


def renew(space: Space) -> list[str]:
    """Replace the index with a new one. Returns the parts of the old one that were damaged."""
    with space.alone():  # so that no writer is halfway through a file
        are_words_sound = all(map(_is_sealed, _word_files(space)))
    is_sound = database.column(space.db, "PRAGMA integrity_check") == ["ok"]
    # What the old index has yet to make can't be damaged, and isn't made only to be thrown away.
    if are_words_sound:
        built = [tier for tier in Tier if (space.folder / "words" / f"{tier}.state").exists()]
        words.catch_up(space, built)  # raises if one can't be opened
    with space.alone():
        unjudged = database.column(space.db, "SELECT key FROM backlog WHERE queue = ?", GATE_QUEUE)
        cursor, before = database.get(space.db, "cursor"), _digest(space.db, unjudged)
    space.discard_index()
    sync([space], Actor(), keyword=True, progress=None)
    is_sound = is_sound and (_digest(space.db, unjudged) == before or bool(space.store.changes(cursor)))
    return ["rows"] * (not is_sound) + ["words"] * (not are_words_sound)


def drop_damaged_vectors(space: Space) -> int:
    """Returns how many there were."""
    if not (files := model_files.find(embedding.current_model())):
        return 0
    cache = vectors.cache_for(space, files)
    stored = list(cache.stored())
    return len(stored) - len(cache.get(stored))


def _digest(db: sqlite3.Connection, unjudged: Sequence[str] = ()) -> int:
    whole = (db.execute(f"SELECT * FROM {table}") for table in _COMPARED)
    judged = (db.execute(query, (database.as_json(unjudged),)) for query in _COMPARED_ONCE_JUDGED)
    return sum(map(hash, chain(*whole, *judged)))


def _word_files(space: Space) -> Iterator[Path]:
    """Those in use. A writer that was killed leaves others, half written."""
    for meta in (space.folder / "words").glob("*/meta.json"):
        listed = meta.read_bytes().replace(b"-", b"")
        yield from (
            file for file in meta.parent.iterdir() if file.suffix in _SEGMENT_FILES and file.stem.encode() in listed
        )


def _is_sealed(file: Path) -> bool:
    """tantivy ends each file of a segment with JSON that holds its CRC-32, that JSON's length, and four more bytes."""
    try:
        data = file.read_bytes()
        end = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        return bool(msgspec.json.decode(data[end:-8])["crc"] == zlib.crc32(data[:end]))
    except FileNotFoundError:
        return True
    except OSError, ValueError, LookupError, TypeError:
        return False
