"""Making, listing and deleting reports."""

from typing import Any

import click

from garner.cli.output import Session, command, say, say_undo
from garner.learning.reports import SUBJECTS
from garner.learning.reports.making import Rendered
from garner.learning.reports.shelf import Listed


@command()
@click.argument("subject", required=False)
@click.option("--pdf", is_flag=True, help="Make a PDF, not HTML. Needs the `pdf` extra.")
@click.option("--out", metavar="FILE", help="Where to write it. Default: under GARNER_HOME.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option("--since", metavar="DATE", help="The first day of a view.")
@click.option("--until", metavar="DATE", help="The last day of a view.")
@click.option("--open", "launch", is_flag=True, help="Show it in your browser or PDF viewer.")
@click.option("--delete", is_flag=True, help="Delete the stored report with this id.")
def report(session: Session, subject: str | None, launch: bool, delete: bool, **options: Any) -> None:
    """Render a report with charts, or list those that are stored.

    SUBJECT is a view (weekly, health or spend), a Markdown file, or the id of a stored report.
    """
    renders = launch or any(options.values())
    if (not subject and (delete or renders)) or (delete and renders):
        raise click.UsageError("Use `garner report SUBJECT [OPTIONS]`, or `garner report ID --delete`.")
    if not subject:
        session.show({"reports": session.brain.reports()}, lambda result: _list(result["reports"]))
    elif delete:
        session.show({"id": session.brain.delete_report(subject)}, lambda result: _deleted(result["id"]))
    else:
        made = session.brain.report(subject, **options)
        session.show(made, _made)
        if launch:
            click.launch(made.path)


def _made(made: Rendered) -> None:
    stored = f"report {made.id[:8]}" if made.id else "not stored, as it names something forgotten"
    say(f"{made.title} ({stored})\n{made.path}")


def _list(reports: list[Listed]) -> None:
    for stored in reports:
        writer = f"{stored.agent}, not vetted" if stored.agent else stored.owner
        say(f"{stored.id[:8]}  {stored.made.astimezone():%Y-%m-%d %H:%M}  {stored.title} ({writer})")
    if reports:
        say("To see one: garner report ID --open", dim=True)
    else:
        say(f"No report is stored. `garner report SUBJECT` makes one of {', '.join(SUBJECTS)} or a Markdown file.")


def _deleted(change: str) -> None:
    say("Deleted the report.")
    say_undo(change)
