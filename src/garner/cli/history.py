"""`garner log`."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, say
from garner.rules.constitution import Action
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.recall.asked import Asked
    from garner.upkeep.history import Entry


@command()
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, metavar="N", help="Show at most N.")
@click.option("--action", metavar="ACTION", help=f"Show only one of: {', '.join(Action)}.")
@click.option("--asked", is_flag=True, help="Show the searches and questions put to this machine instead.")
def log(session: Session, limit: int, action: str | None, asked: bool) -> None:
    """Show who did what and when, newest first. `undo` takes the ids."""
    if asked and action:
        raise click.UsageError("Questions have no action. Give --asked or --action, not both.")
    if asked:
        session.show({"asked": session.brain.asked(limit=limit)}, _show_asked)
    else:
        session.show({"events": session.brain.log(limit=limit, action=action)}, _show)


def _show(result: dict[str, list[Entry]]) -> None:
    for entry in result["events"]:
        at = datetime.fromisoformat(entry.at).astimezone()
        who = f"{entry.actor:5} {entry.surface:6}"
        line = f"{entry.id[:8]}  {at:%Y-%m-%d %H:%M}  {who}  {entry.action:9} {entry.description}"
        say(line.rstrip() + " (undone)" * entry.undone, dim=entry.undone)
    if not result["events"]:
        say("Nothing of that kind has been done.")


def _show_asked(result: dict[str, list[Asked]]) -> None:
    for asked in result["asked"]:
        at = datetime.fromisoformat(asked.at).astimezone()
        who = f"{asked.name or asked.actor:5} {asked.surface:6}"
        say(f"{asked.id[:8]}  {at:%Y-%m-%d %H:%M}  {who}  {asked.kind:8} {' '.join(asked.question.split())}")
        served = [*(f"{page.page} ({page.revision})" for page in asked.pages), *asked.served]
        outcome = [f"{asked.status} in {asked.milliseconds:,.0f} ms"]
        outcome += [", ".join(served[:3]) + f" and {len(served) - 3} more" * (len(served) > 3)] * bool(served)
        outcome += [f"{count(asked.unvetted_matches, 'unvetted note')} matched"] * bool(asked.unvetted_matches)
        say(f"          {' · '.join(outcome)}", dim=True)
    if not result["asked"]:
        say("Nothing has been asked on this machine.")
