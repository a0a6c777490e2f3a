"""One dream pass over all that waits, by the owner's model or by rule."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec import Struct, field

from garner.intake.dream import by_model, by_rule, keeping, outlines
from garner.intake.dream.backlog import Backlog, Portion
from garner.intake.dream.finding import Fault, Finding
from garner.intake.dream.keeping import BY_MODEL, BY_RULE, Keeper, Kept
from garner.intake.rulebook import procedure
from garner.intake.transcripts.conversation import Mode
from garner.knowledge.library import Library
from garner.llm.errors import BudgetError, NoModelError, SeamError
from garner.llm.seam import Seam

_RULE_BYTES = 1 << 24  # a rule reads a source whole
_MODEL_BYTES = 8000  # with its instructions and reply, this fits a local model's usual 4,096 tokens
_MOST_CALLS = 100  # in one pass
_MOST_FAILURES = 3


class OnLibrary(Protocol):
    """Runs work on the vault as it is now, and again if another writer gets in first."""

    def __call__[Result](self, work: Callable[[Library], Result], /) -> Result: ...


class Dreamed(Struct):
    way: str  # "model" or "rule"
    staged: int = 0  # conversations, or new parts of them, that this run staged
    read: int = 0  # sources
    passed_over: int = 0  # as old
    waiting: int = 0  # left for a later pass
    cards: list[Kept] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)  # the model's findings, by cause
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # of files that are no logs, or were read only in part


def dream(on_library: OnLibrary, seam: Seam | None, progress: Callable[[int, int], None]) -> Dreamed:
    result = Dreamed(BY_MODEL if seam else BY_RULE)
    result.passed_over = on_library(lambda library: Backlog(library).pass_over_old())
    paths = on_library(_waiting)
    if seam:
        _ModelPass(on_library, seam, result).run(paths, progress)
    elif paths:
        result.cards = on_library(lambda library: _by_rule(library, paths, progress))
    left = on_library(_waiting) if paths else []
    result.waiting, result.read = len(left), len(set(paths).difference(left))
    return result


def _waiting(library: Library) -> list[str]:
    return [source.path for source in Backlog(library).waiting()]


def _by_rule(library: Library, paths: Sequence[str], progress: Callable[[int, int], None]) -> list[Kept]:
    backlog, keeper = Backlog(library), Keeper(library)
    talks: defaultdict[str, list[Portion]] = defaultdict(list)
    for done, path in enumerate(paths, 1):
        while portion := backlog.portion(path, _RULE_BYTES):
            keeper.take(portion, by_rule.findings(portion), BY_RULE)
            backlog.dreamt.update(keeper.finish(portion))
            if portion.source.mode:
                talks[portion.source.series or path].append(portion)
        progress(done, len(paths))
    for portions in talks.values():
        _outline(keeper, portions)
    keeper.commit()
    return keeper.kept


def _outline(keeper: Keeper, portions: Sequence[Portion]) -> None:
    """One for a conversation, however many parts it was staged in. Of execution, a decision is all that is kept."""
    paths = {portion.source.path for portion in portions if portion.source.mode is Mode.EXECUTION}
    if not any(kept.source in paths for kept in keeper.kept) and (found := outlines.best(portions)):
        keeper.take(found[0], [found[1]], BY_RULE)


class _ModelPass:
    """Each reply is committed before the next call, so nothing is paid for twice. No lock is held during a call."""

    def __init__(self, on_library: OnLibrary, seam: Seam, result: Dreamed) -> None:
        self._on_library, self._seam, self._result = on_library, seam, result
        self._calls = self._failures = 0

    def run(self, paths: Sequence[str], progress: Callable[[int, int], None]) -> None:
        for done, path in enumerate(paths, 1):
            try:
                while self._may_call() and self._read_portion(path):
                    pass
            except SeamError as error:
                # One source may be at fault, and must not hold up the rest for ever.
                self._failures += _MOST_FAILURES if isinstance(error, BudgetError | NoModelError) else 1
                self._report(str(error))
            progress(done, len(paths))

    def _may_call(self) -> bool:
        return self._failures < _MOST_FAILURES and self._calls < _MOST_CALLS

    def _report(self, problem: str) -> None:
        if problem not in self._result.problems:
            self._result.problems.append(problem)

    def _read_portion(self, path: str) -> bool:
        def prepare(library: Library) -> tuple[Portion, object, str] | None:
            portion = Backlog(library).portion(path, _MODEL_BYTES)
            return (portion, keeping.shown(library, portion), procedure(library.space)) if portion else None

        if not (prepared := self._on_library(prepare)):
            return False
        portion, shown, steps = prepared
        self._calls += bool(portion.parts)
        found = by_model.findings(self._seam, portion, shown, steps) if portion.parts else []
        keeper = self._on_library(lambda library: _keep(library, portion, found))
        self._result.cards += keeper.kept
        self._result.dropped = dict(Counter(self._result.dropped) + Counter(map(str, keeper.dropped.elements())))
        if found is None:
            self._failures += 1
            if self._failures >= _MOST_FAILURES:
                self._report("The model doesn't reply in JSON. Choose another with `garner model`.")
        elif portion.parts:
            self._failures = 0
        return bool(portion.rest)


def _keep(library: Library, portion: Portion, found: Sequence[Finding | None] | None) -> Keeper:
    """Asking again for a reply that can't be read would cost every night, so the rules read that portion instead."""
    keeper = Keeper(library)
    if found is None:
        keeper.dropped[Fault.UNREADABLE] += 1
        keeper.take(portion, by_rule.findings(portion), BY_RULE)
        _outline(keeper, [portion])
    else:
        keeper.take(portion, found, BY_MODEL)
    keeper.finish(portion)
    keeper.commit()
    return keeper
