"""`garner status`."""

import click

from garner.brain import Brain
from garner.cli.output import Session, command, say
from garner.facade.connections import after_hook
from garner.rules.constitution import Actor, Surface


@command()
@click.option("--after-hook", "is_after_hook", is_flag=True, hidden=True)
def status(session: Session, is_after_hook: bool) -> None:
    """Say in one line what waits for you, and the command to run next. A host's start hook shows the same line."""
    if is_after_hook:
        after_hook(Brain.locate(session.vault), lambda: Brain.open(session.vault, actor=Actor(surface=Surface.HOOK)))
    else:
        session.show(session.brain.status(), lambda found: say(found.line))
