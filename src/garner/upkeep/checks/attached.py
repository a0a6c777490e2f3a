"""The checks of a vault, and whether the gate lets each run."""

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from garner.errors import GarnerError
from garner.index import database, files, log, tables
from garner.index.files import NoteFile
from garner.index.gate import Verdict
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.model import Block, Kind
from garner.progress import counted
from garner.rules.constitution import Way
from garner.store.change import Body, content_hash
from garner.upkeep.checks.written import HINT, Written, written_in

_SCHEMA = "CREATE TABLE checks (path TEXT PRIMARY KEY, hash TEXT NOT NULL, written BLOB) WITHOUT ROWID"
_UNREAD = """SELECT path, f.hash FROM files f LEFT JOIN checks c USING (path)
    WHERE path IN (SELECT value FROM json_each(?)) AND skipped IS NULL AND f.hash IS NOT c.hash"""
_QUEUE = "may hold checks"


class Added(Body, frozen=True):
    """The owner added this check, so it runs even if its note isn't vetted."""

    kind = "check"
    path: str
    digest: str


class Attached(Struct, frozen=True):
    path: str
    written: Written
    covers: tuple[int, int]  # the lines that fail with it
    vetted: bool


def attached(space: Space, only: str | None = None) -> list[Attached]:
    _catch_up(space)
    query = """SELECT path, written FROM checks JOIN files USING (path, hash)
        WHERE written IS NOT NULL AND (?1 IS NULL OR path = ?1) ORDER BY path"""
    if not (rows := space.db.execute(query, (only,)).fetchall()):
        return []
    gatekeeper = Gatekeeper(space.db, space.policy)
    added = {said for _, said in log.decoded(space.db, Added)}
    return [
        one
        for path, written in rows
        if (file := files.load(space.db, path))
        for one in _judged(file, gatekeeper.verdict(file), msgspec.msgpack.decode(written, type=list[Written]), added)
    ]


def _judged(file: NoteFile, verdict: Verdict, written: list[Written], added: set[Added]) -> Iterator[Attached]:
    signed, ends = signed_lines(file, verdict), _section_ends(file)
    for one in written:
        is_owners = verdict.way in tuple(Way) or Added(file.path, one.check.digest) in added
        first, last = one.about or (1, sys.maxsize)
        covered = first, ends.get(first, last) if one.about else last  # a heading's check covers its section
        yield Attached(file.path, one, covered, is_owners and not signed(one.line))


def signed_lines(file: NoteFile, verdict: Verdict) -> Callable[[int], bool]:
    """Whether an agent wrote a line. Approving its section doesn't vouch for comments, which are easily missed."""
    signed = {block.first for section in verdict.signed for block in section.blocks}
    signed.update(held.block.first for held in verdict.held if not held.block.hold)
    firsts = [0, *(block.first for block in file.note.blocks)]
    return lambda line: firsts[bisect_right(firsts, line) - 1] in signed


def is_signed(file: NoteFile, verdict: Verdict, line: int) -> bool:
    return signed_lines(file, verdict)(line)


def _section_ends(file: NoteFile) -> dict[int, int]:
    """By each heading's line."""
    ends: dict[int, int] = {}
    unended: list[Block] = []
    for heading in (block for block in file.note.blocks if block.kind is Kind.HEADING):
        while unended and heading.depth <= unended[-1].depth:
            ends[unended.pop().first] = heading.first - 1
        unended.append(heading)
    return ends | {heading.first: sys.maxsize for heading in unended}


def _catch_up(space: Space) -> None:
    """The index keeps no comments, so each changed note is read once more."""
    tables.require(space, "checks", _SCHEMA)
    tables.follow(space, _QUEUE, "files", "path")
    if not database.has_backlog(space.db, _QUEUE):
        return
    with space.writing():
        changed = (database.as_json(database.take(space.db, _QUEUE)),)
        gone = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM files WHERE path = value)"
        space.db.execute(f"DELETE FROM checks WHERE path IN ({gone})", changed)
        unread = space.db.execute(_UNREAD, changed).fetchall()
        for path, digest in counted("Finding checks", unread):
            try:
                data = space.store.read(path)
            except GarnerError:
                database.enqueue(space.db, _QUEUE, [path])
                continue
            if content_hash(data) == digest:  # or else the next scan brings it back
                file = files.load(space.db, path) if HINT.search(data) else None
                found = list(written_in(data.decode(), file.note)) if file else []
                row = (path, digest, msgspec.msgpack.encode(found) if found else None)
                space.db.execute("INSERT OR REPLACE INTO checks VALUES (?, ?, ?)", row)
