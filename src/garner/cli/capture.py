"""`garner capture`."""

import sys

import click

from garner.cli.output import Session, command, joined, say
from garner.errors import InputError
from garner.rules.constitution import MAX_NOTE_BYTES, MAX_NOTE_MB, Actor, Role, Surface


@command(takes_text=True)
@click.argument("text", nargs=-1, required=True)
@click.option("--as", "agent", metavar="AGENT", help="Capture as this agent, under the rules for agents.")
def capture(session: Session, text: tuple[str, ...], agent: str | None) -> None:
    """Keep TEXT as a new note in the inbox, where it can't be cited. `-` reads standard input."""
    if agent:
        session.actor = Actor("agent", Role.AGENT, Surface.CLI, agent)
    captured = session.brain.capture(_standard_input() if text == ("-",) else joined(text))
    session.show(captured, lambda note: say(f"Captured in {note.path}"))


def _standard_input() -> str:
    data = sys.stdin.buffer.read(MAX_NOTE_BYTES + 1)
    if len(data) > MAX_NOTE_BYTES:
        raise InputError(f"The text is over the limit of {MAX_NOTE_MB} MB for a note. Capture it in parts.")
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise InputError("The input isn't UTF-8 text. Convert it and send it again.") from None
