"""Checking a commit's writes against a space's files, and making them, in a few statements however many they are."""

from collections import Counter
from collections.abc import Iterable, Sequence

from garner.errors import InputError, StaleError
from garner.store.change import content_hash
from garner.store.paths import vault_path
from garner.store.postgres.access import Connection
from garner.store.protocol import FileWrite

# The files that have this name in any letter case, or are in a folder that has.
NAMED = """SELECT path FROM present WHERE space = %(space)s AND folded >= %(name)s AND folded < %(name)s || '0'
    AND folded <> '' AND (folded = %(name)s OR starts_with(folded, %(name)s || '/'))"""

_FEW_NEW = 20  # to look up one by one; for more, the space's names are read once
_PUT = """INSERT INTO files (space, path, folded, number, data, modified)
    VALUES (%s, %s, %s, %s, %b, coalesce(nullif(%s, '')::date, current_date)) ON CONFLICT (space, path)
    DO UPDATE SET number = excluded.number, data = excluded.data, modified = excluded.modified"""


def write(db: Connection, space: str, number: int, files: Sequence[FileWrite]) -> int:
    """With the head locked. Each write sees those before it. Returns by how many bytes the space grows."""
    writes = [(vault_path(one.path), one) for one in files]
    held = _contents(db, space, [path for path, one in writes if one.expected_hash is not None])
    names = _Names({*held, *_in_the_way(db, space, [path for path, one in writes if one.expected_hash is None])})
    before = sum(size for _, size in held.values())
    for path, one in writes:
        if one.expected_hash is None:
            names.require_free(path)
        elif path not in held or held.pop(path)[0] != one.expected_hash:
            raise StaleError(f"{path} changed since it was read. Look at it and try again.")
        else:
            names.remove(path)
        if one.data is not None:
            names.add(path)
            held[path] = content_hash(one.data), len(one.data)
    if rows := [(space, path, path.casefold(), number, one.data, one.modified) for path, one in writes]:
        db.cursor().executemany(_PUT, rows)
    return sum(size for _, size in held.values()) - before


def _contents(db: Connection, space: str, paths: list[str]) -> dict[str, tuple[str, int]]:
    """The hash and size of each that exists."""
    query = """SELECT path, encode(sha256(data), 'hex'), octet_length(data)
        FROM present WHERE space = %s AND path = ANY(%s)"""
    return {path: (digest, size) for path, digest, size in db.execute(query, (space, paths))} if paths else {}


def _in_the_way(db: Connection, space: str, new: list[str]) -> set[str]:
    """At least the files that could clash with these."""
    if len(new) > _FEW_NEW:
        return {path for (path,) in db.execute("SELECT path FROM present WHERE space = %s", (space,))}
    query = f"{NAMED} UNION SELECT path FROM present WHERE space = %(space)s AND path = ANY(%(folders)s)"
    asked = ({"space": space, "name": path.casefold(), "folders": _folders(path)} for path in new)
    return {path for values in asked for (path,) in db.execute(query, values)}


class _Names:
    def __init__(self, paths: Iterable[str]) -> None:
        self._files = set[str]()
        self._taken = Counter[str]()  # case-folded, by files and by their folders
        for path in paths:
            self.add(path)

    def add(self, path: str) -> None:
        self._files.add(path)
        self._taken.update(name.casefold() for name in (path, *_folders(path)))

    def remove(self, path: str) -> None:
        self._files.remove(path)
        self._taken.subtract(name.casefold() for name in (path, *_folders(path)))

    def require_free(self, path: str) -> None:
        if self._taken[path.casefold()]:
            raise StaleError(f"{path} already exists. Choose another name.")
        if not self._files.isdisjoint(_folders(path)):
            raise InputError(f"{path} would be inside a file. Choose another folder.")


def _folders(path: str) -> list[str]:
    return [path[:at] for at, sign in enumerate(path) if sign == "/"]
