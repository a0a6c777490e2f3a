"""`garner dream`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, progress_bar, say, say_list
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.intake.dream.night import Dreamed


@command()
@click.argument("paths", metavar="[PATH...]", nargs=-1)
@click.option("--no-model", is_flag=True, help="Read by rule, although a model is named.")
@click.option("--schedule", is_flag=True, help="Instead, have the system's scheduler run it every night.")
@click.option("--remove", is_flag=True, help="With --schedule: stop the nightly run.")
def dream(session: Session, paths: tuple[str, ...], no_model: bool, schedule: bool, remove: bool) -> None:
    """Turn new conversations, mail and notes into a few cards.

    It first stages the logs at PATH, or else those of connected agents. Exits 1 if a log or the model failed.
    """
    if remove and not schedule:
        raise click.UsageError("--remove goes with --schedule.")
    if schedule and (paths or no_model):
        raise click.UsageError("--schedule takes no paths or --no-model: the nightly run reads connected agents' logs.")
    if schedule:
        session.show(session.brain.schedule(remove=remove), lambda scheduled: say(str(scheduled)))
        return
    with progress_bar() as progress:
        result = session.brain.dream(paths or None, model=not no_model, progress=progress)
    session.show(result, show_dreamed)
    if result.problems:
        raise click.exceptions.Exit(1)


def show_dreamed(result: Dreamed) -> None:
    if result.read or result.cards:
        say(f"Read {count(result.read, 'source')} by {result.way}, and made {count(len(result.cards), 'card')}.")
    elif not (result.problems or result.waiting):
        say("Nothing new to dream of. An agent's conversations are read once `garner connect` has set it up.")
    say_list([f"{card.card}  {card.destination}: {card.title}" for card in result.cards])
    if result.cards:
        say("Decide them with `garner review`.")
    if result.passed_over:
        old = count(result.passed_over, "old source")
        say(f"Passed over {old}, such as the notes that you already had. From now on, what changes is read.", dim=True)
    for cause, number in result.dropped.items():
        say(f"Dropped {count(number, 'finding')}: {cause}.", dim=True)
    if result.notices:
        say("Left out:", err=True, dim=True)
        say_list(result.notices, err=True)
    if result.problems:
        say("Not everything could be read:", err=True, fg="yellow")
        say_list(result.problems, err=True)
    if result.waiting:
        say(f"Still staged for the next pass: {count(result.waiting, 'source')}.", fg="yellow")
