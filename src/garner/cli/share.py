"""`garner share`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, say, say_undo

if TYPE_CHECKING:
    from garner.learning.sharing.records import Shared

_OUTCOMES = {
    "waiting": "It waits for the team",
    "approved": "The team has taken it",
    "rejected": "The team has turned it down",
    "known": "The team knows it already",
}


@command()
@click.argument("what", metavar="[NOTE|ID]", required=False)
def share(session: Session, what: str | None) -> None:
    """On a server, put a copy of your own note, memory or gap to the team. Alone, lists what you have shared."""
    if what:
        session.show(session.brain.share(what), _show_shared)
    else:
        session.show({"shares": session.brain.shares()}, lambda found: _show_shares(found["shares"]))


def _show_shared(shared: Shared) -> None:
    say(f"{_OUTCOMES[shared.status]}: {shared.title}")
    say_undo(shared.id if shared.status == "waiting" else None)


def _show_shares(shares: list[Shared]) -> None:
    for shared in shares:
        say(f"{(shared.id or '')[:8]:8}  {shared.at[:10]}  {shared.kind:6}  {shared.status:8}  {shared.title}")
    if not shares:
        say("You have shared nothing with the team.")
