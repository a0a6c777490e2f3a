"""Taking the knowledge elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING

from garner.facade.base import StrPath
from garner.facade.compiling import Compiling

if TYPE_CHECKING:
    from garner.upkeep.export import Exported


class Export(Compiling):
    def export(self, folder: StrPath) -> Exported:
        """Write the pages and their evidence as an Obsidian vault, in a new or empty folder outside this one."""
        from garner.upkeep.export import Plan, destination, plan, write
        from garner.upkeep.export_pages import helpers

        self.actor.require_owner("export")
        target = destination(Path(folder), self._require_machine("export to a folder"))

        def gather() -> Plan:
            for space in self._spaces:
                self._compile(space)
            return plan(self._spaces, self.actor, target, helping)

        with helpers(*self._stores[0], self.actor, is_open="_spaces" in self.__dict__) as helping:
            planned = self._grounded(gather, lambda planned: planned.cited)
        return write(planned, target)
