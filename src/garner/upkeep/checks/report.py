"""What `garner check` does and tells."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.index import database, tables
from garner.index.lookup import find_folder, find_note
from garner.index.space import Space
from garner.rules.folders import within
from garner.upkeep.checks import local
from garner.upkeep.checks.adding import Wanted
from garner.upkeep.checks.attached import Attached, attached
from garner.upkeep.checks.editing import find_place
from garner.upkeep.checks.language import Check
from garner.upkeep.checks.running import ID_DIGITS, Result, Runner, State
from garner.upkeep.checks.suggesting import Suggestion, suggestions

_SUGGESTIONS = "checks/suggestions"
_RULES = {State.FAILED: "failed-check", State.BAD: "bad-check", State.NOT_RUN: "check-not-run"}


class CheckFinding(Struct, frozen=True):
    id: str
    rule: str
    path: str
    line: int
    message: str
    difference: str | None


class Report(Struct, frozen=True):
    findings: list[CheckFinding]
    checks: list[Result]
    suggestions: list[Suggestion]
    change: str | None = None  # for `undo`, if checks were added


def report(space: Space, paths: Sequence[str], *, thorough: bool = True) -> Report:
    scopes = [find_note(space, path).path if (folder := find_folder(space, path)) is None else folder for path in paths]

    def is_chosen(path: str) -> bool:
        return not scopes or any(within(path, scope) for scope in scopes)

    chosen = [one for one in attached(space) if is_chosen(one.path)]
    results = Runner(space, thorough=thorough).run(chosen, whole_vault=not scopes)
    findings = [
        CheckFinding(one.id, _RULES[one.state], one.path, one.line, one.message, one.difference)
        for one in results
        if one.state in _RULES
    ]
    offered = suggestions(space, chosen) if scopes else _kept_suggestions(space, chosen)
    return Report(findings, results, [one for one in offered if is_chosen(one.path)])


def _kept_suggestions(space: Space, existing: Sequence[Attached]) -> list[Suggestion]:
    """Only the notes that have changed are gone through again."""
    with space.writing():
        stored = database.get(space.db, _SUGGESTIONS)
        kept = msgspec.msgpack.decode(stored, type=list[Suggestion]) if stored else []
        if changed := set(tables.rejudged(space, _SUGGESTIONS)):
            unchanged = (one for one in kept if one.path not in changed)
            kept = sorted([*unchanged, *suggestions(space, existing, changed)], key=lambda one: one.path)
            database.put(space.db, _SUGGESTIONS, msgspec.msgpack.encode(kept))
    return kept


def suggested(space: Space, ids: Sequence[str], machine: str) -> list[Wanted]:
    offered = {one.id: one for one in suggestions(space, attached(space))}
    if unknown := set(ids) - {*offered, "all"}:
        raise NotFoundError(f"No suggestion has the id {min(unknown)}. `garner check` lists them.")
    chosen = [one for one in offered.values() if one.id in ids or "all" in ids]
    return [Wanted(*find_place(space, f"{one.path}:{one.line}"), Check(one.check, machine)) for one in chosen]


def allow(space: Space, given: str) -> list[str]:
    """The id must be whole, so that no other check can be made to share it. Returns the notes that hold the check."""
    found = [one for one in attached(space) if one.vetted and one.written.check.digest[:ID_DIGITS] == given]
    if len(checks := {one.written.check for one in found}) != 1:
        raise NotFoundError(f"No one check in a vetted note has the id {given}. `garner check` lists them.")
    if not (check := checks.pop()).parsed()[0].needs_leave:
        raise InputError("Only URL and command checks have to be allowed. This one runs as it is.")
    local.update_allowed(space, {check.digest: False}, granting=True)
    return [one.path for one in found]


def disallow(space: Space, given: str) -> None:
    if not (found := [digest for digest in local.allowed(space) if given in (digest[:ID_DIGITS], "all")]):
        raise NotFoundError(f"No check with the id {given} is allowed on this machine.")
    local.update_allowed(space, dict.fromkeys(found))
