"""The owner's decisions. Each is one change, for one item or many, and is refused if any text isn't as it was shown."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count

from msgspec.structs import replace

from garner.errors import InputError, StaleError
from garner.index import files
from garner.index.census import Census
from garner.index.lookup import find_note, resolver
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.parse import parse
from garner.review import adoption
from garner.review.trust import Cover, trust
from garner.review.vetting import Vetting
from garner.rules.constitution import Action, Actor
from garner.rules.folders import is_scratch, listed_folder, parent
from garner.store.change import Change
from garner.store.obsidian import is_loose_daily_note
from garner.upkeep.harvest import last_harvest
from garner.upkeep.harvest.model import Harvested, Item, ItemKind
from garner.upkeep.harvest.records import Shelved, Walk
from garner.upkeep.harvest.waiting import ARCHIVES, survey
from garner.upkeep.promotion import mend_links
from garner.upkeep.relink import Move, current_text

TRASH = ".trash"  # where Obsidian keeps deleted notes


def adopt(space: Space, actor: Actor, shown: Sequence[Item]) -> Harvested:
    items = _as_shown(space, shown)
    paths, imports = [item.path for item in items], {item.kind is ItemKind.IMPORT for item in items}
    if len(imports) > 1:
        raise InputError("Adopt notes and imports separately.")
    if any(imports):
        return Harvested(trust(space, actor, paths, Cover(), False).id, {path: path for path in paths})
    passed_over = list(_needing_a_look(space, paths)) if len(paths) > 1 else []
    adopted = {path: path for path in paths if path not in passed_over}
    return Harvested(adoption.adopt(space, actor, list(adopted), False).id, adopted, passed_over=passed_over)


def _needing_a_look(space: Space, paths: Sequence[str]) -> Iterator[str]:
    gatekeeper = Gatekeeper(space.db, space.policy)
    for path in paths:
        verdict = gatekeeper.verdict(find_note(space, path))
        if verdict.overrides or (not verdict.way and (is_scratch(path) or is_loose_daily_note(space.store, path))):
            yield path


def archive(space: Space, actor: Actor, shown: Sequence[Item]) -> Harvested:
    """A note is filed away. An edit or an import stays where it is. None is vetted, and none is shown again."""
    vetting, items = Vetting(space, actor, Action.HARVEST), _as_shown(space, shown)
    notes = [item.path for item in items if item.kind in (ItemKind.INBOX, ItemKind.NEW)]
    moves = dict(_archived_paths(space, notes))
    move, census = Move(space, moves), Census(space.db)
    for old, new in moves.items():
        file = find_note(space, old)
        before = current_text(space, file)
        after = move.repair(old, before)
        vetting.change.write(new, None, after)
        vetting.change.write(old, before, None)
        # So that neither a standing folder nor adopting a folder around the archive vets it.
        vetting.change.add(census.demotion(replace(file, path=new, note=parse(after)), new))
    for item in items:
        if item.kind is ItemKind.EDIT:
            waiting = vetting.gatekeeper.verdict(find_note(space, item.path)).waiting
            vetting.change.add(Shelved(item.path, tuple(block.key for block in waiting)))
        elif item.kind is ItemKind.IMPORT:
            vetting.change.add(Shelved(item.path))
    repaired = [mend_links(space, vetting, move, other) for other in move.linking_notes()]
    return Harvested(vetting.commit(), {item.path: moves.get(item.path, item.path) for item in items}, repaired)


def delete(space: Space, actor: Actor, shown: Sequence[Item]) -> Harvested:
    change, moves, taken = Change(actor, Action.HARVEST), {}, set[str]()
    for item in _as_shown(space, shown):
        if item.kind is ItemKind.IMPORT:
            raise InputError(
                f"An import has no file to put in the trash. Archive it, or run: garner forget {item.path}"
            )
        if item.kind is ItemKind.EDIT:
            raise InputError(f"{item.path} has vetted text, so harvest won't delete it. Archive its edits instead.")
        text = current_text(space, find_note(space, item.path))
        moves[item.path] = _free(space, f"{TRASH}/{item.path.rpartition('/')[2]}", taken)
        change.write(moves[item.path], None, text)
        change.write(item.path, text, None)
    dangling = list(_linking_to(space, set(moves)))
    space.commit(change)
    return Harvested(change.id, moves, dangling=dangling)


def finish(space: Space, actor: Actor) -> str | None:
    if last_harvest(space.db) == date.today().isoformat():
        return None
    change = Change(actor, Action.HARVEST)
    change.add(Walk())
    space.commit(change)
    return change.id


def _as_shown(space: Space, shown: Sequence[Item]) -> list[Item]:
    if not shown:
        raise InputError("Give at least one of the items that `harvest` lists.")
    now = {item.path: item for item in survey(space, (item.path for item in shown)).items}
    for item in shown:
        if item.path not in now:
            raise StaleError(f"{item.path} is no longer waiting. Nothing was done.")
        if (now[item.path].hash, now[item.path].kind) != (item.hash, item.kind):
            raise StaleError(f"{item.path} changed since you saw it. Nothing was done; look at it again.")
    return list(now.values())


def _archived_paths(space: Space, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A note keeps its path under the vault's own archive. One from a private folder stays inside that folder."""
    archives = {listed_folder(parent(path), ARCHIVES) for path in files.note_paths(space.db)}
    near_top = [folder for folder in archives if folder and folder.count("/") < 2]
    shared = [folder for folder in near_top if not space.policy.private_folder(folder)]
    # `Projects/Archive` is only for projects, where `_PARA/Archive` has the vault's other main folders beside it.
    general = [folder for folder in shared if "/" not in folder or space.store.has_folder(f"{parent(folder)}/Projects")]
    folder, taken = min(general, key=lambda one: (one.count("/"), one), default=ARCHIVES[0]), set[str]()
    for path in paths:
        private = space.policy.private_folder(parent(path))
        wanted = f"{private}/{ARCHIVES[0]}{path.removeprefix(private)}" if private else f"{folder}/{path}"
        yield path, _free(space, wanted, taken)


def _free(space: Space, path: str, taken: set[str]) -> str:
    """Numbered if need be, and added to `taken`. Some disks can't tell `Log` from `log`."""
    stem, _, suffix = path.rpartition(".")
    names = (path if number == 1 else f"{stem} {number}.{suffix}" for number in count(1))
    free = next(name for name in names if name.casefold() not in taken and not space.store.is_taken(name))
    taken.add(free.casefold())
    return free


def _linking_to(space: Space, paths: set[str]) -> Iterator[str]:
    among = resolver(files.note_paths(space.db))
    for file in files.every_note(space.db):
        links = (link for block in file.note.blocks for link in block.links if link.target)
        if file.path not in paths and any(among.resolve(link, file.path) in paths for link in links):
            yield file.path
