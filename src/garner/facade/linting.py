"""Finding rot in and between notes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from garner.errors import InputError
from garner.facade.base import Base, StrPath, day_of

if TYPE_CHECKING:
    from datetime import date

    from garner.index.space import Space
    from garner.upkeep.lint.mutes import Muted
    from garner.upkeep.lint.report import Linted


class Linting(Base):
    def lint(
        self,
        paths: StrPath | Iterable[StrPath] = (),
        *,
        rules: Sequence[str] = (),
        orphans: bool = False,
        new: bool = False,
        today: date | str | None = None,
        start: int = 0,
        limit: int | None = None,
    ) -> Linted:
        """What is wrong in these notes and folders, or in all. `new` leaves out what was there at adoption.

        `start` and `limit` choose a part of the findings. The counts are of them all.
        """
        from garner.upkeep.lint import observe
        from garner.upkeep.lint.orphans import ORPHAN
        from garner.upkeep.lint.report import RULES, report

        scopes, day = self._all_relative(paths), day_of(today)
        named = [rules] if isinstance(rules, str) else list(rules)
        if start < 0 or (limit is not None and limit < 1):
            raise InputError("The start must be 0 or more, and the limit 1 or more.")
        part = slice(start, None if limit is None else start + limit)

        def run(space: Space) -> Linted:
            space.refresh(scan=False)
            linted = report(space, day, scopes, [*(named or RULES), ORPHAN] if orphans else named, new, part)
            observe(space, self.actor)
            return linted

        return self._looking("lint", run)

    def mute(self, what: StrPath, *, inside: StrPath | None = None) -> Muted:
        """Silence a finding by its id, a rule, or a note or folder; with `inside`, a rule only there."""
        from garner.upkeep.lint.report import mute

        def run(space: Space) -> Muted:
            space.refresh(scan=False)
            return mute(space, self.actor, self._relative(what), None if inside is None else self._relative(inside))

        return self._deciding("mute findings", run)

    def mutes(self) -> list[Muted]:
        """Oldest first. `undo` takes their ids."""
        from garner.upkeep.lint.mutes import listed

        return self._looking("list mutes", lambda space: listed(space.db))
