"""`garner log`."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, say
from garner.rules.constitution import Action

if TYPE_CHECKING:
    from garner.upkeep.history import Entry


@command()
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, metavar="N", help="Show at most N.")
@click.option("--action", metavar="ACTION", help=f"Show only one of: {', '.join(Action)}.")
def log(session: Session, limit: int, action: str | None) -> None:
    """Show who did what and when, newest first. `undo` takes the ids."""
    session.show({"events": session.brain.log(limit=limit, action=action)}, _show)


def _show(result: dict[str, list[Entry]]) -> None:
    for entry in result["events"]:
        at = datetime.fromisoformat(entry.at).astimezone()
        who = f"{entry.actor:5} {entry.surface:6}"
        line = f"{entry.id[:8]}  {at:%Y-%m-%d %H:%M}  {who}  {entry.action:9} {entry.description}"
        say(line.rstrip() + " (undone)" * entry.undone, dim=entry.undone)
    if not result["events"]:
        say("Nothing of that kind has been done.")
