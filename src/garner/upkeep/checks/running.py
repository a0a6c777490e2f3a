"""Running checks, and what came of each."""

import time
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from garner.errors import InputError
from garner.index.space import Space
from garner.intake.rulebook import is_this_machine
from garner.rules.secrets import redact
from garner.store.folder import FolderStore
from garner.store.witness import Witness
from garner.upkeep.checks import local
from garner.upkeep.checks.attached import Attached, attached
from garner.upkeep.checks.language import Check
from garner.upkeep.checks.machine import Machine, MismatchError

ID_DIGITS = 12
_FILE_CHECKS_SECONDS = 30  # for all together, since a vault may hold any number


class State(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    BAD = "bad"  # it can't be understood
    NOT_ALLOWED = "not-allowed"
    NOT_RUN = "not-run"  # time ran out
    UNVETTED = "unvetted"
    ELSEWHERE = "elsewhere"


class Result(Struct, frozen=True):
    id: str  # of what it says, wherever that is written
    state: State
    path: str
    line: int  # of the text that it is about, or of the check if that is the whole note
    check: str
    machine: str | None
    message: str
    difference: str | None = None  # for the owner's eyes only


_Outcome = tuple[State, str, str | None]


class Runner:
    """Only a `thorough` one runs the URLs and commands that are allowed, and works out differences."""

    def __init__(self, space: Space, *, thorough: bool = False, witness: Witness | None = None) -> None:
        self._space = space
        self._thorough = thorough
        self._machine = Machine(space.store.identity, witness or Witness())
        self._allowed = local.allowed(space)
        self._outcomes: dict[Check, _Outcome] = {}
        self._seconds_left = float(_FILE_CHECKS_SECONDS)

    def run(self, chosen: Sequence[Attached], *, whole_vault: bool = False) -> list[Result]:
        """Also records what fails, for citations."""
        results = [self._result(one) for one in chosen]
        states = {check.digest: outcome[0] for check, outcome in self._outcomes.items()}
        if self._thorough:
            local.update_allowed(self._space, {digest: state is State.PASSED for digest, state in states.items()})
        unknown = State.ELSEWHERE if whole_vault else State.NOT_RUN
        kept = [digest for digest in local.failing(self._space) if states.get(digest, unknown) is State.NOT_RUN]
        local.set_failing(self._space, [*kept, *(digest for digest, state in states.items() if state is State.FAILED)])
        return results

    def _result(self, one: Attached) -> Result:
        check = one.written.check
        outcome: _Outcome = State.UNVETTED, "It is in a note that isn't vetted, or in an agent's section.", None
        if one.vetted:
            outcome = self._outcomes[check] = self._outcomes.get(check) or self._outcome(check)
        line = one.written.about[0] if one.written.about else one.written.line
        state, message, shown = outcome
        return Result(
            check.digest[:ID_DIGITS], state, one.path, line, check.text, check.machine or None, redact(message), shown
        )

    def _outcome(self, check: Check) -> _Outcome:
        try:
            kind, arguments = check.parsed()
        except InputError as error:
            return State.BAD, str(error), None
        if not isinstance(self._space.store, FolderStore):  # or a note could probe the server's own disk
            return State.ELSEWHERE, "Checks run only in a vault on your own machine.", None
        if check.machine and not is_this_machine(check.machine):
            return State.ELSEWHERE, f"It belongs to {check.machine}.", None
        if kind.needs_leave and check.digest not in self._allowed:
            return State.NOT_ALLOWED, f"To let it run here: garner check --allow {check.digest[:ID_DIGITS]}", None
        if kind.needs_leave and not self._thorough:
            passed = self._allowed[check.digest]
            return (State.PASSED, "", None) if passed else (State.FAILED, f"{check.text}: not when it last ran.", None)
        if self._seconds_left < 0 and not kind.needs_leave:
            self._machine.witness.distrust(self._space.store.identity)
            return State.NOT_RUN, "The checks before it took too long. Give `garner check` this note alone.", None
        started = time.monotonic()
        try:
            kind.test(self._machine, *arguments)
        except MismatchError as failure:
            return State.FAILED, f"{failure}.", self._difference(failure)
        except OSError as error:
            return State.FAILED, f"{arguments[0]} can't be checked: {error.strerror}.", None
        finally:
            self._seconds_left -= 0 if kind.needs_leave else time.monotonic() - started
        return State.PASSED, "", None

    def _difference(self, failure: MismatchError) -> str | None:
        from garner.upkeep.checks.difference import difference

        return difference(*failure.sides) if failure.sides and self._thorough else None


def states_at(space: Space, path: str, line: int) -> set[State]:
    """Of this machine's checks on the block at a line."""
    own = [one for one in attached(space, path) if (about := one.written.about) and about[0] <= line <= about[1]]
    return {result.state for result in Runner(space).run(own)} - {State.ELSEWHERE} if own else set()


def passing_blocks(space: Space, path: str) -> set[int]:
    """The first line of each block that has checks for this machine, all of which pass."""
    own = [one for one in attached(space, path) if one.written.about]
    results = [one for one in Runner(space).run(own) if one.state is not State.ELSEWHERE] if own else []
    return {one.line for one in results} - {one.line for one in results if one.state is not State.PASSED}


def run_file_checks(space: Space, witness: Witness) -> list[Result]:
    for file in local.files(space):
        witness.watch(str(file))
    return Runner(space, witness=witness).run(attached(space), whole_vault=True)
