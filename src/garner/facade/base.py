"""Who is calling, which spaces they reach, and what every call goes through."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from garner.errors import GarnerError, InputError, NotFoundError, RefusedError, StaleError, VaultError
from garner.rules.constitution import EVIDENCE_FOLDER, MINE, SOLE_OWNER, TEAM, VAULT, Actor
from garner.rules.layout import FAILING_CHECKS
from garner.store.folder import FolderStore
from garner.store.tree import chosen_vault

if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from datetime import date

    from garner.facade.reach import Reach
    from garner.index.space import Space
    from garner.progress import StageProgress
    from garner.recall.read import Reading
    from garner.recall.results import Hit
    from garner.store.protocol import Store
    from garner.upkeep.watcher import Watcher


StrPath = str | os.PathLike[str]

OWNER = Actor()

_STALE_ATTEMPTS = 8


class Base:
    def __init__(self, actor: Actor, stores: Sequence[tuple[str, Store]], root: Path | None = None) -> None:
        self.actor = actor
        self.root = root
        self._stores = stores
        self._store = stores[0][1]
        self._turn: AbstractContextManager[object] = threading.RLock()
        self._is_borrowing = False
        self._watchers: list[Watcher] = []

    @classmethod
    def open(cls, vault: StrPath | None = None, *, actor: Actor = OWNER) -> Self:
        """Open a vault: the one given, else `GARNER_VAULT`, else the nearest folder up that holds `_garner/`."""
        store = FolderStore(cls.locate(vault))
        store.check()
        return cls(actor, [(VAULT, store)], store.root)

    @classmethod
    def over(cls, actor: Actor, reaches: Sequence[Reach]) -> Self:
        """A brain for one request, over spaces that stay open after it. It works in the first, and has no `root`."""
        from garner.facade.reach import Turn

        roles = tuple((reach.space.name, reach.role) for reach in reaches)
        if not roles or len(dict(roles)) < len(roles):
            raise InputError("A brain reaches one space or more, each under a name of its own.")
        spaces = [reach.space for reach in reaches]
        brain = cls(replace(actor, role=roles[0][1], roles=roles), [(space.name, space.store) for space in spaces])
        brain._spaces, brain._turn, brain._is_borrowing = spaces, Turn(spaces), True
        return brain

    @property
    def spaces(self) -> list[str]:
        """The names of those that it reaches. The first is the one worked in."""
        return [name for name, _ in self._stores]

    def working_in(self, space: str) -> Self:
        """The same actor over the same spaces, working in this one."""
        if space == self._stores[0][0]:
            return self
        if space not in self.spaces:
            raise InputError(f"There is no space {space[:40]!r}. Give {' or '.join(self.spaces)}.")
        from garner.facade.reach import Reach

        ordered = sorted(self._spaces, key=lambda one: one.name != space)
        return self.over(self.actor, [Reach(one, self.actor.within(one.name).role) for one in ordered])

    @staticmethod
    def locate(vault: StrPath | None = None) -> StrPath:
        """The folder that `open` would use."""
        return chosen_vault(vault)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        while self._watchers:
            self._watchers.pop().stop()
        if self._is_borrowing:
            return
        with self._turn:
            for space in self.__dict__.pop("_spaces", ()):
                space.close()

    @cached_property
    def _spaces(self) -> list[Space]:
        from garner.index.space import Space

        return [Space(name, store) for name, store in self._stores]

    @property
    def _mine(self) -> Self:
        """For what is raw or personal, which stays in one's own space wherever one is working."""
        return self.working_in(MINE) if MINE in self.spaces else self

    def _team(self) -> Self:
        if TEAM not in self.spaces or MINE not in self.spaces:
            raise InputError("There is no team to share with here. Sharing needs a server: see `garner login`.")
        return self.working_in(TEAM)

    @property
    def _quotable(self) -> list[Space]:
        """What may bear on a record of the space worked in. No record of a team's rests on anyone's own space."""
        return self._spaces[:1] if self._spaces[0].shared else self._spaces

    def _either[Result](self, first: Self, second: Self, call: Callable[[Self], Result]) -> Result:
        """For something that may be in either of two spaces."""
        if first.spaces == second.spaces:
            return call(first)
        try:
            return call(first)
        except NotFoundError:
            return call(second)

    def _require_machine(self, doing: str) -> Path:
        """On a server, the disk, the network and the programs are the operator's."""
        if self.root is None:
            raise RefusedError(f"You can {doing} only in a vault on your own machine, not on a server.")
        return self.root

    def _bind(self) -> None:
        """Hold a person's own space to the team's policy as it is now."""
        if len(self._stores) > 1 and (team := next((space for space in self._spaces if space.shared), None)):
            team.catch_up(scan=False)
            self._bind_to(team)

    def _bind_to(self, team: Space) -> None:
        for space in self._spaces:
            if not space.shared:
                space.bind(team.policy)

    def _refresh_all(self) -> list[Space]:
        """Returns those whose files weren't all looked at."""
        unsure = []
        for space in sorted(self._spaces, key=lambda space: not space.shared):
            if not space.refresh(scan=False):
                unsure.append(space)
            if space.shared:
                self._bind_to(space)
        return unsure

    def _name_deciders(self, citations: Iterable[Hit | Reading]) -> None:
        if by_someone := [cited for cited in citations if cited.vetted_by not in (None, SOLE_OWNER)]:
            from garner.index import people

            for space in self._spaces:
                known = space.remembered("people", partial(people.names, space.db))
                people.name_deciders(known, (cited for cited in by_someone if cited.space == space.name))

    def _grounded[Result](
        self, recall: Callable[[], Result], cited: Callable[[Result], Iterable[Hit | Reading]]
    ) -> Result:
        """Recall, then make sure that each file about to be cited is still as it was indexed."""

        def attempt() -> Result:
            unsure = self._refresh_all()
            result = recall()
            notes = [cite for cite in cited(result) if not cite.path.startswith(EVIDENCE_FOLDER)]
            if all(space.is_current({note.path for note in notes if note.space == space.name}) for space in unsure):
                return result
            for space in unsure:
                space.refresh()
            return recall()

        def flagged() -> Result:
            result = attempt()
            self._name_deciders(cited(result))
            for space in self._spaces:
                if os.path.exists(f"{space.local}/{FAILING_CHECKS}"):
                    from garner.upkeep.checks.flagging import flag

                    flag(space, cited(result))
            return result

        return self._mending(flagged)

    def _deciding[Result](
        self, doing: str, decide: Callable[[Space], Result], progress: StageProgress | None = None
    ) -> Result:
        """Decide on the vault as it is now, and again if another writer gets in first."""
        self.actor.require_owner(doing)
        return self._changing(decide, progress)

    def _looking[Result](self, doing: str, look: Callable[[Space], Result]) -> Result:
        """For the owner's views, never for a decision: a watched vault is scanned only once its watcher reports."""
        if not self._spaces[0].watched:
            return self._deciding(doing, look)
        self.actor.require_owner(doing)
        return self._changing(look, looks=True)

    def _refreshed[Result](self, doing: str, act: Callable[[Space], Result], *, looks: bool = False) -> Result:
        """As `_deciding` or `_looking`, for work that needs the gate's verdicts."""

        def work(space: Space) -> Result:
            space.refresh(scan=False)
            return act(space)

        return self._looking(doing, work) if looks else self._deciding(doing, work)

    def _changing[Result](
        self, decide: Callable[[Space], Result], progress: StageProgress | None = None, *, looks: bool = False
    ) -> Result:
        from garner.index.database import first_load

        space = self._spaces[0]

        def attempt() -> Result:
            reading = partial(progress, "Reading notes") if progress else None
            if not space.shared:
                self._bind()
            with first_load(space.db, "cursor"):
                space.catch_up(scan=not (looks and space.watched), progress=reading)
            if self.actor.roles and self.actor.name:
                self._drop_forgotten_name(space, self.actor.name)
            return decide(space)

        for _ in range(_STALE_ATTEMPTS):
            try:
                return self._mending(attempt)
            except StaleError:
                if space.is_current(()):
                    raise
        return self._mending(attempt)

    def _drop_forgotten_name(self, space: Space, name: str) -> None:
        """A record that bore it would be erased as soon as it was written."""
        from garner.index import log
        from garner.index.forgotten import Forgotten

        if log.has_forgotten(space.db) and Forgotten(space.db).named_in(name):
            self.actor = replace(self.actor, name=None)

    def _mending[Result](self, work: Callable[[], Result]) -> Result:
        """Run alone among this process's threads. If the index is damaged, rebuild it and run once more."""
        import sqlite3

        from garner.index.database import is_damage

        with self._turn:
            try:
                try:
                    return work()
                except (GarnerError, ValueError, sqlite3.Error) as error:
                    if not is_damage(error):
                        raise
                for space in self._spaces:
                    space.discard_index()
                return work()
            except (sqlite3.Error, OSError) as error:
                raise VaultError(f"The index under GARNER_HOME can't be used: {error}. Check its disk.") from error

    def _all_relative(self, paths: StrPath | Iterable[StrPath]) -> list[str]:
        return [self._relative(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]

    def _relative(self, given: StrPath) -> str:
        """A whole path into the vault, as a file manager gives it, is as good as a vault path."""
        path = Path(given)
        if self.root and path.is_absolute() and "\0" not in str(path):
            inside = path if path.resolve() != self.root and path.is_relative_to(self.root) else path.resolve()
            if inside.is_relative_to(self.root):
                return inside.relative_to(self.root).as_posix()
        return os.fspath(given).replace(os.sep, "/")


def day_of(given: date | str | None) -> date:
    from datetime import date

    try:
        day = date.fromisoformat(str(given)[:10]) if given else date.today()
    except ValueError:
        day = date.min
    if not 1000 <= day.year <= 9000:  # the rest are slips, and counting days from them overflows
        raise InputError(f"{given!r} is not a date. Write it as YYYY-MM-DD.")
    return day
