"""Finding the notes that a person means by a path or a name."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from garner.errors import InputError, NotFoundError
from garner.index import files
from garner.index.database import as_json, column
from garner.index.space import Space
from garner.markdown.links import Resolver
from garner.markdown.model import Link, fold_name
from garner.rules.constitution import Tier
from garner.rules.folders import within
from garner.store.paths import vault_path

_NOTES_IN_TIERS = "FROM documents JOIN files USING (path) WHERE tier IN (SELECT value FROM json_each(?))"


def note_paths(space: Space) -> list[str]:
    return space.while_files_last("note paths", lambda: files.note_paths(space.db))


def resolver(paths: Sequence[str]) -> Resolver:
    return Resolver(paths, logseq=is_logseq(paths))


def is_logseq(paths: Sequence[str]) -> bool:
    return all(any(path.startswith(folder) for path in paths) for folder in ("pages/", "journals/"))


def resolver_within(space: Space, tiers: Sequence[Tier]) -> Resolver:
    """Knows only the notes of these tiers, so a link can't tell of any other."""
    key, query = f"resolver {' '.join(tiers)}", f"SELECT DISTINCT path {_NOTES_IN_TIERS} ORDER BY path"
    paths = space.kept(f"{key} paths", space.generation, lambda: column(space.db, query, as_json(tiers)))
    return titled_resolver(space, key, paths, tiers)


def titled_resolver(space: Space, key: str, paths: Sequence[str], tiers: Iterable[Tier]) -> Resolver:
    """It also knows the titles and aliases in these tiers. It is dear to make, so it is kept while the paths last."""
    titles: _Titles = space.cache.setdefault("titles", _Titles())
    query = f"SELECT DISTINCT path {_NOTES_IN_TIERS} AND id IN (SELECT value FROM json_each(?))"

    def aliased(name: str) -> list[str]:
        documents = titles.documents(space.db, name)
        return column(space.db, query, as_json(tiers), as_json(documents)) if documents else []

    return space.kept(key, paths, lambda: resolver(paths)).with_aliases(aliased)


class _Titles:
    """A document never changes and its id is never used again, so only new ones are read."""

    def __init__(self) -> None:
        self._last = 0
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)

    def documents(self, db: sqlite3.Connection, name: str) -> list[int]:
        """Those that have, or had, this title or alias."""
        new = db.execute("SELECT id, title, aliases FROM documents WHERE id > ? ORDER BY id", (self._last,))
        for number, title, aliases in new:
            for alias in (title, *msgspec.json.decode(aliases)):
                self._by_name[fold_name(alias)].append(number)
            self._last = number
        return self._by_name.get(name, [])


def named(among: Resolver, given: str) -> str | None:
    """The note that a path, a name or an alias stands for."""
    path = vault_path(given.strip().removeprefix("[[").removesuffix("]]"))
    candidates = among.candidates(Link(path, 0), "") if path else []
    if exact := [found for found in candidates if path in (found, found.rpartition(".")[0])]:
        return exact[0]
    if len(candidates) > 1:
        raise InputError(f"{given} could be {' or '.join(candidates[:5])}. Give its whole path.")
    return candidates[0] if candidates else None


def find_note(space: Space, given: str) -> files.NoteFile:
    """For the owner: any note, vetted or not."""
    path = vault_path(given)
    if file := files.load(space.db, path):
        return file
    for skipped in files.skipped(space.db):
        if within(path, skipped.path.rstrip("/")):
            raise InputError(f"{skipped.path} isn't indexed: {skipped.reason}.")
    found = named(resolver(files.note_paths(space.db)), given)
    if file := files.load(space.db, found) if found else None:
        return file
    raise NotFoundError(f"There is no note or folder {given} in the vault. Paths start at the vault's root.")


def find_folder(space: Space, given: str) -> str | None:
    """The folder as the vault spells it, if it holds any note. The root is the empty string."""
    path, notes = vault_path(given), files.note_paths(space.db)
    if not path or any(note.startswith(path + "/") for note in notes):
        return path
    folded, depth = path.casefold() + "/", path.count("/") + 1
    return next(("/".join(note.split("/")[:depth]) for note in notes if note.casefold().startswith(folded)), None)
