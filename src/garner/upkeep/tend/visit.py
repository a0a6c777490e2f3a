"""One pass over one note: what its steps read, and the draft that they change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

from garner.errors import InputError
from garner.index.files import NoteFile
from garner.index.space import Space
from garner.markdown.model import Block, Kind
from garner.rules.receipt import Hit
from garner.upkeep import lint
from garner.upkeep.checks.running import passing_blocks
from garner.upkeep.checks.written import Written, written_in
from garner.upkeep.findings import Finding
from garner.upkeep.lint.examined import Examined, Surroundings
from garner.upkeep.relink import current_text
from garner.upkeep.tend.draft import Draft
from garner.upkeep.tend.records import Records
from garner.upkeep.tend.standing import Standing, State

MAX_LINES = 10_000
MAX_CHANGES = 200  # each is tried on the whole note
_ENOUGH = f"A pass tries at most {MAX_CHANGES} changes. Decide this one, and tend the note again."

_PROSE = (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW)


class Visit:
    def __init__(self, space: Space, file: NoteFile, day: date) -> None:
        self.examined = Examined(Surroundings(space), file)
        if self.examined.is_log:
            raise InputError(f"{file.path} is a daily log, which is never rewritten. Tend the notes that it outdates.")
        if self.examined.is_template:
            raise InputError(f"{file.path} is a template, and tending it would change every note made from it.")
        self.space, self.file, self.day = space, file, day
        self.draft = Draft.of(current_text(space, file))
        if len(self.draft.lines) > MAX_LINES:
            raise InputError(f"{file.path} has over {MAX_LINES:,} lines, too many for one card. Split it first.")
        self.standing = Standing(space, file)
        self.records = Records(space, self.standing.verdict.private)
        self.steps: list[str] = []
        self.notices: list[str] = []
        self.evidence: list[Hit] = []
        self._tried = 0

    def change(self, draft: Draft, step: str, evidence: Sequence[Hit] = ()) -> bool:
        """Takes the draft, unless it would move any text across the gate."""
        if self._tried > MAX_CHANGES or draft.text == self.draft.text:
            return False
        self._tried += 1
        if self._tried > MAX_CHANGES:
            self.notices.append(_ENOUGH)
            return False
        if not self.standing.is_kept_by(draft):
            self.notices.append(f"Left undone, as it would change what is vetted or how the note reads: {step}")
            return False
        if self._checks and not self._keeps_checks(draft):
            self.notices.append(f"Left undone, as it would part a check from its line: {step}")
            return False
        self.draft = draft
        self.steps.append(step)
        self.evidence += [hit for hit in evidence if hit not in self.evidence]
        return True

    def clear(self, block: Block, draft: Draft, step: str) -> bool:
        """Takes a draft in which this block has lost its mark, and is vetted."""
        before = self.standing
        self.standing = Standing(self.space, self.file, [*before.cleared, block.first])
        if not (is_taken := self.change(draft, step)):
            self.standing = before
        return is_taken

    @cached_property
    def borne_out(self) -> list[Block]:
        """The blocks whose own checks all pass."""
        return [block for block in self.file.note.blocks if block.first in self._passing]

    @cached_property
    def _passing(self) -> set[int]:
        return passing_blocks(self.space, self.file.path) if self._checks else set()

    @cached_property
    def _checks(self) -> list[Written]:
        return list(written_in(self.draft.original, self.file.note))

    def _keeps_checks(self, draft: Draft) -> bool:
        """Whether each check is still about the text that it was, or still about the whole note."""
        now = {(new.check, new.about) for new in written_in(draft.text, draft.note)}
        rows: defaultdict[int, list[int]] = defaultdict(list)  # by the line that they were made from
        for row, line in enumerate(draft.lines, 1):
            for source in line.sources if line.text.strip() else ():
                rows[source].append(row)
        return all(any((old.check, about) in now for about in self._now_at(draft, old, rows)) for old in self._checks)

    def _now_at(self, draft: Draft, old: Written, rows: dict[int, list[int]]) -> set[tuple[int, int] | None]:
        """A paragraph mustn't be split. A heading or an item may be named again, above what is moved from under it."""
        if not (old.about and (block := self.examined.block_at(old.about[0]))):
            return {old.about}
        holders = {draft.note.block_at(row) for line in range(block.first, block.last + 1) for row in rows[line]}
        is_split = len(holders) > 1 and block.kind is Kind.PARAGRAPH
        return set() if is_split else {(holder.first, holder.last) for holder in holders if holder}

    def found(self, *rules: str) -> list[Finding]:
        """Lint's findings, outside other authors' sections."""
        return [one for one in self._findings if one.rule in rules and not self.is_signed(one.line)]

    def blocks_found(self, rule: str) -> list[Block]:
        """With every repeat of a block, which lint tells of only once."""
        keys = {block.key for one in self.found(rule) if (block := self.examined.block_at(one.line))}
        return [block for block in self.file.note.blocks if block.key in keys and not self.is_signed(block.first)]

    def is_signed(self, line: int) -> bool:
        return self.standing.states.get(line) is State.SIGNED

    def prose(self) -> Iterator[Block]:
        """The owner's own statements, as they were before this pass. What a check bears out needs no tending."""
        for block in self.file.note.blocks:
            is_own = block.kind in _PROSE and not (block.quoted or block.hold or self.is_signed(block.first))
            if is_own and block.first not in self._passing:
                yield block

    def prose_at(self, line: int) -> Block | None:
        return next((block for block in self.prose() if block.first <= line <= block.last), None)

    def since(self, block: Block) -> str:
        return self.examined.since(block)

    def is_history(self, block: Block) -> bool:
        """What stands under a date or a heading such as Timeline was true then, and stays as it was written."""
        return bool(self.examined.source.date_at(block.first)) or self.examined.is_shelved(block)

    @property
    def is_outline(self) -> bool:
        """A page of a Logseq graph, where all text hangs on bullets."""
        return self.examined.vault.is_logseq and self.file.path.startswith("pages/")

    @cached_property
    def _findings(self) -> list[Finding]:
        return lint.findings(self.space, self.day, [self.file.path])
