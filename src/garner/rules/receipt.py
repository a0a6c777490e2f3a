"""No citation, no claim: what every quoted text must carry."""

from msgspec import Struct


class Mirrored(Struct, frozen=True):
    """Where a file of a git mirror comes from."""

    name: str  # of the mirror
    file: str  # from the root of the repository
    url: str
    branch: str
    commit: str  # that the mirror is synced as of
    synced_at: str


class Hit(Struct, frozen=True):
    """A passage with its receipt."""

    space: str
    path: str
    title: str
    summary: str
    heading: str
    text: str
    lines: tuple[int, int]  # the first and the last, counted from 1
    date: str
    date_from: str
    author: str | None
    author_from: str | None
    hash: str
    vetted: bool
    way: str | None
    vetted_at: str | None
    vetted_by: str | None
    edits_waiting: int  # blocks of the same note that wait to be adopted
    score: float  # comparable only within one result
    failing: tuple[tuple[int, int], ...] = ()  # its lines whose check fails on this machine
    mirror: Mirrored | None = None
