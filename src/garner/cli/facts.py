"""`garner remember` and `merge`."""

from typing import TYPE_CHECKING, Any

import click

from garner.cli.output import Session, command, say, say_undo
from garner.rules.constitution import MINE

if TYPE_CHECKING:
    from garner.knowledge.acts import Merged, Remembered


@command(takes_text=True)
@click.argument("subject")
@click.argument("predicate")
@click.argument("value")
@click.option("--from", "since", metavar="DATE", help="The first day that it holds. Default: today.")
@click.option("--until", metavar="DATE", help="The last day that it holds.")
@click.option("--one", is_flag=True, help="The subject has one such value at a time, so this replaces any other.")
@click.option("--private", is_flag=True, help="Keep it from agents.")
@click.option("--share", is_flag=True, help="Let agents see it even if it is sensitive.")
def remember(session: Session, subject: str, predicate: str, value: str, **options: Any) -> None:
    """Assert a fact: garner remember Ada "lives in" Lima. What it replaces becomes dated history."""
    session.show(session.brain.remember(subject, predicate, value, **options), _show_remembered)


@command()
@click.argument("name")
@click.argument("into")
def merge(session: Session, name: str, into: str) -> None:
    """Make NAME another name of the page INTO."""
    session.show(session.brain.merge(name, into), _show_merged)


def _show_remembered(result: Remembered) -> None:
    outcome = "Known already" if result.known else "It waits for a reviewer" if result.card else "Remembered"
    say(f"{outcome}{' in your own space' * (result.space == MINE)}: {result.text}")
    if result.replaced:
        say(f"That replaces {' and '.join(result.replaced)}, which stays in the page's timeline.")
    if result.private:
        reason = f"It is sensitive ({result.sensitive}), so agents" if result.sensitive else "Agents"
        say(f"{reason} can't see it.")
    say_undo(None if result.known else result.id)


def _show_merged(result: Merged) -> None:
    say(f"{result.name} is now another name of {result.into}.")
    say_undo(result.id)
