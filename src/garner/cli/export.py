"""`garner export`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, say
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.upkeep.export import Exported


@command()
@click.argument("folder", metavar="DIR")
def export(session: Session, folder: str) -> None:
    """Write the pages and their evidence to DIR, a new or empty folder, as a vault that Obsidian opens."""
    session.show(session.brain.export(folder), _say_exported)


def _say_exported(done: Exported) -> None:
    say(f"Wrote {count(done.pages, 'page')} and {count(done.evidence, 'source')} to {done.folder}. Start at Index.md.")
    if done.private:
        say(f"Private, and marked `visibility: private`: {count(done.private, 'note')}. Take care whom you give it to.")
