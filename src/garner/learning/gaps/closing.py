"""Bringing gaps up to date: asking them again, and recording what is new in one batch."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import msgspec

from garner.errors import VaultError
from garner.index import database
from garner.index.space import Space
from garner.knowledge.names import digest
from garner.learning.gaps.doubts import Doubts
from garner.learning.gaps.listing import CHECKS, Case, Check, cases, last_checks
from garner.learning.gaps.records import Closure, unfolded
from garner.recall.ask import ask
from garner.recall.given import given_answer
from garner.rules.constitution import Action, Actor, Role
from garner.store.change import Change, timestamp

# What can change an answer while every document stays as it is.
_RULINGS = "SELECT count(*) FROM events WHERE action IN ('decide', 'merge', 'rollback', 'undo', 'remember')"
_AGENT = Actor("agent", Role.AGENT)
_FEW_NOTES = 2_000  # up to here, even a quick look asks every gap again


def settle(spaces: Sequence[Space], actor: Actor, today: date, *, quick: bool = False, first: str = "") -> int:
    """Call once the spaces are refreshed. It writes nothing when nothing is new.

    If `quick`, in a large vault only the gap with the question `first` is asked again.
    Returns how many were left as they were.
    """
    space = spaces[0]
    live = [case for case in cases(space) if not case.said("dismissed")]
    is_hurried = quick and sum(database.column(one.db, "SELECT count(*) FROM files")[0] for one in spaces) > _FEW_NOTES
    checks = _checks(spaces, actor, live, today, first if is_hurried else None)
    change = Change(actor, Action.TALLY)
    for miss in unfolded(space):
        change.add(miss)
    for case in (case for case in live if case.id in checks):
        if not checks[case.id].answered:
            change.supersede(record for record, _, _ in case.closures)
        elif not case.closures:
            change.add(Closure(case.question, checks[case.id].mode))
    if change:
        with suppress(VaultError):  # a read-only vault: this machine still has it all, and tries again next time
            space.commit(change)
        space.refresh(scan=False)
    return len(live) - len(checks)


def _checks(
    spaces: Sequence[Space], actor: Actor, live: Sequence[Case], today: date, only: str | None
) -> dict[str, Check]:
    """Those that hold now. With `only`, no other question is asked again."""
    space, before = spaces[0], last_checks(spaces[0])
    world = [(one.generation, database.column(one.db, _RULINGS), one.policy) for one in spaces]
    checks, doubts = {}, Doubts(space)
    for case in live:
        doubted = doubts.about(case)
        state, last = digest(world, today, case.shared, case.question, doubted), before.get(case.id)
        if not last or last.state != state:
            if only is not None and all(miss.question != only for miss in case.misses):
                continue
            answered, mode = _asked_again(spaces, _AGENT if case.shared else actor, case, doubted, today)
            last = Check(state, answered, mode, last.at if last and last.answered and answered else timestamp())
        checks[case.id] = last
    kept = {case.id: before[case.id] for case in live if case.id in before} | checks
    if kept != before:
        with space.writing():
            database.put(space.db, CHECKS, msgspec.json.encode(kept))
    return checks


def _asked_again(
    spaces: Sequence[Space], audience: Actor, case: Case, doubted: tuple[str, ...], today: date
) -> tuple[bool, str]:
    """This goes round the record of questions and any language model."""
    if any(given_answer(spaces, audience, question) for question in {miss.question for miss in case.misses}):
        return True, "keyword"
    if any(miss.need in ("permission", "tool") for miss in case.misses):  # no note supplies these
        return False, "keyword"
    answer = ask(spaces, audience, case.question, keyword=True, today=today)
    by_meaning = any(closure.mode == "hybrid" for _, _, closure in case.closures)
    if answer.status == "related" or (by_meaning and answer.status == "none"):
        answer = ask(spaces, audience, case.question, today=today)
    if answer.citations and all(hit.hash.startswith(doubted) for hit in answer.citations):
        return False, answer.mode
    if by_meaning and answer.mode == "keyword" and answer.citations:  # this machine lacks the means to tell
        return True, "hybrid"
    return answer.status == "answered", answer.mode
