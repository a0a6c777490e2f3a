"""`garner nightly`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, count, progress_bar, say, say_list

if TYPE_CHECKING:
    from garner.facade.nightly import Night


@command()
@click.option("--keyword", is_flag=True, help="Make no vectors.")
def nightly(session: Session, keyword: bool) -> None:
    """Read the named sources again, compile and index. Exits 1 if a source couldn't be read."""
    with progress_bar() as progress:
        night = session.brain.nightly(keyword=keyword, progress=progress)
    session.show(night, _show_night)
    if any(source.failed for source in night.sources):
        raise click.exceptions.Exit(1)


def _show_night(night: Night) -> None:
    for source in night.sources:
        say(f"{source.source}: {source.added:,} added, {source.known:,} known, {len(source.failed):,} failed")
        say_list([f"{problem.path}: {problem.cause}" for problem in source.failed])
    say(f"Recorded {count(night.revisions, 'revision')}. {count(night.cards, 'card')} to decide.")
    if night.notice:
        say(night.notice, err=True, fg="yellow")
