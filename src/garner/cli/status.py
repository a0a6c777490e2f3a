"""`garner status`."""

import click

from garner.brain import Brain
from garner.cli.output import Session, as_json, command, harmless
from garner.facade.connections import after_hook
from garner.rules.constitution import Actor, Surface
from garner.upkeep.status import Status

_WARNINGS = 5


@command()
@click.option("--after-hook", "is_after_hook", is_flag=True, hidden=True)
def status(session: Session, is_after_hook: bool) -> None:
    """Say in one line what waits for you, and the command to run next. A host's start hook shows the same line."""
    if is_after_hook and session.server:
        from garner.cli.remote import brain as remote

        remote.after_hook(session.server)
    elif is_after_hook:
        after_hook(Brain.locate(session.vault), lambda: Brain.open(session.vault, actor=Actor(surface=Surface.HOOK)))
    else:
        text, json = session.brain.printed_status(_printed)
        click.echo(json if session.as_json else text)


def _printed(found: Status) -> tuple[str, str]:
    more = [f"And {len(found.warnings) - _WARNINGS:,} more."] * (len(found.warnings) > _WARNINGS)
    return harmless("\n".join([found.line, *found.warnings[:_WARNINGS], *more])), as_json(found).decode()
