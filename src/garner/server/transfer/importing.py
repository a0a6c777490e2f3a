"""A vault into a tenant. What is private or raw goes to its person's own space, or stays behind."""

import os
from datetime import date
from typing import TYPE_CHECKING

from msgspec import Struct

from garner.errors import InputError
from garner.index.files import Skipped
from garner.index.space import Space
from garner.knowledge.library import Library
from garner.rules.constitution import GARNER_FOLDER, POLICY_PATH, Actor
from garner.server.transfer import arrival, reading
from garner.server.transfer.arrival import Arrival
from garner.server.transfer.contents import Contents, as_owner
from garner.server.transfer.dividing import divide
from garner.server.transfer.ending import keep_ended
from garner.server.transfer.sharing import Sharing
from garner.store.paths import is_note

if TYPE_CHECKING:
    from garner.server.node import Node


class Choices(Struct, frozen=True):
    shared: str | None  # the tenant's space; without it, the whole vault is the person's
    own: str | None = None  # the person's space
    captures: bool = False  # raw capture, conversations and questions go to the team too
    vet_contracts: bool = False
    dry_run: bool = False
    most_mb: int | None = None


class Share(Struct, frozen=True):
    notes: list[str]
    attachments: list[str]
    records: int
    events: int
    policy_changed: bool = False


class Imported(Struct, frozen=True):
    team: Share | None  # what is new there
    own: Share | None
    left_behind: Share | None
    contracts: list[str]  # notes that a contract vetted, which in a team takes a reviewer
    skipped: list[Skipped]


def import_vault(node: Node, vault: str | os.PathLike[str], choices: Choices) -> Imported:
    """Each space takes its part in one transaction. Running it again adds only what is missing."""
    if not (choices.shared or choices.own):
        raise InputError("Name the space to import into.")
    with reading.opened(vault, choices.most_mb) as source:
        ours, mine, contracts = Contents(), source.contents, []
        if choices.shared:
            library = Library(source.space, Actor(), date.today())
            sharing = Sharing(source, library, choices.captures)
            (ours, mine), contracts = divide(source, sharing), sharing.contracts
            keep_ended(library, sharing.paths, ours)
    parts = {"The person's space": (choices.own, mine), "The team": (choices.shared, ours)}
    wanted = {whose: (space, part) for whose, (space, part) in parts.items() if space}
    # Both are checked before either is written.
    arrived = {space: _arrive(node, space, part, whose, write=False) for whose, (space, part) in wanted.items()}
    if not choices.dry_run:
        arrived = {space: _arrive(node, space, part, whose, write=True) for whose, (space, part) in wanted.items()}
        if choices.shared and choices.vet_contracts and contracts:
            with node.working_in(choices.shared) as brain:
                brain.adopt(contracts)
    team, own = (_share_of(arrived[space]) if space else None for space in (choices.shared, choices.own))
    return Imported(team, own, None if choices.own else _left(mine, ours), contracts, source.skipped)


def _arrive(node: Node, space_id: str, part: Contents, whose: str, *, write: bool) -> Arrival:
    def arrive(space: Space) -> Arrival:
        planned = arrival.plan(space, part, whose)
        if write:
            planned.commit(space)
        return planned

    with node.working_in(space_id) as brain:
        return as_owner(brain, "import a vault", arrive)


def _share_of(new: Arrival) -> Share:
    paths = [write.path for write in new.files]
    return Share(*_sorted_out(paths), len(new.records), len(new.events), POLICY_PATH in paths)


def _left(mine: Contents, ours: Contents) -> Share:
    records = {record.id for record in mine.records} - {record.id for record in ours.records}
    events = {event.id for event in mine.events} - {event.id for event in ours.events}
    return Share(*_sorted_out(list(mine.files)), len(records), len(events))


def _sorted_out(paths: list[str]) -> tuple[list[str], list[str]]:
    persons = sorted(path for path in paths if not path.startswith(f"{GARNER_FOLDER}/"))
    return [path for path in persons if is_note(path)], [path for path in persons if not is_note(path)]
