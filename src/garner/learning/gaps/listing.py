"""Gaps as people see them, derived from the vault's records and this machine's record of questions."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct, field

from garner.index import database
from garner.index.space import Space
from garner.learning.gaps.records import (
    PRIORITIES,
    Closure,
    Miss,
    Need,
    Origin,
    Priority,
    Triage,
    asks,
    in_force,
    unfolded,
)
from garner.recall.asked import Asked
from garner.recall.gist import gist, gist_id
from garner.rules.days import day_at

Status = Literal["open", "assigned", "closed", "dismissed"]

CHECKS = "gaps/checks"

_SAME_OCCASION = timedelta(minutes=10)
_OFTEN_HIGH = 3
_RECURRING_TIMES, _RECURRING_WINDOW = 3, timedelta(30)


class Gap(Struct, frozen=True, kw_only=True):
    id: str
    question: str  # as it was first put
    status: Status
    count: int
    kind: Need
    owner: str | None
    priority: Priority
    first_seen: str
    last_seen: str
    days: list[str]  # the brain's day of each time that it counts
    resolved_at: str | None
    resolution_hours: float | None
    wordings: list[str]
    details: list[str]
    origins: list[Origin]
    askers: list[str]
    shared: bool  # an agent asked, so no private note closes it

    @property
    def is_waiting(self) -> bool:
        return self.status in ("open", "assigned")


class Recurring(Struct, frozen=True):
    """A question that is answered, yet keeps being asked."""

    id: str
    question: str
    count: int
    wants: Literal["page", "skill"]


class Closed(NamedTuple):
    id: str
    question: str


class Overview(Struct, frozen=True):
    gaps: list[Gap]
    recurring: list[Recurring]
    unchecked: int = 0  # gaps that a quick look had no time to ask again


class Check(Struct, frozen=True):
    """What asking again last showed on this machine."""

    state: str
    answered: bool
    mode: str
    at: str


class Case(Struct):
    """All that is recorded of one gap."""

    id: str
    misses: list[Miss] = field(default_factory=list)  # oldest first
    triage: list[tuple[str, str, Triage]] = field(default_factory=list)  # each with its record and time
    closures: list[tuple[str, str, Closure]] = field(default_factory=list)
    own_words: str = ""  # its first wording, leaving aside gaps that were merged into it

    @property
    def question(self) -> str:
        return self.own_words or self.misses[0].question

    @property
    def shared(self) -> bool:
        return not all(miss.by_owner for miss in self.misses)

    def said(self, name: str) -> tuple[str, str] | None:
        """When a field was last set, and to what."""
        return next(((at, said.value) for _, at, said in reversed(self.triage) if said.field == name), None)


def listed(space: Space) -> list[Gap]:
    """Every gap, the most pressing first. It writes and asks nothing: `Brain.gaps` brings statuses up to date."""
    checks = last_checks(space)
    gaps = [_described(case, checks.get(case.id), space.policy.time_zone) for case in cases(space)]
    gaps.sort(key=lambda gap: gap.last_seen, reverse=True)
    return sorted(gaps, key=lambda gap: (not gap.is_waiting, PRIORITIES.index(gap.priority), -gap.count))


def closed_questions(space: Space) -> list[Closed]:
    """The gaps that are eval cases: each question should stay answered."""
    return [Closed(gap.id, gap.question) for gap in listed(space) if gap.status == "closed"]


def recurring(space: Space, today: date) -> list[Recurring]:
    """From this machine's last 30 days. An answer that a page gave wants nothing more."""
    groups: defaultdict[str, list[Asked]] = defaultdict(list)
    for one in asks(space):
        if one.status == "answered" and one.at >= str(today - _RECURRING_WINDOW):
            groups[gist_id(one.question, space.policy.language)].append(one)
    found = [
        Recurring(key, group[0].question, len(group), "skill" if _asks_how(group[0].question) else "page")
        for key, group in groups.items()
        if len(group) >= _RECURRING_TIMES and not group[0].pages
    ]
    return sorted(found, key=lambda one: -one.count)


def _asks_how(question: str) -> bool:
    words = question.casefold().split()
    return words[:2] in (["how", word] for word in ("do", "to", "should", "can")) or bool(
        gist(question, "english") & {"step", "procedur", "checklist"}
    )


def last_checks(space: Space) -> dict[str, Check]:
    return msgspec.json.decode(database.get(space.db, CHECKS) or b"{}", type=dict[str, Check])


def cases(space: Space) -> list[Case]:
    db, language = space.db, space.policy.language
    triage = in_force(db, Triage)
    merged = {gist_id(t.question, language): gist_id(t.value, language) for _, t in triage if t.field == "same-as"}
    found: dict[str, Case] = {}

    def case_of(question: str) -> Case:
        trail = [gist_id(question, language)]
        while trail[-1] in merged and merged[trail[-1]] not in trail:
            trail.append(merged[trail[-1]])
        # Two machines may each have merged one gap into the other.
        key = min(trail[trail.index(merged[trail[-1]]) :]) if trail[-1] in merged else trail[-1]
        return found.setdefault(key, Case(key))

    misses = {miss.key: miss for miss in (*(miss for _, miss in in_force(db, Miss)), *unfolded(space))}
    for miss in sorted(misses.values(), key=lambda miss: miss.at):
        case = case_of(miss.question)
        case.misses.append(miss)
        if not case.own_words and gist_id(miss.question, language) == case.id:
            case.own_words = miss.question
    for record, said in triage:
        case_of(said.question).triage.append((record.id, record.at or "", said))
    for record, closure in in_force(db, Closure):
        case_of(closure.question).closures.append((record.id, record.at or "", closure))
    return [case for case in found.values() if case.misses]


def _described(case: Case, check: Check | None, time_zone: str) -> Gap:
    misses, counted = case.misses, _occasions(case.misses)
    owner, priority, dismissal = case.said("owner"), case.said("priority"), case.said("dismissed")
    closed_at = case.closures[0][1] if case.closures else None
    if check and check.at >= (closed_at or ""):  # a read-only vault records no closure, and ends none
        closed_at = (closed_at or check.at) if check.answered else None
    resolved = dismissal[0] if dismissal else closed_at
    waiting: Status = "assigned" if owner and owner[1] else "open"
    by_count: Priority = "high" if len(counted) >= _OFTEN_HIGH else "normal"
    return Gap(
        id=case.id,
        question=case.question,
        status="dismissed" if dismissal else "closed" if closed_at else waiting,
        count=len(counted),
        kind=next((miss.need for miss in misses if miss.need != "knowledge"), "knowledge"),
        owner=(owner and owner[1]) or None,
        priority=next((one for one in PRIORITIES if priority and one == priority[1]), by_count),
        first_seen=misses[0].at,
        last_seen=misses[-1].at,
        days=[str(day_at(miss.at, time_zone)) for miss in counted],
        resolved_at=resolved,
        resolution_hours=_hours(misses[0].at, resolved) if resolved else None,
        wordings=list(dict.fromkeys(miss.question for miss in misses)),
        details=list(dict.fromkeys(miss.detail for miss in misses if miss.detail)),
        origins=sorted({miss.origin for miss in misses}),
        askers=sorted({miss.asker for miss in misses if miss.asker}),
        shared=case.shared,
    )


def _occasions(misses: Sequence[Miss]) -> list[Miss]:
    """An agent that asks in vain and then reports it has missed once."""
    asked = [miss for miss in misses if miss.origin == "ask"]

    def is_echo(report: Miss) -> bool:
        near = (ask for ask in asked if abs(_moment(report.at) - _moment(ask.at)) <= _SAME_OCCASION)
        return any(ask.asker == report.asker for ask in near)

    return [miss for miss in misses if miss.origin != "report" or not is_echo(miss)]


def _moment(at: str) -> datetime:
    return datetime.fromisoformat(at).astimezone(UTC)


def _hours(start: str, end: str) -> float:
    return round(max((_moment(end) - _moment(start)).total_seconds(), 0) / 3600, 2)
