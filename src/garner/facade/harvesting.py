"""The weekly walk through what waits to be vetted."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from garner.facade.base import Base, StrPath, day_of

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.upkeep.harvest.model import Harvest, Harvested, Item, Shown
    from garner.upkeep.promotion import Suggestion


class Harvesting(Base):
    def harvest(self, folder: StrPath | None = None) -> Harvest:
        """What waits in the vault, or in one folder. Whatever would have answered real questions comes first."""
        from garner.errors import NotFoundError
        from garner.index.lookup import find_folder
        from garner.rules.folders import within
        from garner.upkeep.harvest import last_harvest
        from garner.upkeep.harvest.model import Harvest
        from garner.upkeep.harvest.waiting import survey
        from garner.upkeep.harvest.wanted import in_order

        def listed(space: Space) -> Harvest:
            from garner.index.files import note_paths

            if (inside := find_folder(space, self._relative(folder or ""))) is None:
                raise NotFoundError(f"There is no folder {folder} with notes in it. Paths start at the vault's root.")
            found = survey(space, [path for path in note_paths(space.db) if within(path, inside)] if inside else None)
            return Harvest(in_order(space, self.actor, found.items), found.left_out, last_harvest(space.db))

        return self._refreshed("harvest", listed, looks=True)

    def harvest_show(self, path: StrPath) -> Shown:
        """One waiting item as it is now: its text or diff, the choices, and what vetted knowledge contradicts it."""
        from garner.knowledge.library import Library
        from garner.upkeep.harvest.showing import show

        return self._refreshed(
            "harvest", lambda space: show(Library(space, self.actor, day_of(None)), self._relative(path))
        )

    def harvest_suggest(self, note: StrPath) -> Suggestion:
        """As `suggest_promotion`, with a summary and source drawn from the text. Pass its `answers` to `promote`."""
        from garner.upkeep.harvest.suggesting import suggestion

        return self._refreshed("harvest", lambda space: suggestion(space, self._relative(note)))

    def harvest_adopt(self, items: Item | Iterable[Item]) -> Harvested:
        """Vet these where they are. Refused if the text of any has changed since it was listed."""
        from garner.upkeep.harvest.acts import adopt

        shown = _listed(items)
        return self._refreshed("harvest", lambda space: adopt(space, self.actor, shown))

    def harvest_archive(self, items: Item | Iterable[Item]) -> Harvested:
        """Put these away unvetted, for good. A note moves to the archive; an edit or an import stays where it is."""
        from garner.upkeep.harvest.acts import archive

        shown = _listed(items)
        return self._refreshed("harvest", lambda space: archive(space, self.actor, shown))

    def harvest_delete(self, items: Item | Iterable[Item]) -> Harvested:
        """Move these notes to the vault's `.trash/`."""
        from garner.upkeep.harvest.acts import delete

        shown = _listed(items)
        return self._refreshed("harvest", lambda space: delete(space, self.actor, shown))

    def harvest_finish(self) -> str | None:
        """Record that a walk was made today. Returns the change's id, or None if one was already."""
        from garner.upkeep.harvest.acts import finish

        return self._deciding("harvest", lambda space: finish(space, self.actor))


def _listed(items: Item | Iterable[Item]) -> list[Item]:
    return list(items) if isinstance(items, Iterable) else [items]
