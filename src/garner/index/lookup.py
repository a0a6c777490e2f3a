"""Finding the notes that a person means by a path or a name."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from garner.errors import InputError, NotFoundError
from garner.index import files
from garner.index.database import as_json
from garner.index.space import Space
from garner.markdown.links import Resolver
from garner.markdown.model import Link
from garner.rules.constitution import Tier
from garner.rules.folders import within
from garner.store.paths import vault_path


def resolver(paths: Sequence[str], aliases: Mapping[str, Sequence[str]] | None = None) -> Resolver:
    return Resolver(paths, aliases or {}, logseq=is_logseq(paths))


def is_logseq(paths: Sequence[str]) -> bool:
    return all(any(path.startswith(folder) for path in paths) for folder in ("pages/", "journals/"))


def resolver_within(space: Space, tiers: Sequence[Tier]) -> Resolver:
    """Knows only the notes of these tiers, so a link can't tell of any other."""
    key = f"resolver {' '.join(tiers)}"
    return space.kept(f"{key} now", space.generation, lambda: titled_resolver(space, key, tiers))


def titled_resolver(space: Space, key: str, tiers: Iterable[Tier], paths: Sequence[str] | None = None) -> Resolver:
    """Among these paths, or else these tiers' notes. It is dear, so it is kept across edits that rename nothing."""
    query = """SELECT path, title, aliases FROM documents JOIN files USING (path)
        WHERE tier IN (SELECT value FROM json_each(?)) ORDER BY path"""
    rows = space.db.execute(query, (as_json(tiers),)).fetchall()

    def made() -> Resolver:
        aliases: dict[str, list[str]] = {}
        for path, title, names in rows:
            aliases.setdefault(path, []).extend([title, *msgspec.json.decode(names)])
        return resolver(list(aliases) if paths is None else paths, aliases)

    return space.kept(key, (rows, paths), made)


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
