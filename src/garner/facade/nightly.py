"""The run that keeps a brain current while nobody is looking."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct, field

from garner.errors import GarnerError
from garner.facade.checking import Checking
from garner.facade.connections import Connections
from garner.facade.digest import Digests
from garner.facade.health import Health
from garner.facade.imports import Imports
from garner.facade.knowledge import Knowledge
from garner.facade.linting import Linting
from garner.facade.mirror import Mirrors
from garner.facade.rulebook import Rulebook
from garner.facade.skills import Skills
from garner.facade.upkeep import Upkeep
from garner.upkeep import last_night

if TYPE_CHECKING:
    from garner.intake.dream.night import Dreamed
    from garner.intake.ingest import Ingested
    from garner.intake.mirror.results import Synced
    from garner.learning.delivery import Delivered
    from garner.learning.digest.daily import Day
    from garner.learning.evals.series import Verdict
    from garner.progress import StageProgress
    from garner.upkeep.reconciled import Reconciled


class Night(Struct):
    """What each step did. One that failed is None, and has a line in `problems`."""

    conflicts: Reconciled | None = None
    sources: list[Ingested] | None = None
    mirrors: list[Synced] | None = None
    dreamed: Dreamed | None = None
    expired: int | None = None  # conversations erased by retention
    revisions: int | None = None
    digested: list[Day] | None = None
    evals: Verdict | None = None
    delivered: Delivered | None = None
    notice: str | None = None
    status: str | None = None
    problems: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        unread = any(source.failed for source in self.sources or ())
        return bool(self.problems or unread or (self.dreamed and self.dreamed.problems))


class Nightly(Digests, Health, Skills, Checking, Linting, Connections, Rulebook, Mirrors, Imports, Knowledge, Upkeep):
    def nightly(self, *, keyword: bool = False, progress: StageProgress | None = None) -> Night:
        """Do all the routine work. One step's failure stops no other, and with nothing new it writes nothing."""
        self.actor.require_owner("run the nightly jobs")
        self.policy()  # with no usable policy or journal, every step would fail alike
        night = Night()

        def step[Result](doing: str, work: Callable[[], Result]) -> Result | None:
            try:
                return work()
            except GarnerError as error:
                night.problems.append(f"{doing}: {error}")
                return None

        night.conflicts = step("Merging conflict copies", self.reconcile)
        night.sources = step("Reading sources", lambda: self.read_sources(progress) if self.root else [])
        night.mirrors = step("Syncing mirrors", lambda: self.sync_mirrors(None, progress)) if self.root else None
        night.problems += [f"Syncing {one.name}: {one.failure}" for one in night.mirrors or () if one.failure]
        night.revisions = step("Compiling", lambda: self._deciding("compile", self._compile).revisions)
        night.dreamed = step("Dreaming", lambda: self.dream(progress=progress))
        night.digested = step("Digesting", lambda: [day for day in self.digest().days if day.ran])
        # An old backlog that the pass didn't reach must not be erased unread.
        night.expired = step("Retention", lambda: self.enforce_retention(keep_unread=True).erased)
        night.notice = step("Indexing", lambda: self.sync(keyword=keyword, progress=progress).notice)
        if self.root:
            step("Checking", self.check)
        step("Linting", self.lint)
        step("Listing pages", self.prepare_pages)
        if evaluated := step("Evaluating", lambda: self.evaluate(keyword=keyword)):
            night.evals = evaluated.verdict
            night.problems += evaluated.alarms
        night.problems += step("Installing skills", lambda: self.skill_overview().problems) or ()
        night.delivered = step("Delivering", self.deliver)
        night.problems += night.delivered.problems if night.delivered else ()
        night.status = step("Status", lambda: self.status().line)
        last_night.record(self._spaces[0].local, failed=night.failed)
        return night
