"""The rules, the index and their health."""

from typing import TYPE_CHECKING

from garner.facade.base import Base

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from garner.index.space import Space
    from garner.progress import StageProgress
    from garner.rules.policy import Policy
    from garner.upkeep.doctor import Diagnosis
    from garner.upkeep.reconciled import Reconciled
    from garner.upkeep.sync import Synced


def words_alone(keyword: bool) -> AbstractContextManager[None]:
    """With `keyword`, no brain of this process loads the model for meaning meanwhile."""
    from garner.index.embedding import forbidden

    return forbidden(keyword)


class Upkeep(Base):
    def policy(self, *, fresh: bool = True) -> Policy:
        """The rules as they stand now, or without `fresh` as they stood for the last call."""
        with self._turn:
            if fresh:
                self._mending(self._bind)
                self._mending(lambda: self._spaces[0].catch_up(scan=False))
            return self._spaces[0].policy

    def watch(self, *, keyword: bool = False) -> None:
        """Until closed, follow changes to the files and make vectors in the background."""
        from garner.upkeep.watcher import Watcher

        self._require_machine("watch for changes")
        self._watchers = self._watchers or [Watcher(space, keyword) for space in self._spaces]

    def sync(self, *, keyword: bool = False, reconcile: bool = False, progress: StageProgress | None = None) -> Synced:
        """Index now what would otherwise be indexed on demand, and make every vector unless `keyword`.

        It changes no note, unless it is to `reconcile` too.
        """
        from msgspec.structs import replace

        from garner.upkeep.sync import sync

        def indexed() -> Synced:
            self._bind()
            return sync(self._spaces[:1], self.actor, keyword, progress)

        self.actor.require_owner("list the vault's files")
        synced = self._mending(indexed)
        if not reconcile:
            return synced
        conflicts = self._mending(lambda: self._reconcile(self._spaces[0]))
        return replace(self._mending(indexed) if conflicts.merged else synced, conflicts=conflicts)

    def reconcile(self) -> Reconciled:
        """Merge each conflict copy where both sides only appended and nothing becomes citable. The rest are cards."""
        return self._deciding("merge conflict copies", self._reconcile)

    def _reconcile(self, space: Space) -> Reconciled:
        from garner.index.files import possible_copies
        from garner.upkeep.reconciled import Reconciled

        if not possible_copies(space.db):
            return Reconciled([], [])
        from garner.upkeep.conflicts import reconcile

        return reconcile(space, self.actor)

    def use_embedding_model(self, name_or_folder: str) -> None:
        """Choose this machine's model for meaning. The next `sync` makes its vectors."""
        from garner.index.embedding import choose_model

        self.actor.require_owner("choose a model")
        self._require_machine("choose a model")
        choose_model(name_or_folder)

    def doctor(self, *, write_off: bool = False) -> Diagnosis:
        """Name any damage and mend the index. `write_off` gives up on missing records, so that citing can resume."""
        from garner.upkeep.doctor import diagnose

        self.actor.require_owner("examine the vault")
        self._require_machine("run the doctor")
        rebuilt = iter((False, True))
        return self._mending(lambda: diagnose(self._spaces[0], self.actor, write_off, next(rebuilt)))
