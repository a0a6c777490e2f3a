"""What the parts that work on compiled pages share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from garner.facade.base import Base, day_of

if TYPE_CHECKING:
    from datetime import date

    from garner.index.space import Space
    from garner.knowledge.compiling import Compiled
    from garner.knowledge.library import Library


class Compiling(Base):
    def _compiled[Result](
        self, doing: str, act: Callable[[Library], Result], *, changes: bool = False, looks: bool = False
    ) -> Result:
        """Act as the owner on pages that are up to date. If that `changes` them, record their new revisions."""

        def work(space: Space) -> Result:
            self._compile(space)
            return act(self._library(space))

        result = self._looking(doing, work) if looks else self._deciding(doing, work)
        if changes:
            self._mending(lambda: self._compile(self._spaces[0]))
        return result

    def _proposing[Result](self, act: Callable[[Library], Result]) -> Result:
        """For any role. The library shows only what the actor may see."""

        def work(space: Space) -> Result:
            space.refresh(scan=False)
            return act(self._library(space))

        return self._changing(work)

    def _compile(self, space: Space) -> Compiled:
        from garner.knowledge.compiling import compile_pages

        space.refresh(scan=False)
        return compile_pages(space, self.actor)

    def _library(self, space: Space, day: date | str | None = None) -> Library:
        from garner.knowledge.library import Library

        return Library(space, self.actor, day_of(day))
