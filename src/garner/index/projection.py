"""Puts notes through the gate, and keeps the documents equal to what comes out."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from functools import partial

import msgspec
from msgspec import Struct

from garner.index import conflicts, documents, evidence, files, mirrors, passages, receipts
from garner.index.database import as_json, insert
from garner.index.documents import Document, Indexer
from garner.index.evidence import Judged
from garner.index.files import NoteFile, Progress, Stored
from garner.index.gate import (
    Verdict,
    as_mirrored,
    is_suppressed,
    judge,
    judge_evidence,
    lines_for_agents,
    unvetted_blocks,
)
from garner.index.marked import Marks
from garner.index.marks import NoteMarks
from garner.index.passages import Passage
from garner.index.spread import in_batches, spread
from garner.markdown.model import Block, Kind
from garner.progress import stage
from garner.rules.constitution import TRUSTED
from garner.rules.copies import is_named_conflict, original_of
from garner.rules.policy import Policy

_HEADS = (Kind.HEADING, Kind.TABLE_HEAD)


class Gathered(Struct, array_like=True, gc=False):
    """All that the index knows of a note, so that it can be judged on another core."""

    stored: Stored
    marks: NoteMarks
    is_conflict_copy: bool

    @property
    def size(self) -> int:
        return len(self.stored.parsed)


def judge_each(notes: Sequence[Gathered], policy: Policy) -> list[tuple[NoteFile, Verdict]]:
    decoded = [note.stored.decoded() for note in notes]
    return [
        (file, judge(file.path, file.note, policy, note.marks, note.is_conflict_copy))
        for file, note in zip(decoded, notes, strict=True)
    ]


class Gatekeeper:
    """Gathers what `judge` needs from the index. Make a new one after the index changes."""

    def __init__(self, db: sqlite3.Connection, policy: Policy) -> None:
        self._db = db
        self._policy = policy
        self.marks = Marks(db)

    def verdict(self, file: NoteFile, marks: NoteMarks | None = None) -> Verdict:
        marks = marks or self.marks.on(file.path, file.note)
        return judge(file.path, file.note, self._policy, marks, self.is_conflict_copy(file))

    def gather(self, paths: Sequence[str]) -> dict[str, Gathered]:
        """Of those that are notes. Take a batch at a time: one query for each is several times as slow."""
        notes = files.stored_among(self._db, paths)
        marks = self.marks.on_each(notes)
        return {
            path: Gathered(note, marks[path], note.copy_of is not None and self.is_conflict_copy(note.decoded()))
            for path, note in notes.items()
        }

    def evidence(self, ref: str) -> Judged | None:
        """None if there is no such item, it is suppressed, or a later version at least as vetted has replaced it."""
        judged = self._judged(ref)
        later = filter(None, map(self._judged, evidence.later_versions(self._db, judged.item))) if judged else ()
        rivals = (other for other in later if judged and other.item.mirror == judged.item.mirror)
        return None if any(other.way or not (judged and judged.way) for other in rivals) else judged

    def _judged(self, ref: str) -> Judged | None:
        if not (kept := evidence.load(self._db, ref)) or is_suppressed(kept.item, self._policy):
            return None
        word = evidence.word_on(self._db, kept.item)
        way = judge_evidence(kept.item, word, self._policy)
        if kept.item.mirror:
            named = mirrors.named_by(self._db, kept.item.mirror)
            if not (named and (item := as_mirrored(kept.item, named[1], self._policy))):
                return None
            vetter = word if way == TRUSTED else named[0]
            return Judged(item, way, vetter.at, vetter.actor, kept.at)
        return Judged(kept.item, way, *((word.at, word.actor) if word.at else (kept.at, kept.actor)), kept.at)

    def is_conflict_copy(self, file: NoteFile, but_for: str | None = None) -> bool:
        """`but_for` is a note that is about to go."""
        if is_named_conflict(file.path):
            return True
        suspect = original_of(file.path)
        original = files.load(self._db, suspect) if suspect and suspect != but_for else None
        return original is not None and conflicts.is_much_the_same(file.note, original.note)


class _Case(Struct, array_like=True, gc=False):
    note: Gathered | None
    evidence: Judged | None
    digest: bytes | None

    def size(self) -> int:
        return self.note.size if self.note else len(self.evidence.item.text) if self.evidence else 0


class _Made(Struct, array_like=True, gc=False):
    document: Document
    passages: list[Passage]
    entries: list[str] = []  # for the indexer


class _Projected(Struct, array_like=True, gc=False):
    digest: bytes | None
    documents: list[_Made]
    replaces: bool


def project(
    db: sqlite3.Connection,
    policy: Policy,
    paths: Sequence[str],
    progress: Progress | None,
    indexer: Indexer | None = None,
) -> bool:
    """Returns whether any document changed."""
    gatekeeper = Gatekeeper(db, policy)
    cases = (case for batch in in_batches(paths) for case in _cases(db, gatekeeper, batch))
    results = spread(partial(_projected, policy, indexer), cases, _Case.size, list[_Case], list[_Projected | None])
    digests: dict[str, bytes | None] = {}
    progress = progress or stage("Reading notes")
    with documents.adding(db) as add:
        for done, (path, result) in enumerate(zip(paths, results, strict=True), 1):
            if result:
                if result.replaces:
                    documents.remove(db, path)
                    db.execute("DELETE FROM projected WHERE path = ?", (path,))
                for made in result.documents:
                    number = add(made.document, made.passages)
                    if indexer:
                        indexer.add(number, made.document.tier, made.entries)
                digests[path] = result.digest
            if progress:
                progress(done, len(paths))
    insert(db, "INSERT INTO projected", [entry for entry in digests.items() if entry[1]])
    return bool(digests)


def _cases(db: sqlite3.Connection, gatekeeper: Gatekeeper, paths: Sequence[str]) -> Iterator[_Case]:
    query = "SELECT path, digest FROM projected WHERE path IN (SELECT value FROM json_each(?))"
    digests, notes = dict(db.execute(query, (as_json(paths),))), gatekeeper.gather(paths)
    for path in paths:
        if ref := evidence.ref_in(path):
            yield _Case(None, gatekeeper.evidence(ref), digests.get(path))
        else:
            yield _Case(notes.get(path), None, digests.get(path))


def _projected(policy: Policy, indexer: Indexer | None, cases: list[_Case]) -> list[_Projected | None]:
    judged = iter(judge_each([case.note for case in cases if case.note], policy))
    parts = [
        list(_parts(*next(judged)) if case.note else _evidence_parts(case.evidence) if case.evidence else ())
        for case in cases
    ]
    results = [*map(_in_passages, cases, parts, strict=True)]
    if indexer:
        for made in (made for result in results if result for made in result.documents):
            made.entries = indexer.analyse(made.document, made.passages)
    return results


def _in_passages(case: _Case, parts: list[_Part]) -> _Projected | None:
    """None if the path's documents are as they were."""
    # The document holds the file's hash, so with the lines left out it fixes the passages too.
    layout = [(document, others, sum([block.last for block in blocks])) for document, blocks, others in parts]
    digest = hashlib.sha256(msgspec.msgpack.encode(layout)).digest() if parts else None
    if digest == case.digest:
        return None
    made = [_Made(document, passages.split(blocks, document.title, others)) for document, blocks, others in parts]
    return _Projected(digest, made, case.digest is not None)


_Part = tuple[Document, Sequence[Block], list[int]]  # with the first lines of the note's other blocks


def _parts(file: NoteFile, verdict: Verdict) -> Iterator[_Part]:
    if verdict.way and not (verdict.waiting or verdict.held):  # most are vetted whole
        yield receipts.describe(file, verdict, verdict.citable, True), verdict.citable, []
        return
    unvetted = unvetted_blocks(verdict)
    every_line = {block.first for block in (*file.note.blocks, *verdict.waiting)}
    for blocks, vetted, exists in (
        (verdict.citable, True, verdict.way),
        (unvetted, False, unvetted or not verdict.way),
    ):
        if exists:
            others = sorted(every_line.difference(block.first for block in blocks))
            yield receipts.describe(file, verdict, blocks, vetted), _outlined(blocks, file, others), others


def _evidence_parts(judged: Judged) -> Iterator[_Part]:
    if judged.item.mirror:
        from garner.markdown.parse import parse

        yield receipts.describe_mirrored(judged), parse(judged.item.text).blocks, []
        return
    shared = lines_for_agents(judged.item)
    if shared:
        blocks = evidence.paragraphs("\n".join(judged.item.text.split("\n")[:shared]))
        yield receipts.describe_evidence(judged, private=False), blocks, []
    if rest := judged.item.text.split("\n")[shared:]:
        yield receipts.describe_evidence(judged, private=True), evidence.paragraphs("\n" * shared + "\n".join(rest)), []


def _outlined(blocks: Sequence[Block], file: NoteFile, others: list[int]) -> Sequence[Block]:
    """A heading that is left out still ends the section before it, so it stays as a blank."""
    left_out = set(others)
    heads = [block for block in file.note.blocks if block.first in left_out and block.kind in _HEADS] if others else []
    blanks = [msgspec.structs.replace(head, text="", last=head.first) for head in heads]
    return sorted([*blocks, *blanks], key=lambda block: block.first) if blanks else blocks
