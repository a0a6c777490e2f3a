"""What changed, what waits and what is going stale."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta

from msgspec import Struct

from garner.errors import InputError
from garner.index.space import Space
from garner.intake.dream.records import staged_count
from garner.knowledge.library import Library
from garner.learning import gaps, skills
from garner.learning.delivery import Outbox, problems
from garner.learning.digest import activity
from garner.learning.digest.activity import Activity
from garner.learning.digest.suggestions import Suggestion, suggestions
from garner.learning.health.rows import DAYS, expiring
from garner.review.cards import undecided
from garner.rules import days
from garner.rules.constitution import Actor
from garner.upkeep import lint
from garner.upkeep.harvest import waiting_count

_EXAMPLES = 3
_MOST_DAYS = 31
_OLD_GAP_DAYS = 14
_AGEING = {
    "stale-task": "Tasks that haven't moved",
    "stale-mark": "Marks left unconfirmed",
    "untended": "Untended notes",
    "expired-stamp": "Facts past their date",
}


class Row(Struct, frozen=True):
    what: str  # Garner's words only
    number: int
    command: str
    examples: Sequence[str] = ()  # which may be private


class Week(Struct, frozen=True):
    since: date
    until: date
    days: list[Activity]
    changed: list[Row]
    waiting: list[Row]  # as of now, as the rest are
    stale: list[Row]
    suggestions: list[Suggestion]
    unchecked: int = 0  # gaps that a quick look had no time to ask again

    @property
    def sections(self) -> dict[str, list[Row]]:
        return {"What changed": self.changed, "What waits": self.waiting, "What is going stale": self.stale}


def week(space: Space, actor: Actor, since: date | None = None, until: date | None = None) -> Week:
    """By default the seven days up to today. Call once the cards are raised."""
    today = days.today(space.policy.time_zone)
    until = until or (min(since + timedelta(6), today) if since else today)
    since = since or until - timedelta(6)
    if not 0 <= (until - since).days < _MOST_DAYS:
        raise InputError(f"The weekly view covers 1 to {_MOST_DAYS} days, not {since} to {until}. Give other dates.")
    space.refresh(scan=False)
    period, known = activity.between(space, since, until), gaps.listed(space)
    parts = _changed(space, period, known), _waiting(space, known), _stale(space, actor, today, known)
    changed, waiting, stale = ([row for row in rows if row.number] for rows in parts)
    heeded = [one for one in suggestions(space, actor) if not one.acknowledged]
    return Week(since, until, period, changed, waiting, stale, heeded)


def _changed(space: Space, period: Sequence[Activity], known: Sequence[gaps.Gap]) -> Iterator[Row]:
    first, last = period[0].day, period[-1].day

    def is_within(at: str | None) -> bool:
        return bool(at and first <= days.day_at(at, space.policy.time_zone) <= last)

    query = "SELECT path FROM notes JOIN files USING (path) WHERE modified BETWEEN ? AND ? ORDER BY modified DESC, path"
    yield _row("Notes written or edited", (path for (path,) in space.db.execute(query, (str(first), str(last)))), "")
    for act, number in sorted(sum((Counter(day.acts) for day in period), Counter[str]()).items()):
        yield Row(act.capitalize(), number, "garner log")
    yield Row("Questions asked", sum(day.questions for day in period), "garner log --asked")
    yield _row("New gaps", (gap.question for gap in known if is_within(gap.first_seen)), "garner gaps")
    closed = (gap.question for gap in known if gap.status == "closed" and is_within(gap.resolved_at))
    yield _row("Gaps closed", closed, "garner gaps")
    told = (notice.text for notice in skills.notices(space) if is_within(notice.at))
    yield _row("Changes to skills", told, "garner skills notices")


def _waiting(space: Space, known: Sequence[gaps.Gap]) -> Iterator[Row]:
    yield _row("Cards", (card.title for card in undecided(space.db)[0]), "garner review")
    yield _row("Gaps", (gap.question for gap in known if gap.is_waiting), "garner gaps")
    yield Row("Items to harvest", waiting_count(space), "garner harvest")
    yield Row("Staged conversations", staged_count(space.db), "garner dream")
    unseen = (notice.text for notice in skills.notices(space) if not notice.acknowledged)
    yield _row("Skill changes to acknowledge", unseen, "garner skills notices")
    yield _row("Failing deliveries", problems(Outbox(space.local).destinations()), "garner notify list")


def _stale(space: Space, actor: Actor, today: date, known: Sequence[gaps.Gap]) -> Iterator[Row]:
    ending = (f"{one.subject}: {one.predicate}, {one.until}" for one in expiring(Library(space, actor, today)))
    yield _row(f"Facts that end within {DAYS} days", ending, "garner health")
    found = [one for one in lint.findings(space, today, rules=_AGEING) if not one.baseline]
    for rule, what in _AGEING.items():
        yield _row(what, (one.path for one in found if one.rule == rule), "garner lint")
    yield _row("Skills to look over", {one.path: None for one in skills.stale(space, today)}, "garner skills")
    limit = today - timedelta(_OLD_GAP_DAYS)
    old = (gap for gap in known if gap.is_waiting and days.day_at(gap.first_seen, space.policy.time_zone) < limit)
    yield _row(f"Gaps older than {_OLD_GAP_DAYS} days", (gap.question for gap in old), "garner gaps")


def _row(what: str, things: Iterable[str], command: str) -> Row:
    listed = list(things)
    return Row(what, len(listed), command, list(dict.fromkeys(listed))[:_EXAMPLES])
