"""Mail, calendars, contacts and documents."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from garner.errors import InputError
from garner.facade.base import Base, StrPath

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.intake.ingest import Ingested
    from garner.intake.sources import Source, Sources
    from garner.progress import StageProgress
    from garner.review.trust import Trusted


class Imports(Base):
    def ingest(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        trust: bool = False,
        sender: str | None = None,
        calendar: str | None = None,
        private: bool = False,
        name: str | None = None,
        progress: StageProgress | None = None,
    ) -> Ingested:
        """Import files, folders or calendar URLs. What can't be read is listed in the result, and raises nothing.

        `trust` makes the items citable, or only those of one `sender` or `calendar`, now and later.
        `name` keeps the paths as a source for `read_sources`.
        """
        from garner.intake.ingest import Choices, Import
        from garner.intake.reading import read_all
        from garner.review.trust import Cover

        self._require_machine("import files and URLs")
        places = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        choices = Choices(trust, Cover.of(sender, calendar), private)
        self._importing(lambda space: choices.cover.check(space.policy))
        if not places or not all(places):
            raise InputError("Name a file, a folder or a calendar's URL to import.")
        if choices.cover.scopes and not trust:
            raise InputError("--sender and --calendar say what to trust, so they need --trust.")
        if name is not None:
            return self._sources().add(name, places, choices, progress)
        return Import(self.actor, choices).run(read_all(places, self.root, None, progress), self._importing)

    def trust(
        self,
        items: str | Iterable[str] = (),
        *,
        sender: str | None = None,
        calendar: str | None = None,
        remove: bool = False,
    ) -> Trusted:
        """Make imported items citable, or all of a sender's or calendar's. `remove` keeps them from being cited."""
        from garner.review.trust import Cover, trust

        named, cover = self._all_relative(items), Cover.of(sender, calendar)
        return self._deciding("trust", lambda space: trust(space, self.actor, named, cover, remove))

    def sources(self) -> list[Source]:
        """This machine's named sources, with how each was last read."""
        return self._sources().listed()

    def remove_source(self, name: str) -> None:
        """Stop reading a source. What came from it stays."""
        self._sources().remove(name)

    def read_sources(self, progress: StageProgress | None = None) -> list[Ingested]:
        """Read each named source again. One that fails stops no other, and nothing of it is removed."""
        return self._sources().read_again(progress)

    def _sources(self) -> Sources:
        from garner.intake.sources import Sources

        self.actor.require_owner("use named sources")
        self._require_machine("use named sources")
        return Sources(self._spaces[0].local, self.root, self.actor, self._importing)

    def _importing(self, step: Callable[[Space], None]) -> None:
        self._deciding("import", step)
