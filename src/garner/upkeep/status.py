"""What waits for the owner, as one line. To add to it, write a contributor and list it in CONTRIBUTORS."""

import shlex
from collections.abc import Callable

from msgspec import Struct

from garner.index import files
from garner.index.space import Space
from garner.review.cards import undecided
from garner.rules.folders import listed_folder, parent


class Scene(Struct, frozen=True):
    """What contributors look at. The space is current and its cards are raised."""

    space: Space
    staged: int


class Tally(Struct, frozen=True):
    key: str
    number: int
    wording: str  # with {s} where a plural goes
    command: str
    note: str | None = None  # what the command is to be run on


class Status(Struct, frozen=True):
    line: str
    counts: dict[str, int]
    next: str | None
    for_agents: str  # the line without any note's name, which may be private or unvetted


def cards(scene: Scene) -> Tally:
    return Tally("cards", len(undecided(scene.space.db)[0]), "card{s} waiting", "garner review")


def staged(scene: Scene) -> Tally:
    return Tally("staged", scene.staged, "conversation{s} staged", "garner dream")


def inbox(scene: Scene) -> Tally:
    folders = ("Inbox", f"/{scene.space.policy.inbox}")
    notes = sorted(path for path in files.note_paths(scene.space.db) if listed_folder(parent(path), folders))
    return Tally("inbox", len(notes), "inbox note{s}", "garner promote", notes[0] if notes else None)


# Most pressing first: the first with anything to count names the next command.
CONTRIBUTORS: list[Callable[[Scene], Tally]] = [cards, staged, inbox]


def take_status(scene: Scene) -> Status:
    tallies = [contribute(scene) for contribute in CONTRIBUTORS]
    counts = {tally.key: tally.number for tally in tallies}
    if not (waiting := [tally for tally in tallies if tally.number]):
        return Status("Garner: nothing is waiting.", counts, None, "Garner: nothing is waiting.")
    parts = (f"{tally.number:,} {tally.wording.format(s='s' * (tally.number > 1))}" for tally in waiting)
    start, first = f"Garner: {', '.join(parts)}. Next: ", waiting[0]
    command = f"{first.command} {shlex.quote(first.note)}" if first.note else first.command
    return Status(start + command, counts, command, start + ("garner status" if first.note else command))
