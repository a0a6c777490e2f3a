"""One run: every case both ways, and what comes of it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from garner.learning.evals import cases
from garner.learning.evals.cases import Case
from garner.learning.evals.judge import Judge
from garner.learning.evals.series import Bar, Run, Verdict, verdict
from garner.recall.results import Answer
from garner.rules.constitution import Actor, Role

Ask = Callable[[Actor, str, bool], Answer]  # the last says to use passages alone

_ANYONE = Actor(role=Role.READ_ONLY)


class Attempt(Struct, frozen=True):
    right: bool
    fault: str | None
    answer: str


class Tried(Struct, frozen=True):
    case: Case
    compiled: Attempt
    passages: Attempt
    notice: str | None


class Negative(Struct, frozen=True):
    name: str
    held: bool | None  # None: it couldn't be run
    problem: str | None = None


class Judged(Struct, frozen=True):
    model: str
    opinions: dict[str, bool | None]  # by case, whether the answer addresses it; None if it wasn't sent
    problem: str | None


class Evaluated(Struct, frozen=True):
    bar: Bar
    met: bool
    shortfalls: list[str]
    cases: list[Tried]
    negatives: list[Negative]
    judge: Judged | None
    recorded: bool  # False if the last run said the same

    @property
    def verdict(self) -> Verdict:
        return verdict(self.bar, len(self.cases), self.shortfalls)

    @property
    def alarms(self) -> list[str]:
        """What a nightly run should fail on."""
        return [f"The negative {one.name} didn't hold: {one.problem}" for one in self.negatives if not one.held]


def try_all(listed: Sequence[Case], actor: Actor, ask: Ask, judge: Judge | None) -> tuple[list[Tried], Judged | None]:
    tried, opinions = [], {}
    for case in listed:
        first, alone = ask(actor, case.question, False), ask(actor, case.question, True)
        tried.append(Tried(case, _attempt(case, first), _attempt(case, alone), alone.notice))
        if judge and first.status == "answered":
            opinions[case.id] = judge.opinion(case, first, ask(_ANYONE, case.question, False))
    return tried, Judged(judge.model.name, opinions, judge.problem) if judge else None


def summed(bar: str, tried: Sequence[Tried], negatives: Sequence[Negative], judged: dict[str, bool]) -> Run:
    compiled = {one.case.id: one.compiled.right for one in tried}
    passages = {one.case.id: one.passages.right for one in tried}
    return Run(bar, 0, compiled, passages, {one.name: one.held for one in negatives}, judged)


def _attempt(case: Case, answer: Answer) -> Attempt:
    fault = cases.fault(case, answer)
    return Attempt(fault is None, fault, answer.answer)
