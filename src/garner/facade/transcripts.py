"""Staging what was said to agents."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from garner.facade.base import Base, StrPath

if TYPE_CHECKING:
    from garner.intake.transcripts.handed import Handed
    from garner.intake.transcripts.staging import Staged
    from garner.progress import StageProgress


class Transcripts(Base):
    def stage(
        self,
        paths: StrPath | Iterable[StrPath] | None = None,
        *,
        hosts: str | Iterable[str] | None = None,
        backlog: bool = False,
        progress: StageProgress | None = None,
    ) -> Staged:
        """Keep the new turns of agents' logs as unvetted evidence. What can't be read is listed, and raises nothing.

        Without `paths`, finds the logs of `hosts`, by default the connected ones. Those that haven't changed
        since their host was connected are read only with `backlog`.
        """
        from garner.intake.transcripts import finding
        from garner.intake.transcripts.staging import Staged, Staging

        self._require_machine("read agents' logs")
        if os.environ.get("GARNER_INTERNAL") == "1":  # a hook that Garner's own model call fired
            return Staged()
        staging = Staging(self.actor, lambda step: self._deciding("stage transcripts", step))
        if paths is None:
            names = None if hosts is None else [hosts] if isinstance(hosts, str) else list(hosts)
            logs = list(finding.of_hosts(staging, self._spaces[0].local, names, backlog))
        else:
            given = [paths] if isinstance(paths, str | os.PathLike) else paths
            logs = list(finding.named([Path(path).expanduser() for path in given]))
        for done, log in enumerate(logs, 1):
            staging.read(log.path, log.adapter, since=log.since)
            if progress:
                progress("Reading transcripts", done, len(logs))
        return staging.finish()

    def stage_talk(self, handed: Handed) -> Staged:
        """Stage a conversation that was read from a log on another machine. On a server it goes to one's own space."""
        from garner.intake.transcripts.handed import checked
        from garner.intake.transcripts.staging import Staging

        own = self._mine
        own.actor.require_owner("stage transcripts")
        staging = Staging(own.actor, lambda step: own._deciding("stage transcripts", step))
        staging.take(checked(handed))
        return staging.finish()
