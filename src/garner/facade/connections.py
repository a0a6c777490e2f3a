"""Connecting hosts, and the status line that they show."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from garner.facade.base import day_of
from garner.facade.cards import Cards
from garner.facade.dreaming import Dreaming
from garner.facade.transcripts import Transcripts
from garner.home import MISSED_FILE, local_path

if TYPE_CHECKING:
    from garner.hosts.connecting import Connection
    from garner.knowledge.library import Library
    from garner.store.witness import Witness
    from garner.upkeep.status import Status


class Connections(Dreaming, Transcripts, Cards):
    def connect(
        self, host: str, *, remove: bool = False, confirm: Callable[[Connection], bool] = lambda planned: True
    ) -> Connection:
        """Add this vault to a host's settings, or take it out. `confirm` is shown the change, and may decline it."""
        from msgspec.structs import replace

        from garner.hosts.connecting import plan_connect, plan_remove
        from garner.hosts.launch import Launch

        self.actor.require_owner("connect a host")
        root = self._require_machine("connect a host this way")
        plan = (plan_remove if remove else plan_connect)(Launch.of(root), host)
        if not confirm(plan.shown):
            return plan.shown
        self._spaces[0].local.mkdir(mode=0o700, parents=True, exist_ok=True)
        plan.apply()
        return replace(plan.shown, applied=True)

    def status(self) -> Status:
        """What waits for the owner, and the command to run next. The line is also stored for hosts' start hooks."""
        from garner.store.witness import Witness

        return self._status(Witness(), looks=True)

    def printed_status(self, printed: Callable[[Status], tuple[str, str]]) -> tuple[str, str]:
        """The status as text and as JSON, kept so that the program can show it again while nothing changes."""
        from garner.hosts import snapshot
        from garner.store import git
        from garner.store.witness import Witness

        root = self._spaces[0].store.identity
        for _ in range(2):  # taking the status may itself write to the log
            before, witness = snapshot.circumstances(root, settled=True), Witness()
            for file in git.head_files(self.root and git.find_repository(self.root)):
                witness.watch(str(file))
            text, json = printed(status := self._status(witness))
            if not before or snapshot.keep(root, before, witness, status.for_agents, text, json):
                break
        return text, json

    def _status(self, witness: Witness, *, looks: bool = False) -> Status:
        from garner.hosts import mailbox
        from garner.learning.gaps.listing import listed
        from garner.learning.skills import tallies
        from garner.rules.constitution import POLICY_PATHS
        from garner.upkeep.checks.running import run_file_checks
        from garner.upkeep.lint import observe
        from garner.upkeep.status import Scene, failures_among, take_status

        def take(library: Library) -> Status:
            failures = failures_among(run_file_checks(space, witness))
            witness.watch(str(space.local / MISSED_FILE))
            gaps = sum(gap.is_waiting for gap in listed(space))
            taken = take_status(Scene(space, day_of(None), staged, failures, *tallies(space, day_of(None)), gaps=gaps))
            observe(space, self.actor)
            return taken

        # Taken first, so that an edit made meanwhile is noticed.
        policies = [str(self.root / path) for path in POLICY_PATHS if self.root]
        stamps = {path: mailbox.stamp(path) for path in policies}
        space, staged = self._spaces[0], self.staged_count()
        status = self._with_cards("see the status", take, looks=looks)
        proactive = space.policy.proactive_delivery
        self._mending(lambda: mailbox.store_status(str(space.local), status.for_agents, proactive, stamps))
        return status


def after_hook(vault: str | os.PathLike[str], open_brain: Callable[[], Connections]) -> None:
    """What a hook leaves to a detached process: stage what is queued, and store a new status."""
    from garner.hosts.errand import on_errand, queued_transcripts

    local = local_path(os.path.realpath(vault))
    with on_errand(local), open_brain() as brain:
        with queued_transcripts(local) as paths:
            if paths:
                brain.stage(paths)
        brain.status()
