"""The rules, the index and their health."""

from __future__ import annotations

from typing import TYPE_CHECKING

from garner.facade.base import Base

if TYPE_CHECKING:
    from garner.rules.policy import Policy
    from garner.upkeep.doctor import Diagnosis
    from garner.upkeep.sync import StageProgress, Synced


class Upkeep(Base):
    def policy(self, *, fresh: bool = True) -> Policy:
        """The rules as they stand now, or without `fresh` as they stood for the last call."""
        with self._turn:
            if fresh:
                self._mending(lambda: self._spaces[0].catch_up(scan=False))
            return self._spaces[0].policy

    def watch(self, *, keyword: bool = False) -> None:
        """Until closed, follow changes to the files and make vectors in the background."""
        from garner.upkeep.watcher import Watcher

        self._watchers = self._watchers or [Watcher(space, keyword) for space in self._spaces]

    def sync(self, *, keyword: bool = False, progress: StageProgress | None = None) -> Synced:
        """Index now what would otherwise be indexed on demand, and make every vector unless `keyword`."""
        from garner.upkeep.sync import sync

        self.actor.require_owner("list the vault's files")
        return self._mending(lambda: sync(self._spaces, self.actor, keyword, progress))

    def use_embedding_model(self, name_or_folder: str) -> None:
        """Choose this machine's model for meaning. The next `sync` makes its vectors."""
        from garner.index.embedding import choose_model

        self.actor.require_owner("choose a model")
        choose_model(name_or_folder)

    def doctor(self, *, write_off: bool = False) -> Diagnosis:
        """Name any damage and mend the index. `write_off` gives up on missing records, so that citing can resume."""
        from garner.upkeep.doctor import diagnose

        self.actor.require_owner("examine the vault")
        rebuilt = iter((False, True))
        return self._mending(lambda: diagnose(self._spaces[0], self.actor, write_off, next(rebuilt)))
