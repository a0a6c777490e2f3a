"""Every note's findings, kept in the index. An edit costs its note, and the notes that it unsettles."""

from collections.abc import Iterator, Sequence
from zlib import crc32

import msgspec
from msgspec import Struct

from garner.index import database, files, lookup, tables
from garner.index.database import column
from garner.index.projection import Gathered, judge_each
from garner.index.space import Space
from garner.index.spread import in_batches, spread
from garner.progress import counted
from garner.review.baseline import tag
from garner.upkeep.ages import AGED_QUEUE
from garner.upkeep.lint import (
    contradictions,
    copies,
    freshness,
    frontmatter,
    links,
    marks,
    sections,
    tasks,
    ties,
    untended,
)
from garner.upkeep.lint.examined import Examined, Raised, Surroundings

# Raise this when a rule changes what it finds.
_VERSION = 4
_SCHEMA = f"""{ties.SCHEMA};
CREATE TABLE lint (path TEXT, id TEXT, rule TEXT, due TEXT, if_cited INTEGER, baseline INTEGER, body BLOB,
    PRIMARY KEY (path, id)) WITHOUT ROWID
"""
_OTHER_FILES = ""  # the path under which the files that aren't indexed are offered

_CHECKS = (frontmatter, links, tasks, marks, untended, freshness, contradictions, copies, sections)
_OFFERS = (links, tasks, contradictions, copies)


class _Ties(Struct, array_like=True, gc=False):
    wants: list[str]
    offers: dict[str, bytes]


def catch_up(space: Space) -> None:
    tables.require(space, "lint", _SCHEMA)
    db = space.db
    with space.writing():
        vault = Surroundings(space)
        changed = _changed(vault)
        keys = ties.offer(db, _OTHER_FILES, space.while_files_last("other files", lambda: _other_files(vault)))
        for path, said in zip(counted("Comparing notes", paths := sorted(changed)), _tied(vault, paths), strict=True):
            ties.want(db, path, said.wants)
            keys |= ties.offer(db, path, said.offers)
        everything = changed and changed.issuperset(lookup.note_paths(space))
        paths = sorted(changed if everything else changed | ties.unsettled(db, keys, changed))
        for path, held in zip(counted("Linting", paths), _gathered(vault, paths), strict=True):
            _examine(vault, path, _examined(vault, held) if held else None)


def _changed(vault: Surroundings) -> set[str]:
    space, db = vault.space, vault.space.db
    changed, aged = set(tables.rejudged(space, "lint")), set(database.take(db, AGED_QUEUE))
    terms = crc32(msgspec.json.encode([_VERSION, space.policy, vault.is_logseq, vault.is_adopted]))
    if database.get(db, "lint/terms") != terms:
        database.put(db, "lint/terms", terms)
        return changed.union(files.note_paths(db))
    # A commit can date a line earlier without changing its note's documents.
    recommitted = "SELECT path FROM blamed JOIN files USING (path) WHERE version != hash || ' ' || git_date"
    changed.update(column(db, recommitted))
    db.execute(f"DELETE FROM blamed WHERE path IN ({recommitted})")
    return changed.union(path for path in (files.note_paths(db) if aged else ()) if tag(path) in aged)


def _other_files(vault: Surroundings) -> dict[str, bytes]:
    offers: dict[str, bytes] = {}
    for path in (*vault.attachments, *vault.skipped):
        offers[links.name_key(path)] = offers.get(links.name_key(path), b"") + path.encode()
    return offers


def _gathered(vault: Surroundings, paths: Sequence[str]) -> Iterator[Gathered | None]:
    for batch in in_batches(paths):
        yield from map(vault.gatekeeper.gather(batch).get, batch)


def _examined(vault: Surroundings, held: Gathered) -> Examined:
    [(file, verdict)] = judge_each([held], vault.space.policy)
    note = Examined(vault, file)
    note.marks, note.verdict = held.marks, verdict
    return note


def _tied(vault: Surroundings, paths: Sequence[str]) -> Iterator[_Ties]:
    """On every core, so a rule's `offers` may read the note and the policy, but not the index."""

    def tie(held: Gathered | None) -> _Ties:
        if not held:
            return _Ties([], {})
        note = _examined(vault, held)
        offers = {key: data for rule in _OFFERS for key, data in rule.offers(note).items()}
        return _Ties(sorted(set(links.wants(note))), offers)

    def size(held: Gathered | None) -> int:
        return held.size if held else 0

    return spread(lambda run: list(map(tie, run)), _gathered(vault, paths), size, list[Gathered | None], list[_Ties])


def _examine(vault: Surroundings, path: str, note: Examined | None) -> None:
    db = vault.space.db
    db.execute("DELETE FROM lint WHERE path = ?", (path,))
    for raised in _raised(note) if note else ():
        found = raised.finding
        row = (path, found.id, found.rule, raised.due, raised.if_cited, found.baseline, msgspec.msgpack.encode(found))
        db.execute("INSERT OR IGNORE INTO lint VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _raised(note: Examined) -> Iterator[Raised]:
    if note.is_copy:
        yield copies.conflict(note)  # its other faults are its original's
    elif not note.is_template:
        note.vault.ages.attend(note.file, note.source)
        for rule in _CHECKS:
            yield from rule.check(note)
