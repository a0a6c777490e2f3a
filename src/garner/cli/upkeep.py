"""`garner sync` and `doctor`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, progress_bar, say, say_list
from garner.facade.upkeep import Upkeep
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.upkeep.doctor import Diagnosis
    from garner.upkeep.reconciled import Reconciled
    from garner.upkeep.sync import Synced

_COLOURS = {"ok": "green", "note": None, "warning": "yellow", "error": "red"}


@command()
@click.option("--keyword", is_flag=True, help="Index words only, and make no vectors.")
@click.option("--model", metavar="NAME", help="From now on use this embedding model: a name on the hub, or a folder.")
def sync(session: Session, keyword: bool, model: str | None) -> None:
    """Index the vault, merge conflict copies and make vectors for search by meaning. An interrupted run resumes."""
    upkeep = session.open(Upkeep)
    if model:
        upkeep.use_embedding_model(model)
    with progress_bar() as progress:
        synced = upkeep.sync(keyword=keyword, reconcile=True, progress=progress)
    session.show(synced, _show_synced)


def offer_vectors(session: Session) -> None:
    say("Search by words works now. Preparing search by meaning; Ctrl-C leaves the rest to `garner sync`.", err=True)
    try:
        with progress_bar() as progress:
            notice = session.brain.sync(progress=progress).notice
    except KeyboardInterrupt:
        return
    say(notice or 'Ready. Try: garner ask "a question that your notes answer"', err=True)


@command()
@click.option("--write-off", is_flag=True, help="Give up on missing records, so that citing can resume.")
def doctor(session: Session, write_off: bool) -> None:
    """Check the policy, journal and index, and mend what can be mended. Exits 1 if nothing can be cited."""
    diagnosis = session.brain.doctor(write_off=write_off)
    session.show(diagnosis, _show_diagnosis)
    if not diagnosis.healthy:
        raise click.exceptions.Exit(1)


def _show_synced(result: Synced) -> None:
    waiting = f", {result.edits_waiting:,} with edits waiting" if result.edits_waiting else ""
    say(f"{count(result.notes, 'note')}: {result.vetted:,} vetted{waiting}.")
    if result.notes and not result.vetted:
        say("Nothing can be cited until you vet it. `garner adopt .` takes the notes as they stand.")
    if result.skipped:
        say(f"Skipped {len(result.skipped):,}:")
        say_list([f"{file.path}: {file.reason}" for file in result.skipped])
    if result.problems:
        say(f"{count(len(result.problems), 'problem')} in notes that are indexed all the same:")
        say_list(result.problems)
    if result.conflicts:
        show_reconciled(result.conflicts)
    if result.notice:
        say(result.notice, err=True, fg="yellow")


def show_reconciled(result: Reconciled) -> None:
    for merged in result.merged:
        say(f"Merged {merged.copy} into {merged.path}, which gained {count(merged.lines, 'line')}.")
        say(f"To take it back: garner undo {merged.id}", dim=True)
    if result.left:
        say(f"{count(len(result.left), 'conflict')} to settle with `garner review`:")
        say_list([f"{left.copy}: {left.reason}" for left in result.left])


def _show_diagnosis(diagnosis: Diagnosis) -> None:
    for check in diagnosis.checks:
        say(f"{check.status:8}{check.name:9}{check.message}", fg=_COLOURS[check.status])
