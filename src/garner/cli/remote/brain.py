"""What a command gets in place of a brain when its vault is a server. What is about this machine is done here."""

from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from garner.cli.remote.address import Address
from garner.cli.remote.calls import Calls
from garner.errors import RefusedError
from garner.home import local_folder
from garner.rules.constitution import MINE, Actor, Role, Surface

if TYPE_CHECKING:
    from garner.hosts.connecting import Connection
    from garner.intake.transcripts.staging import Staged
    from garner.learning.skills.views import Overview
    from garner.progress import StageProgress
    from garner.upkeep.status import Status


class RemoteBrain(Calls):
    def connect(self, host: str, *, remove: bool, confirm: Callable[[Connection], bool]) -> Connection:
        """Disconnecting needs neither the server nor a login."""
        from msgspec.structs import replace

        from garner.hosts.connecting import plan_connect, plan_remove
        from garner.hosts.launch import Launch

        plan = (plan_remove if remove else plan_connect)(Launch.of(self.address.url), host)
        if not remove and self.wire.caller().agent and host == "claude-code":
            raise RefusedError("Claude Code's hooks act as you, not as an agent. Log in with a personal token.")
        if not confirm(plan.shown):
            return plan.shown
        if not remove:
            with closing(Calls(self.address, Actor("agent", Role.AGENT, Surface.MCP, plan.shown.title))) as agent:
                agent.wire.caller()  # makes its token, or finds that it was revoked
        local_folder(self.address.url)
        plan.apply()
        return replace(plan.shown, applied=True)

    def status(self) -> Status:
        """Someone who doesn't decide for the team is told of their own space. The line is kept for the start hook."""
        from garner.hosts import mailbox

        try:
            status: Status = self.call_in(self.address.space, "status")
        except RefusedError:
            status = self.call_in(MINE, "status")
        proactive = self.call_in(MINE, "policy").proactive_delivery
        with suppress(OSError):
            mailbox.store_status(str(local_folder(self.address.url)), status.for_agents, proactive, {})
        return status

    def call_in(self, space: str, name: str, /, *given: object, **named: object) -> Any:
        try:
            return super().call_in(space, name, *given, **named)
        except RefusedError as error:
            if space == MINE or not str(error).startswith("Only the space's owner") or self.wire.caller().agent:
                raise
            raise RefusedError(f"{error} For your own space, add --vault {self.address.origin}/{MINE}") from None

    def skill_overview(self) -> Overview:
        """Someone who doesn't decide for the team is shown what their agents are served."""
        from garner.learning.skills.views import Listed, Overview

        try:
            overview: Overview = self.call_in(self.address.space, "skill_overview")
        except RefusedError:
            served = [Listed(one.name, "approved", one.revision, one.description, [], None) for one in self.skills()]
            return Overview(served, [], [])
        return overview

    def printed_status(self, printed: Callable[[Status], tuple[str, str]]) -> tuple[str, str]:
        return printed(self.status())

    def stage(
        self,
        paths: Iterable[str] = (),
        *,
        hosts: Iterable[str] = (),
        backlog: bool = True,
        progress: StageProgress | None = None,
    ) -> Staged:
        """The server leaves out the turns that it has, so every log is read."""
        from garner.cli.remote.transcripts import Sending
        from garner.intake.transcripts import logs

        sending, found = Sending(self), [*map(Path, paths), *(log for host in hosts for log in logs.find(host))]
        for done, log in enumerate(found, 1):
            sending.send(log)
            if progress:
                progress("Sending transcripts", done, len(found))
        return sending.result


def after_hook(url: str) -> None:
    """A conversation stays queued until the server has it, so the next session's hook tries again."""
    from garner.hosts.errand import on_errand, queued_transcripts

    address = Address.of(url)
    local, trouble = str(local_folder(address.url)), f"garner status --vault {address.url}"
    with on_errand(local, trouble), closing(RemoteBrain(address, Actor(surface=Surface.HOOK))) as brain:
        with queued_transcripts(local) as paths:
            if paths:
                brain.stage(paths)
        brain.status()
