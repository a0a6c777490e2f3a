"""What `garner lint` lists, and muting what it lists."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.index.database import column
from garner.index.lookup import find_folder, find_note
from garner.index.space import Space
from garner.rules.constitution import Action, Actor
from garner.rules.folders import within
from garner.store.change import Change
from garner.upkeep import lint
from garner.upkeep.findings import Finding
from garner.upkeep.lint import (
    contradictions,
    copies,
    freshness,
    frontmatter,
    links,
    marks,
    mutes,
    sections,
    tasks,
    untended,
)
from garner.upkeep.lint.backlogs import backlog_id, folded
from garner.upkeep.lint.examined import Surroundings
from garner.upkeep.lint.ledger import catch_up
from garner.upkeep.lint.mutes import Mute, Muted
from garner.upkeep.lint.orphans import ORPHAN, orphans

RULES = (
    copies.CONFLICT, contradictions.CONTRADICTION, sections.EDITED, frontmatter.BAD, frontmatter.BAD_MARKDOWN,
    frontmatter.INCOMPLETE, links.DEAD, links.AMBIGUOUS, freshness.EXPIRED, freshness.UNDATED, marks.STALE,
    tasks.STALE, untended.UNTENDED, copies.DUPLICATE, ORPHAN,
)  # fmt: skip
_SHORTEST_ID = 6


class Linted(Struct, frozen=True):
    findings: list[Finding]  # the new before the baseline, then by note and line
    counts: dict[str, int]  # by rule
    baseline: int  # how many of them were there at adoption
    muted: int  # how many more there are


def report(space: Space, day: date, paths: Sequence[str], rules: Sequence[str], new: bool, part: slice) -> Linted:
    """`orphan` is among the rules only if it is named. Naming `stale-task` lists a backlog's tasks one by one."""
    scopes = [_scope(space, path) for path in paths]
    for rule in rules:
        _require_rule(rule)
    found = lint.every_finding(space, day, scopes or None, rules, new)
    if ORPHAN in rules:
        found += [one for one in orphans(Surroundings(space)) if any(within(one.path, at) for at in scopes or [""])]
    found = [one for one in found if one.rule in (rules or RULES) and not (new and one.baseline)]
    heard = sorted(lint.audible(space, found), key=lambda one: (one.baseline, one.path, one.line, one.id))
    muted = len(found) - len(heard)
    heard = heard if tasks.STALE in rules else folded(heard)
    counts = Counter(one.rule for one in heard)
    baseline = sum(one.baseline for one in heard)
    return Linted(
        lint.with_targets(space, heard[part]), {rule: counts[rule] for rule in RULES if counts[rule]}, baseline, muted
    )


def mute(space: Space, actor: Actor, what: str, inside: str | None) -> Muted:
    """Muting the same again changes nothing, and returns the mute that there is."""
    said, change = _meant(space, what.strip(), inside), Change(actor, Action.MUTE)
    if said not in mutes.in_force(space.db):
        change.add(said)
        space.commit(change)
        space.refresh()
    return next(
        muted for muted in mutes.listed(space.db) if muted.about == said.about and muted.finding == said.finding
    )


def _meant(space: Space, what: str, inside: str | None) -> Mute:
    if inside is not None or what in RULES:
        _require_rule(what)
        path = _scope(space, inside) if inside else ""
        return Mute(f"{what} in {path}" if path else what, rule=what, path=path)
    if len(what) >= _SHORTEST_ID:
        catch_up(space)
        query = "SELECT id, rule, path FROM lint WHERE substr(id, 1, length(?1)) = ?1"
        found = space.db.execute(query, (what,)).fetchall()
        for path in column(space.db, "SELECT DISTINCT path FROM lint WHERE rule = ?", tasks.STALE):
            if not found and any(backlog_id(path, baseline).startswith(what) for baseline in (False, True)):
                return Mute(f"{tasks.STALE} in {path}", rule=tasks.STALE, path=path)
        if not found and set(what) <= set("0123456789abcdef"):
            found = [(one.id, one.rule, one.path) for one in orphans(Surroundings(space)) if one.id.startswith(what)]
        if len(found) == 1:
            return Mute(f"one {found[0][1]} in {found[0][2]}", finding=found[0][0])
    try:
        path = _scope(space, what)
    except NotFoundError:
        raise NotFoundError(f"{what} is no finding's id, rule, note or folder. `garner lint` shows them.") from None
    return Mute(f"everything in {path or 'the vault'}", path=path)


def _require_rule(rule: str) -> None:
    if rule not in RULES:
        raise InputError(f"There is no rule {rule!r}. Give one of: {', '.join(RULES)}.")


def _scope(space: Space, given: str) -> str:
    if not given.strip():
        raise InputError("The path is empty. Write `.` for the whole vault.")
    folder = find_folder(space, given)
    return find_note(space, given).path if folder is None else folder
