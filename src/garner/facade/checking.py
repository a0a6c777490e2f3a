"""Holding notes against the real machine, and confirming what they say."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from garner.facade.base import Base, StrPath, day_of

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.upkeep.checks.adding import Wanted
    from garner.upkeep.checks.confirming import Confirmed, Doubt
    from garner.upkeep.checks.report import Report

_DOING = "check or confirm notes"


class Checking(Base):
    def check(self, paths: StrPath | Iterable[StrPath] = ()) -> Report:
        """Run the checks of these notes and folders, or of all. A URL or command runs only if it is allowed here."""
        from garner.upkeep.checks.report import report

        return self._on_this_machine(lambda space: report(space, self._all_relative(paths)))

    def checks(self) -> Report:
        """As `check`, but no URL is fetched and no command is run: those are given as they last came out."""
        from garner.upkeep.checks.report import report

        return self._on_this_machine(lambda space: report(space, (), thorough=False), looks=True)

    def add_check(self, place: StrPath, check: str, *, machine: str | None = None) -> Report:
        """Write a check into a note, at `NOTE` or `NOTE:LINE`, and run that note's checks."""
        from garner.upkeep.checks.adding import Wanted
        from garner.upkeep.checks.editing import find_place
        from garner.upkeep.checks.language import Check

        made = Check(check.strip(), machine or "")
        return self._add(lambda space: [Wanted(*find_place(space, self._relative(place)), made)])

    def accept_checks(self, ids: str | Iterable[str], *, machine: str | None = None) -> Report:
        """Add suggested checks by their ids, or `all`."""
        from garner.upkeep.checks.report import suggested

        chosen = [ids] if isinstance(ids, str) else list(ids)
        return self._add(lambda space: suggested(space, chosen, machine or ""))

    def allow_check(self, check_id: str) -> Report:
        """Let this exact URL or command check run on this machine, and run it."""
        from garner.upkeep.checks.report import allow

        return self.check(self._on_this_machine(lambda space: allow(space, check_id)))

    def disallow_check(self, check_id: str) -> Report:
        """Take that leave back, from one check or from `all`."""
        from garner.upkeep.checks.report import disallow

        self._on_this_machine(lambda space: disallow(space, check_id))
        return self.check()

    def doubts(self) -> list[Doubt]:
        """The lines to confirm: marks that a check bears out, old marks, undated facts and expired stamps."""
        from garner.upkeep.checks.confirming import doubts

        return self._refreshed(_DOING, lambda space: doubts(space, day_of(None)), looks=True)

    def confirm(self, lines: str | Doubt | Iterable[str | Doubt]) -> Confirmed:
        """Say that lines hold, each named by a finding's id or as `NOTE:LINE`. A mark comes off; else it is dated."""
        from garner.upkeep.checks.confirming import Doubt, confirm

        given = [lines] if isinstance(lines, str | Doubt) else lines
        chosen = [self._relative(one) if isinstance(one, str) else one for one in given]
        return self._refreshed(_DOING, lambda space: confirm(space, self.actor, chosen, day_of(None)))

    def _add(self, find: Callable[[Space], list[Wanted]]) -> Report:
        from msgspec.structs import replace

        from garner.upkeep.checks.adding import add

        def work(space: Space) -> tuple[list[Wanted], str | None]:
            return (wanted := find(space)), add(space, self.actor, wanted)

        wanted, change = self._on_this_machine(work)
        return replace(self.check({one.file.path for one in wanted}), change=change)

    def _on_this_machine[Result](self, act: Callable[[Space], Result], *, looks: bool = False) -> Result:
        self._require_machine("use checks")
        return self._refreshed(_DOING, act, looks=looks)
