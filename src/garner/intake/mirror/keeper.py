"""Adding, syncing and removing the mirrors of one space. Nothing is written until a branch has been read whole."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from msgspec.structs import replace

from garner.errors import InputError, NotFoundError, RefusedError
from garner.index import mirrors
from garner.index.forgotten import Forgotten
from garner.index.mirrors import Failure, Mirror, Stamp
from garner.index.space import Space
from garner.intake.mirror import holding
from garner.intake.mirror.address import Address, address_of
from garner.intake.mirror.addresses import Addresses
from garner.intake.mirror.git import FetchError
from garner.intake.mirror.naming import Wish, is_genuine
from garner.intake.mirror.reading import Snapshot, read_branch
from garner.intake.mirror.repository import Repository
from garner.intake.mirror.results import Listed, Removed, Synced
from garner.progress import StageProgress
from garner.rules.constitution import Action, Actor, Way
from garner.rules.policy import Policy
from garner.store.change import Change
from garner.store.lock import Lock


class Deciding(Protocol):
    """Runs a step on the space as it is now, and again if another writer gets in first."""

    def __call__[Result](self, step: Callable[[Space], Result], /) -> Result: ...


class Keeper:
    def __init__(self, actor: Actor, addresses: Addresses, local: Path, deciding: Deciding) -> None:
        self._actor, self._addresses, self._local, self._deciding = actor, addresses, local, deciding

    def add(self, wish: Wish, progress: StageProgress | None) -> Synced:
        address = address_of(wish.repository)
        name = wish.name_for(address)
        policy = self._deciding(lambda space: _admit(space, name, address))
        try:
            with self._opened(address) as repository:
                mirror = wish.mirror(address, repository.tip(wish.branch)[0])
                snapshot = read_branch(repository, mirror, policy, (), progress)
        except FetchError as error:
            raise InputError(f"{address.place} can't be mirrored: {error}") from None
        if not snapshot.items:
            where = f" in {', '.join(mirror.folders)}" if mirror.folders else ""
            why = "".join(f" {one.path}: {one.cause}." for one in snapshot.left_out[:3])
            raise InputError(f"{name} has no Markdown to cite{where} on {mirror.branch}, so it wasn't added.{why}")

        def keep(space: Space, change: Change) -> Synced:
            _admit(space, name, address)
            for key in {old.key for old in _named(space, name)} - {mirror.key}:
                holding.release(space.db, change, key)
            holding.put(space.db, change, mirror)
            holding.end(space.db, change, Failure, mirror.key)
            return holding.hold(space, change, mirror, snapshot)

        synced = self._committing(keep)
        self._addresses.keep(mirror.key, address)
        self._syncing_here()
        return synced

    def sync(self, name: str | None, progress: StageProgress | None) -> list[Synced]:
        here = self._syncing_here()
        if name is not None:
            self._deciding(lambda space: _required(space, name))
            if not (here := [(mirror, address) for mirror, address in here if mirror.name == name]):
                raise RefusedError(
                    f"{name} was added elsewhere, so it isn't fetched here. To allow that, add it here too."
                )
        return [self._sync(mirror, address, progress) for mirror, address in here]

    def listed(self) -> list[Listed]:
        here = {mirror.key for mirror, _ in self._syncing_here()}
        return self._deciding(lambda space: [_listed(space, mirror, mirror.key in here) for mirror in _named(space)])

    def remove(self, name: str) -> Removed:
        def release(space: Space, change: Change) -> int:
            return sum(holding.release(space.db, change, mirror.key) for mirror in _required(space, name))

        pruned = self._committing(release)
        self._syncing_here()
        return Removed(name, pruned)

    def _syncing_here(self) -> list[tuple[Mirror, Address]]:
        """Drops the address of a mirror that has ended, here or elsewhere, so that none comes back by itself."""
        if not (addresses := self._addresses.load()):
            return []
        named, ended = self._deciding(lambda space: (_named(space), _ended(space, addresses)))
        for key in ended - {mirror.key for mirror in named}:
            self._addresses.drop(key)
        return [(mirror, addresses[mirror.key]) for mirror in named if mirror.key in addresses and is_genuine(mirror)]

    def _sync(self, mirror: Mirror, address: Address, progress: StageProgress | None) -> Synced:
        snapshot: Snapshot | None = None

        def keep(space: Space, change: Change) -> Synced:
            if _stamps(space, mirror) != began or mirror not in _named(space):
                return holding.state(space.db, mirror)  # it was synced or removed meanwhile, perhaps from newer news
            holding.end(space.db, change, Failure, mirror.key)
            return holding.hold(space, change, mirror, snapshot) if snapshot else holding.state(space.db, mirror)

        def fail(space: Space, change: Change) -> Synced:
            if mirror in _named(space):
                holding.put(space.db, change, Failure(mirror.key))
            return holding.state(space.db, mirror)

        try:
            with self._opened(address) as repository:
                policy, began = self._deciding(lambda space: (_allowing(space, mirror.name), _stamps(space, mirror)))
                _, tip = repository.tip(mirror.branch)
                if not self._deciding(lambda space: holding.is_current(space, mirror, tip)):
                    known = self._deciding(lambda space: holding.reusable(space, mirror))
                    snapshot = read_branch(repository, mirror, policy, known, progress)
                return self._committing(keep)
        except (FetchError, RefusedError) as error:
            return replace(self._committing(fail), failure=str(error))

    def _committing[Result](self, step: Callable[[Space, Change], Result]) -> Result:
        def attempt(space: Space) -> Result:
            change = Change(self._actor, Action.MIRROR)
            result = step(space, change)
            if change:
                space.commit(change)
            return result

        return self._deciding(attempt)

    @contextmanager
    def _opened(self, address: Address) -> Iterator[Repository]:
        scratch = self._local / "mirroring"
        with Lock(scratch.with_suffix(".lock")):
            shutil.rmtree(scratch, ignore_errors=True)  # what a killed sync left
            try:
                scratch.mkdir(exist_ok=True)
                with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
                    yield Repository(address, Path(folder))
            except OSError as error:
                raise FetchError(f"it can't be copied under GARNER_HOME ({error.strerror}). Check its disk.") from None


def _allowing(space: Space, name: str) -> Policy:
    if Way.STANDING not in space.policy.ways:
        raise RefusedError("The policy's `ways` rules out standing sources, and a mirror is one.")
    if space.policy.suppresses(name):
        raise RefusedError(f"The policy's `suppressed_sources` rules out {name}.")
    return space.policy


def _admit(space: Space, name: str, address: Address) -> Policy:
    if Forgotten(space.db).named_in(f"{name}\n{address.place}"):
        raise RefusedError("Its name or address holds something that was forgotten. See `garner forget --allow`.")
    for other in _named(space, name):
        if other.repository != address.place:
            raise InputError(f"{name} already mirrors {other.repository}. Give another --name, or remove it first.")
    return _allowing(space, name)


def _named(space: Space, name: str | None = None) -> list[Mirror]:
    by_key = {mirror.key: mirror for _, mirror in reversed(mirrors.in_force(space.db, Mirror))}
    return sorted((one for one in by_key.values() if name in (None, one.name)), key=lambda one: (one.name, one.key))


def _ended(space: Space, addresses: dict[str, Address]) -> set[str]:
    """A record that is merely absent may be on its way."""
    forgotten, removed = Forgotten(space.db), mirrors.removed(space.db)
    return {key for key, address in addresses.items() if key in removed or forgotten.named_in(address.place)}


def _required(space: Space, name: str) -> list[Mirror]:
    if not (found := _named(space, name)):
        known = ", ".join(mirror.name for mirror in _named(space)) or "none"
        raise NotFoundError(f"No mirror has that name. There are: {known}.")
    return found


def _stamps(space: Space, mirror: Mirror) -> list[str]:
    return [record.id for record, _ in mirrors.in_force(space.db, Stamp, mirror.key)]


def _listed(space: Space, mirror: Mirror, syncs_here: bool) -> Listed:
    state = holding.state(space.db, mirror)
    synced_at = next((record.at for record, _ in mirrors.in_force(space.db, Stamp, mirror.key)), None)
    failing_since = next((record.at for record, _ in mirrors.in_force(space.db, Failure, mirror.key)), None)
    about = (mirror.name, mirror.repository, mirror.branch, mirror.folders, mirror.private)
    return Listed(*about, state.commit, synced_at, state.files, syncs_here, failing_since)
