"""Turning what is staged into a few good cards."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from garner.facade.base import StrPath
from garner.facade.compiling import Compiling
from garner.facade.transcripts import Transcripts
from garner.rules.constitution import Action

if TYPE_CHECKING:
    from garner.hosts.schedule import Scheduled
    from garner.intake.dream.curating import HandedBack, Handout
    from garner.intake.dream.night import Dreamed
    from garner.knowledge.library import Library
    from garner.progress import StageProgress


class Dreaming(Transcripts, Compiling):
    def dream(
        self,
        paths: StrPath | Iterable[StrPath] | None = None,
        *,
        stage: bool = True,
        model: bool = True,
        progress: StageProgress | None = None,
    ) -> Dreamed:
        """Stage these logs, or those of connected hosts, and make cards of all that is new.

        It asks the dream model if one is named and `model` is true, and otherwise reads by rule.
        """
        from garner.intake.dream import by_model, night
        from garner.llm.seam import Seam

        self.actor.require_owner("run a dream pass")
        staged = self.stage(paths, progress=progress) if stage and (self.root or paths) else None
        seam = Seam(self._spaces[0], self.actor)
        result = night.dream(
            self._on_library,
            seam if model and seam.has_model(by_model.PURPOSE) else None,
            lambda done, total: progress("Dreaming", done, total) if progress else None,
        )
        if staged:
            result.staged = staged.added
            result.problems += [f"{problem.path}: {problem.cause}" for problem in staged.failed]
            remarks = [*staged.warnings, *(staged.skipped if paths else ())]
            result.notices = [f"{remark.path}: {remark.cause}" for remark in remarks]
        return result

    def staged_count(self) -> int:
        """The conversations, or parts of them, that no dream pass has read."""
        from garner.intake.dream.records import staged_count

        return self._changing(lambda space: staged_count(space.db), looks=True)

    def next_staged(self) -> Handout | None:
        """For a curator: the next unread portion of a source. It is unvetted, and never private."""
        from garner.intake.dream.backlog import Backlog
        from garner.intake.dream.curating import hand_out

        self._on_library(lambda library: Backlog(library).pass_over_old())
        return self._on_library(hand_out)

    def dreamt(self, source: str, findings: Sequence[object] = ()) -> HandedBack:
        """For a curator: check its findings in what `next_staged` gave, make cards of them, and mark that as read."""
        from garner.intake.dream.curating import take_back

        return self._on_library(lambda library: take_back(library, source, findings))

    def schedule(self, *, remove: bool = False) -> Scheduled:
        """Have the system's scheduler run `garner nightly`, which dreams, or stop it."""
        from garner.hosts import schedule

        self.actor.require_owner("schedule the nightly run")
        root = self._require_machine("schedule the nightly run")
        return schedule.remove(root) if remove else schedule.install(root)

    def _on_library[Result](self, work: Callable[[Library], Result]) -> Result:
        self.actor.require(Action.DREAM)
        return self._proposing(work)
