"""`garner tend`."""

from typing import TYPE_CHECKING

import click

from garner.cli.cards import show_card, show_decisions
from garner.cli.output import Session, command, say

if TYPE_CHECKING:
    from garner.upkeep.tend.offers import Tended


@command()
@click.argument("note")
@click.option("--rewrite", is_flag=True, help="Ask the model named for `tend` to reword the note's vetted text.")
def tend(session: Session, note: str, rewrite: bool) -> None:
    """Show what would mend a note, as a card with a diff. The note changes only if you approve."""
    result = session.brain.tend(note, rewrite=rewrite)
    session.show(result, _show)
    if not (card := result.card) or session.as_json:
        return
    key = ""
    if session.may_prompt:
        say("[a]pprove  [r]eject  any other key: decide later", bold=True)
        key = click.getchar()
    if key in ("a", "r"):
        show_decisions(session.brain.approve(card) if key == "a" else session.brain.reject(card))
    else:
        say(f"The note is unchanged. To decide: garner approve {card.id}, or garner reject {card.id}")


def _show(result: Tended) -> None:
    if result.card:
        show_card(result.card)
    else:
        say(f"{'Garner can mend nothing' if result.notices else 'Nothing to change'} in {result.path}.")
    for notice in dict.fromkeys(result.notices):
        say(notice, fg="yellow")
