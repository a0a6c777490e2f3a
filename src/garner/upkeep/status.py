"""What waits for the owner, as one line. To add to it, write a contributor and list it in CONTRIBUTORS."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from datetime import date

from msgspec import Struct

from garner.index import database, lookup
from garner.index.space import Space
from garner.review.cards import undecided
from garner.rules.folders import listed_folder, parent
from garner.upkeep import lint
from garner.upkeep.checks.running import Result, State
from garner.upkeep.harvest import last_harvest, waiting_count
from garner.upkeep.shown import days_shown

_UNFIXED_DAYS = 2


class Scene(Struct, frozen=True):
    """What contributors look at. The space is current and its cards are raised."""

    space: Space
    day: date
    staged: int
    failures: Sequence[Result]
    skill_notices: int = 0  # counted by `learning`, which this package can't import
    stale_skills: int = 0
    gaps: int = 0


class Tally(Struct, frozen=True):
    key: str
    number: int
    wording: str  # with {s} where a plural goes; empty for one that only the counts have
    command: str = ""
    tendable: Sequence[str] = ()  # notes that `garner tend` may mend, which is then the better command
    ids: Sequence[str] = ()  # with these, the line says how many are new or long unfixed


class Status(Struct, frozen=True):
    line: str
    warnings: list[str]  # one for each failing check
    counts: dict[str, int]
    new: int  # first shown today
    unfixed_days: int  # for how long the oldest has been shown
    days_since_harvest: int | None
    next: str | None
    for_agents: str  # the line without any note's name, which may be private or unvetted


def checks(scene: Scene) -> Tally:
    ids = [one.id for one in scene.failures]
    return Tally("failing_checks", len(ids), "check{s} FAILING", "garner check", ids=ids)


def cards(scene: Scene) -> Tally:
    ids = [card.id for card in undecided(scene.space.db)[0]]
    return Tally("cards", len(ids), "card{s} waiting", "garner review", ids=ids)


def staged(scene: Scene) -> Tally:
    return Tally("staged", scene.staged, "conversation{s} staged", "garner dream")


def findings(scene: Scene) -> Tally:
    found = lint.summary(scene.space, scene.day)
    return Tally("findings", len(found.ids), "lint finding{s}", "garner lint", found.worst, found.ids)


def harvest(scene: Scene) -> Tally:
    return Tally("harvest", waiting_count(scene.space), "item{s} to harvest", "garner harvest")


def skill_notices(scene: Scene) -> Tally:
    return Tally("skill_notices", scene.skill_notices, "skill change{s} to acknowledge", "garner skills")


def stale_skills(scene: Scene) -> Tally:
    return Tally("stale_skills", scene.stale_skills, "skill{s} to look over", "garner skills")


def gaps(scene: Scene) -> Tally:
    return Tally("gaps", scene.gaps, "open gap{s}", "garner gaps")


def inbox(scene: Scene) -> Tally:
    space, folders = scene.space, ("Inbox", f"/{scene.space.policy.inbox}")

    paths = lookup.note_paths(space)

    def count() -> int:
        return sum(bool(listed_folder(parent(path), folders)) for path in paths)

    return Tally("inbox", space.kept("inbox", (folders, paths), count), "")


# Most pressing first: the first with anything to count names the next command.
CONTRIBUTORS: list[Callable[[Scene], Tally]] = [
    checks,
    cards,
    skill_notices,
    staged,
    findings,
    stale_skills,
    harvest,
    gaps,
    inbox,
]


def failures_among(results: Sequence[Result]) -> list[Result]:
    """A check that couldn't be read or run must not pass in silence."""
    return [one for one in results if one.state in (State.FAILED, State.BAD, State.NOT_RUN)]


def take_status(scene: Scene) -> Status:
    tallies = [contribute(scene) for contribute in CONTRIBUTORS]
    days = days_shown(scene.space, (one for tally in tallies for one in tally.ids), scene.day)
    harvested = last_harvest(scene.space.db)
    since = max((scene.day - date.fromisoformat(harvested)).days, 0) if harvested else None
    waiting = [tally for tally in tallies if tally.number and tally.wording]
    parts = [_told(tally, days) for tally in waiting] or ["nothing is waiting"]
    if since is not None or any(tally.key == "harvest" for tally in waiting):
        parts.append(_since_harvest(since))
    start, command, nameless = f"Garner: {', '.join(parts)}.", "", ""
    if waiting:
        start, first = f"{start} Next: ", waiting[0]
        note = _first_to_tend(scene, first.tendable) if first.tendable else None
        command = f"garner tend {_argument(note)}" if note else first.command
        nameless = "garner status" if note else command
    return Status(
        line=start + command,
        warnings=[f"Warning: {one.path}:{one.line} fails its check. {one.message}" for one in scene.failures],
        counts={tally.key: tally.number for tally in tallies},
        new=sum(not shown for shown in days.values()),
        unfixed_days=max(days.values(), default=0),
        days_since_harvest=since,
        next=command or None,
        for_agents=start + nameless,
    )


def _first_to_tend(scene: Scene, notes: Sequence[str]) -> str | None:
    """Only trying tells: a link may have no likely target, or the owner may have rejected the very change."""
    from garner.upkeep.tend.passes import would_mend

    def first() -> str | None:
        return next((note for note in notes if would_mend(scene.space, note, scene.day)), None)

    state = scene.day, notes, scene.space.generation, database.get(scene.space.db, "cursor")
    return scene.space.kept("note to tend", state, first)


def _told(tally: Tally, days: Mapping[str, int]) -> str:
    ages = [days[one] for one in tally.ids]
    old = [age for age in ages if age >= _UNFIXED_DAYS]
    remarks = [f"{ages.count(0):,} new"] * (0 in ages)
    if old:
        remarks.append(f"{len(old):,} unfixed for {'up to ' * (min(old) < max(old))}{max(old)} days")
    told = f"{tally.number:,} {tally.wording.format(s='s' * (tally.number > 1))}"
    return f"{told} ({', '.join(remarks)})" if remarks else told


def _since_harvest(days: int | None) -> str:
    if days is None:
        return "no harvest yet"
    return f"last harvest {days} day{'s' * (days > 1)} ago" if days else "last harvest today"


def _argument(note: str) -> str:
    return shlex.quote(f"./{note}" if note.startswith("-") else note)
