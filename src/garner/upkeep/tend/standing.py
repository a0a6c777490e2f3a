"""Keeping each line on its side of the gate: what was vetted stays so, and what waited or was hidden still is."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec.structs import replace

from garner.index.files import NoteFile
from garner.index.gate import Verdict, judge
from garner.index.marks import Adoption, Mark
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.model import Block, Hold, Kind
from garner.upkeep.tend.draft import Draft


class State(Enum):
    VETTED = auto()
    WAITING = auto()
    UNCONFIRMED = auto()
    HELD = auto()
    SIGNED = auto()


class Standing:
    """Where a note's lines stand before it is tended."""

    def __init__(self, space: Space, file: NoteFile, cleared: Sequence[int] = ()) -> None:
        """The marked blocks that start on the lines `cleared` count as vetted, since their checks pass."""
        gatekeeper = Gatekeeper(space.db, space.policy)
        self.file, self._policy = file, space.policy
        self.marks = gatekeeper.marks.on(file.path, file.note)
        self.verdict = gatekeeper.verdict(file, self.marks)
        self.cleared = list(cleared)
        self._freed = {line for block in file.note.blocks if block.first in cleared for line in _lines(block)}
        self.states = _states(self.verdict) | dict.fromkeys(self._freed, State.VETTED)
        self._is_copy = gatekeeper.is_conflict_copy(file)
        self._adopted = self.marks.adopted_keys()
        self._kinds = _kinds(file.note.blocks)

    def to_adopt(self, draft: Draft) -> list[Block]:
        """The blocks that are made of vetted lines alone, if adoption is what the note rests on, or may again."""
        if not (self.marks.adoptions and (self.verdict.citable or self._freed)):
            return []
        parts = [*self.verdict.citable, *self.file.note.blocks]
        adopted = self._freed | {line for block in parts if block.key in self._adopted for line in _lines(block)}
        unadopted = {block.key for block in self.file.note.blocks} - self._adopted
        return [
            block
            for block in draft.note.blocks
            if not block.hold
            and block.key not in unadopted
            and all(source in adopted for source in _sources(draft, block) if source in self.states)
        ]

    def is_kept_by(self, draft: Draft) -> bool:
        before, after = self.verdict, self._judged(draft)
        whole = [(one.way, one.overrides, one.private, [s.digest for s in one.signed]) for one in (before, after)]
        if whole[0] != whole[1] or len(draft.note.problems) > len(self.file.note.problems):
            return False
        states, kinds = _states(after), _kinds(draft.note.blocks)
        for number, line in enumerate(draft.lines, 1):
            now = states.get(number)
            if not line.text.strip(" \t>-") or (not line.sources and now in (State.VETTED, State.WAITING)):
                continue
            if not self._may_become({self.states.get(source) for source in line.sources}, now):
                return False
            if len(line.sources) == 1 and kinds.get(number) != self._kinds.get(line.sources[0]):
                return False
        return True

    @staticmethod
    def _may_become(was: set[State | None], now: State | None) -> bool:
        if now is State.UNCONFIRMED and was <= {State.VETTED, State.WAITING}:
            return bool(was)
        return (was - {State.VETTED} or was) == {now}

    def _judged(self, draft: Draft) -> Verdict:
        marks = self.marks
        if keys := tuple(block.key for block in self.to_adopt(draft)):
            added = Mark("", None, None, Adoption(self.file.path, keys, (), "", ""))
            marks = replace(marks, adoptions=[*marks.adoptions, added])
        return judge(self.file.path, draft.note, self._policy, marks, self._is_copy)


def _states(verdict: Verdict) -> dict[int, State]:
    """By line. Comments, markup and blank lines between blocks have none."""
    groups = [
        (State.VETTED, verdict.citable),
        (State.WAITING, verdict.waiting),
        (State.HELD, [held.block for held in verdict.held]),
        (State.UNCONFIRMED, [held.block for held in verdict.held if held.reason == Hold.UNCONFIRMED]),
        (State.SIGNED, [block for section in verdict.signed for block in section.blocks]),
        (State.SIGNED, [held.block for held in verdict.held if not held.block.hold]),
    ]
    return {line: state for state, blocks in groups for block in blocks for line in _lines(block)}


def _kinds(blocks: Sequence[Block]) -> dict[int, Kind]:
    """The lines that are no prose. Prose mustn't turn into these, nor they into prose."""
    return {line: b.kind for b in blocks if b.kind in (Kind.CODE, Kind.PROPERTY, Kind.HTML) for line in _lines(b)}


def _lines(block: Block) -> range:
    return range(block.first, block.last + 1)


def _sources(draft: Draft, block: Block) -> list[int]:
    return [source for line in draft.lines[block.first - 1 : block.last] for source in line.sources]
