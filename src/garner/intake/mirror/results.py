"""What the calls on mirrors return."""

from msgspec import Struct, field

from garner.intake.formats.common import Problem


class Synced(Struct):
    name: str
    branch: str
    commit: str | None = None  # that it is synced as of, which after a failure is the one before
    files: int = 0  # that it holds now
    added: int = 0
    changed: int = 0
    pruned: int = 0
    forgotten: int = 0  # left out, since the owner had them erased
    left_out: list[Problem] = field(default_factory=list)  # empty if nothing was new, as no file is read then
    failure: str | None = None


class Listed(Struct, frozen=True):
    name: str
    repository: str  # without credentials
    branch: str
    folders: tuple[str, ...]
    private: bool
    commit: str | None
    synced_at: str | None
    files: int
    syncs_here: bool  # False for one that came with the vault, which this machine never fetches
    failing_since: str | None


class Removed(Struct, frozen=True):
    name: str
    pruned: int
