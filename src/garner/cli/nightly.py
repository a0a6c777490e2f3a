"""`garner nightly`."""

from typing import TYPE_CHECKING

import click

from garner.cli.dream import show_dreamed
from garner.cli.mirror import show_synced
from garner.cli.output import Session, command, progress_bar, say, say_list
from garner.cli.upkeep import show_reconciled
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.facade.nightly import Night


@command()
@click.option("--keyword", is_flag=True, help="Make no vectors.")
def nightly(session: Session, keyword: bool) -> None:
    """Do the routine work: merge conflicts, read sources and mirrors, compile, dream, digest, index, check, lint, eval.

    Exits 1 if any of it failed.
    """
    from garner.facade.upkeep import words_alone

    with progress_bar() as progress, words_alone(keyword):
        night = session.brain.nightly(keyword=keyword, progress=progress)
    session.show(night, _show_night)
    if night.failed:
        raise click.exceptions.Exit(1)


def _show_night(night: Night) -> None:
    if night.conflicts:
        show_reconciled(night.conflicts)
    for source in night.sources or ():
        say(f"{source.source}: {source.added:,} added, {source.known:,} known, {len(source.failed):,} failed")
        say_list([f"{problem.path}: {problem.cause}" for problem in source.failed], err=True)
    for synced in night.mirrors or ():
        if not synced.failure:  # which is among the problems
            show_synced(synced)
    if night.revisions:
        say(f"Recorded {count(night.revisions, 'revision')}.")
    if night.dreamed:
        show_dreamed(night.dreamed)
    if night.expired:
        say(f"Erased {count(night.expired, 'staged conversation')} past the policy's retention.")
    if night.digested:
        mined = sum(day.gaps for day in night.digested)
        say(f"Digested {count(len(night.digested), 'day')}, and found {count(mined, 'gap')} in conversations.")
    if night.evals == "missed":
        say("The evals are below their bar. `garner eval` says why.", fg="yellow")
    if night.evals == "not measured":
        say("The evals are not measured: too few cases. Add one: garner eval add QUESTION --holds TEXT", dim=True)
    if night.delivered and night.delivered.sent:
        say(f"Sent {count(night.delivered.sent, 'notification')}.")
    for problem in filter(None, [night.notice, *night.problems]):
        say(problem, err=True, fg="yellow")
    if night.status:
        say(night.status)
