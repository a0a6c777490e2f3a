"""The run that keeps a brain current while nobody is looking."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from garner.facade.cards import Cards
from garner.facade.imports import Imports
from garner.facade.upkeep import Upkeep

if TYPE_CHECKING:
    from garner.intake.ingest import Ingested
    from garner.upkeep.sync import StageProgress


class Night(Struct, frozen=True):
    sources: list[Ingested]
    revisions: int
    cards: int  # that wait, with those that caps hold back
    notice: str | None


class Nightly(Imports, Cards, Upkeep):
    def nightly(self, *, keyword: bool = False, progress: StageProgress | None = None) -> Night:
        """Read the named sources again, compile, and index. With nothing new, it writes nothing to the vault."""
        from garner.review.cards import undecided

        sources = self.read_sources(progress)
        compiled = self._deciding("compile", self._compile)
        notice = self.sync(keyword=keyword, progress=progress).notice
        waiting = self._with_cards("review cards", lambda library: undecided(library.space.db)[0])
        return Night(sources, compiled.revisions, len(waiting), notice)
