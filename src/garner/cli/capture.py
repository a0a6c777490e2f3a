"""`garner capture`."""

import sys
from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, joined, say, say_undo
from garner.errors import InputError
from garner.facade.vetting import Vetting
from garner.rules.constitution import MAX_NOTE_BYTES, MAX_NOTE_MB, Actor, Role, Surface

if TYPE_CHECKING:
    from garner.intake.sections import Appended


@command(takes_text=True)
@click.argument("text", nargs=-1, required=True)
@click.option("--as", "agent", metavar="AGENT", help="Capture as this agent, under the rules for agents.")
@click.option(
    "--to", metavar="NOTE", help="Add it to this note as a signed section, citable once its card is approved."
)
def capture(session: Session, text: tuple[str, ...], agent: str | None, to: str | None) -> None:
    """Keep TEXT in the inbox, or at the end of a note. It isn't citable until vetted. `-` reads standard input."""
    if agent:
        session.actor = Actor("agent", Role.AGENT, Surface.CLI, agent)
    words = _standard_input() if text == ("-",) else joined(text)
    vetting = session.open(Vetting)
    if to is None:
        session.show(vetting.capture(words), lambda note: say(f"Captured in {note.path}"))
    else:
        session.show(vetting.capture(words, to=to), lambda added: _show_appended(added, bool(agent)))


def _show_appended(added: Appended, to_agent: bool) -> None:
    say(f"Added a signed section to {added.path}" if added.id else f"{added.path} has had this text already.")
    if added.status == "rejected":
        say("It was rejected, so it isn't added again.")
    elif added.status == "kept-out":
        say("Nothing in that note can be cited. `garner why` gives the way across.")
    elif added.card:
        say("It waits for the owner's review." if to_agent else f"To make it citable: garner approve {added.card}")
    if not to_agent:
        say_undo(added.id)


def _standard_input() -> str:
    data = sys.stdin.buffer.read(MAX_NOTE_BYTES + 1)
    if len(data) > MAX_NOTE_BYTES:
        raise InputError(f"The text is over the limit of {MAX_NOTE_MB} MB for a note. Capture it in parts.")
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise InputError("The input isn't UTF-8 text. Convert it and send it again.") from None
