"""Something wrong with a note, as data that a list, a card or a fixer can use."""

from hashlib import blake2b

from msgspec import Struct


class Place(Struct, frozen=True):
    path: str
    line: int
    value: str = ""  # what that line says in place of the finding's `value`
    since: str | None = None


class Finding(Struct, frozen=True):
    id: str  # the same on every machine and day, wherever in its note the line moves
    rule: str
    path: str
    line: int
    message: str
    value: str = ""  # what is at fault, as the note spells it: a link's target, a number, a mark
    fix: str | None = None  # what could stand in its place: a link's likely target as a vault path, a newer value
    other: Place | None = None  # the line that it contradicts or repeats
    since: str | None = None  # YYYY-MM-DD from which its line has stood as it is
    baseline: bool = False  # it was there when the note was adopted


class Summary(Struct, frozen=True):
    """What `status` tells of: findings that are neither muted nor in the baseline."""

    counts: dict[str, int]  # by rule
    ids: list[str]
    baseline: int  # how many more `lint` lists
    worst: list[str]  # the few notes with the most findings of the kinds that tending mends


def finding_id(rule: str, path: str, *marks: str) -> str:
    return blake2b("\0".join((rule, path, *marks)).encode(errors="replace"), digest_size=6).hexdigest()
