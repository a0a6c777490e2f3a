"""Which of a vault's notes, files and evidence may become a team's. In doubt, a thing stays the person's."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import msgspec
from msgspec.structs import replace

from garner.index import evidence, files, mirrors
from garner.index.database import as_json, column
from garner.index.evidence import Evidence, Form
from garner.index.gate import Override, as_mirrored, is_suppressed, judge_evidence, lines_for_agents
from garner.index.marks import NoteMarks
from garner.index.mirrors import Mirror
from garner.index.projection import Gatekeeper
from garner.knowledge import tables
from garner.knowledge.library import Library
from garner.knowledge.names import name_key
from garner.markdown.links import note_name
from garner.rules.constitution import EVIDENCE_FOLDER, GARNER_FOLDER
from garner.rules.copies import original_of
from garner.rules.folders import parent
from garner.server.transfer.reading import Source

_RAW = {Override.CAPTURE_FOLDER, Override.CAPTURE_TYPE}


class Sharing:
    def __init__(self, source: Source, library: Library, captures: bool) -> None:
        """With `captures`, what is raw is shared too. What is private never is."""
        self.captures = captures
        self._source, self._library = source, library
        self._db, self._policy = source.space.db, source.space.policy
        self.paths: set[str] = set()  # of the shared notes, files and evidence
        self.contracts: list[str] = []  # the shared notes with text that only a contract vets
        self._heeds_contracts = not self._policy.review_contracts
        self.marks: dict[bool, set[str]] = {True: set(), False: set()}  # by whether a note that they are on is shared
        self.struck: set[str] = set()  # the blocks of shared notes that were found wrong
        self._linked: set[str] = set()  # as names, and as paths from the root or from the note
        self._namesakes = Counter(map(_name, source.contents.files))
        self._judge_notes()
        self.paths.update(filter(self._shares_file, source.contents.files.keys() - set(files.note_paths(self._db))))
        self.items = list(self._shared_items())
        self.paths.update(item.path for item in self.items)

    def _judge_notes(self) -> None:
        gatekeeper, private = Gatekeeper(self._db, replace(self._policy, review_contracts=True)), set[str]()
        notes = sorted(files.every_note(self._db), key=lambda file: original_of(file.path) is not None)
        for file in notes:
            marks = gatekeeper.marks.on(file.path, file.note)
            verdict = gatekeeper.verdict(file, marks)
            is_rival_of_private = Override.CONFLICT in verdict.overrides and original_of(file.path) in private
            if verdict.private or is_rival_of_private or Override.UNCLEAR in verdict.overrides:
                private.add(file.path)
            is_open = file.path not in private and (self.captures or _RAW.isdisjoint(verdict.overrides))
            if shared := is_open or self._was_the_teams(file.path):
                self.paths.add(file.path)
                self.struck.update(marks.struck)
                for target in (link.target.casefold() for block in file.note.blocks for link in block.links):
                    beside = posixpath.normpath(f"/{parent(file.path).casefold()}/{target}").lstrip("/")
                    self._linked.update((_name(target), f"/{target.lstrip('/')}", f"/{beside}"))
                self.contracts += [file.path] * (
                    self._heeds_contracts and verdict.has_contract and bool(verdict.waiting)
                )
            self.marks[shared].update(_ids(marks))

    def _shares_file(self, path: str) -> bool:
        """Nothing in an attachment says whose it is, so it goes with the notes that link to it."""
        spelling = _name(path) if self._namesakes[_name(path)] == 1 else f"/{path.casefold()}"
        is_linked = spelling in self._linked and not self._policy.private_folder(parent(path))
        return is_linked or path.startswith(f"{GARNER_FOLDER}/") or self._was_the_teams(path)

    def _was_the_teams(self, path: str) -> bool:
        return self._source.manifest.lists(path, self._source.contents.files[path])

    def _shared_items(self) -> Iterator[Evidence]:
        records = (record for record in self._source.contents.records if record.kind == Evidence.kind)
        items = {record.id: msgspec.json.decode(record.body, type=Evidence) for record in records}
        listed = {items[record].ref for record in self._source.manifest.records & items.keys()}
        private = [item for item in items.values() if item.ref not in listed and self._is_private(item)]
        # What a private item replaced would pass for current without it.
        refs = {ref for item in private for ref in (item.ref, *item.details.get("replaces", ()))}
        series = {(item.series, item.mirror) for item in private if item.series}
        for item in items.values():
            is_held_back = item.ref in refs or (item.series, item.mirror) in series
            if item.ref in listed or (not is_held_back and self._is_open(item)):
                yield item

    def _is_private(self, item: Evidence) -> bool:
        """A mirror says that of its files. Once it is removed, nothing does."""
        if not item.mirror:
            return not lines_for_agents(item)
        mirror = self._mirrors.get(item.mirror)
        return not (mirror and (seen := as_mirrored(item, mirror, self._policy)) and lines_for_agents(seen))

    @cached_property
    def _mirrors(self) -> dict[str, Mirror]:
        rivals = sorted((said for _, said in mirrors.in_force(self._db, Mirror)), key=lambda said: said.private)
        return {mirror.key: mirror for mirror in rivals}  # of two with one key, the private one

    def _is_open(self, item: Evidence) -> bool:
        if self.captures:
            return not is_suppressed(item, self._policy)
        word = evidence.word_on(self._db, item)
        return item.form is not Form.CONVERSATION and judge_evidence(item, word, self._policy) is not None

    def has(self, path: str) -> bool:
        """Of a note, an item or a folder. One that is gone can't be judged, so it isn't shared."""
        is_a_rule = path.startswith(f"{GARNER_FOLDER}/") and not path.startswith(EVIDENCE_FOLDER)
        return is_a_rule or path in self.paths or path in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        return {"", *(path[:at] for path in self.paths for at, sign in enumerate(path) if sign == "/")}

    def names(self, name: str) -> bool:
        """Whether a shared source uses the name."""
        return name_key(name) in self._names

    @cached_property
    def _names(self) -> set[str]:
        query = """WITH shared AS (SELECT value FROM json_each(?))
            SELECT key FROM names WHERE source IN shared UNION SELECT key FROM links WHERE source IN shared
            UNION SELECT subject FROM facts WHERE source IN shared
            UNION SELECT object FROM facts WHERE source IN shared"""
        return set(column(self._db, query, as_json(self.paths)))

    def states(self, subject: str, value: str) -> bool:
        """Whether a shared source gives the subject this value."""
        return (self._library.entities.handle(name_key(subject)), self._library.value_key(value)) in self._stated

    @cached_property
    def _stated(self) -> set[tuple[str, str]]:
        library, query = (
            self._library,
            "SELECT subject, body FROM facts WHERE source IN (SELECT value FROM json_each(?))",
        )
        return {
            (library.entities.handle(subject), library.value_key(tables.decode_fact(body).stated.value))
            for subject, body in self._db.execute(query, (as_json(self.paths),)).fetchall()
        }


def _name(target: str) -> str:
    return note_name(target).casefold()


def _ids(marks: NoteMarks) -> list[str]:
    return [mark.id for mark in (*marks.adoptions, *marks.demotions, *marks.sections)]
