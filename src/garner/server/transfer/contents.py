"""All that a space holds, apart from any store."""

from collections.abc import Callable, Iterable, Sequence

import msgspec
import yaml
from msgspec import Struct, field
from msgspec.structs import replace

from garner.brain import Brain
from garner.index.forgotten import Tombstone
from garner.index.space import Space
from garner.rules.constitution import GARNER_FOLDER, Action
from garner.rules.policy import Policy
from garner.rules.policy_file import parse_policy, prose_of
from garner.store.change import content_hash
from garner.store.protocol import Event, Record, Segment

MANIFEST_PATH = f"{GARNER_FOLDER}/team.json"


class File(Struct, frozen=True):
    data: bytes
    modified: str  # YYYY-MM-DD, which is the date of a note that states none


class Contents(Struct, frozen=True):
    files: dict[str, File] = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


class Manifest(Struct, frozen=True):
    """In a team's export: what was the team's already, so that all of it goes back to a team."""

    files: frozenset[str] = frozenset()
    records: frozenset[str] = frozenset()

    @classmethod
    def of(cls, contents: Contents) -> Manifest:
        files = (_fingerprint(path, file) for path, file in contents.files.items())
        return cls(frozenset(files), frozenset(record.id for record in contents.records))

    def lists(self, path: str, file: File) -> bool:
        return bool(self.files) and _fingerprint(path, file) in self.files


def _fingerprint(path: str, file: File) -> str:
    return derived_id(path, content_hash(file.data))


def derived_id(*parts: str) -> str:
    """The same each time, so that an import can be run again."""
    return content_hash("\0".join(parts).encode())[:16]


def as_owner[Result](brain: Brain, doing: str, work: Callable[[Space], Result], *, indexed: bool = True) -> Result:
    """Run on the space that the brain works in. Unless it is to be `indexed`, even a cold space is ready at once."""
    if indexed:
        return brain._deciding(doing, work)
    brain.actor.require_owner(doing)
    space = brain._spaces[0]

    def bound() -> Result:
        if not space.shared:
            brain._bind()
        return work(space)

    return brain._mending(bound)


def history(segments: Sequence[Segment]) -> tuple[list[Record], list[Event]]:
    """Each record and event once. What was forgotten stays behind, even if a pack still holds it."""
    records = {record.id: record for segment in segments for record in segment.records}
    events = {event.id: event for segment in segments for event in segment.events}
    stones = (msgspec.json.decode(one.body, type=Tombstone) for one in records.values() if one.kind == Tombstone.kind)
    erasing: list[Event | Tombstone] = [*events.values(), *stones]
    erased = {record for one in erasing for record in one.erases}
    return [one for one in records.values() if one.id not in erased], sorted(events.values(), key=lambda one: one.at)


def begun_anew(events: Iterable[Event], place: str) -> list[Event]:
    """Spaces that share an `init` event are taken for copies, and forgetting in one clears the other's cache."""
    return [replace(one, id=derived_id(one.id, place)) if one.action is Action.INIT else one for one in events]


def policy_text(policy: Policy, written: bytes) -> bytes:
    """The file as it was written, unless other rules narrowed it."""
    if parse_policy(written) == policy:
        return written
    settings = yaml.safe_dump(msgspec.to_builtins(policy), sort_keys=False, allow_unicode=True)
    return f"---\n{settings}---\n\n{prose_of(written)}\n".encode()
