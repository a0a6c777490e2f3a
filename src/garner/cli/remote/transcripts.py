"""Sending what was said to agents to the person's own space. Tool output and secrets are dropped before it leaves."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from garner.cli.remote.calls import Calls
from garner.cli.remote.wire import TooLargeError
from garner.errors import InputError
from garner.intake.formats.common import Problem, cause_of, one_line
from garner.intake.rulebook import this_machine
from garner.intake.transcripts import logs
from garner.intake.transcripts.handed import Handed, scrubbed
from garner.intake.transcripts.staging import UNKNOWN, Staged, is_suppressed
from garner.intake.transcripts.talks import Talk, talks
from garner.rules.constitution import MINE
from garner.rules.days import zone
from garner.rules.policy import Policy
from garner.rules.secrets import redact

_CHARACTERS_A_REQUEST = 500_000


class Sending:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._policy: Policy = calls.call_in(MINE, "policy")
        self.result = Staged()

    def send(self, log: Path) -> None:
        """What goes wrong with a log is noted. What goes wrong with the server is raised."""
        for handed in self._read(log):
            try:
                self._hand_over(handed)
            except TooLargeError:
                self.result.failed.append(Problem(one_line(log), "one of its turns is more than the server takes."))
            except InputError as error:  # sending it again wouldn't help
                self.result.failed.append(Problem(one_line(log), str(error)))

    def _read(self, log: Path) -> Iterator[Handed]:
        try:
            if not (status := log.stat()).st_size:
                self.result.skipped.append(Problem(one_line(log), "it is empty."))
            elif not (adapter := logs.adapter_for(log)):
                self.result.failed.append(Problem(one_line(log), UNKNOWN))
            else:
                modified = datetime.fromtimestamp(status.st_mtime).astimezone()
                for talk in talks(adapter.read(log), modified, zone(self._policy.time_zone)):
                    if not isinstance(talk, Talk):
                        continue
                    if self._policy.suppresses(adapter.HOST) or is_suppressed(talk.session, self._policy):
                        self.result.suppressed += 1
                    else:
                        yield scrubbed(Handed(adapter.HOST, this_machine(), log.name, talk))
                self.result.read += 1
        except Exception as error:
            self.result.failed.append(Problem(one_line(log), redact(cause_of(error))))

    def _hand_over(self, handed: Handed) -> None:
        size = sum(len(turn.text) for exchange in handed.talk.exchanges for turn in exchange.turns)
        halves = _halves(handed.talk)
        if size <= _CHARACTERS_A_REQUEST or not halves:
            try:
                return self._count(self._calls.call_in(MINE, "stage_talk", handed))
            except TooLargeError:
                if not halves:
                    raise
        for half in halves:
            self._hand_over(replace(handed, talk=half))
        return None

    def _count(self, staged: Staged) -> None:
        for name in ("added", "known", "suppressed", "off_limits", "forgotten", "skipped", "paths", "changes"):
            setattr(self.result, name, getattr(self.result, name) + getattr(staged, name))


def _halves(talk: Talk) -> list[Talk]:
    """Cut between exchanges, or else between turns. A single turn has none."""
    if (middle := len(talk.exchanges) // 2) > 0:
        first, second = talk.exchanges[:middle], talk.exchanges[middle:]
    elif talk.exchanges and (middle := len((only := talk.exchanges[0]).turns) // 2) > 0:
        first, second = [replace(only, turns=only.turns[:middle])], [replace(only, turns=only.turns[middle:])]
    else:
        return []
    before = sum(len(exchange.turns) for exchange in first)
    return [replace(talk, exchanges=first), replace(talk, exchanges=second, start=talk.start + before)]
