"""`garner ingest`, `trust` and `sources`."""

from typing import TYPE_CHECKING, Any

import click

from garner.cli.output import Session, command, progress_bar, say, say_list, say_undo
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.intake.ingest import Ingested
    from garner.intake.sources import Source
    from garner.review.trust import Trusted


@command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--trust", is_flag=True, help="Make the items citable, those known already too.")
@click.option("--sender", metavar="ADDRESS", help="With --trust: only mail from this address, now and later.")
@click.option("--calendar", metavar="NAME", help="With --trust: only this calendar's events, now and later.")
@click.option("--private", is_flag=True, help="Hide the items from agents.")
@click.option("--name", metavar="NAME", help="Keep these paths or URLs as a source that the nightly run reads again.")
def ingest(session: Session, paths: tuple[str, ...], **choices: Any) -> None:
    """Import mail, calendars, contacts, PDFs, text and transcripts, from files, folders or a calendar's URL."""
    with progress_bar() as progress:
        result = session.brain.ingest(paths, progress=progress, **choices)
    session.show(result, _show_ingested)
    if not result.read_any and not result.source:
        raise click.ClickException("Nothing could be read.")
    if choices["trust"] and result.paths and not result.trusted:
        say("None of them is trusted: they are from another sender or calendar, or one that you distrust.", err=True)


@command()
@click.argument("items", nargs=-1)
@click.option("--sender", metavar="ADDRESS", help="All mail from this address, now and later.")
@click.option("--calendar", metavar="NAME", help="All events of this calendar, now and later.")
@click.option("--remove", is_flag=True, help="Keep them from being cited, however they were trusted.")
def trust(session: Session, items: tuple[str, ...], **choices: Any) -> None:
    """Make imported items citable, by the paths that `search --unvetted` shows."""
    session.show(session.brain.trust(items, **choices), _show_trusted)


@command()
@click.option("--remove", metavar="NAME", help="Stop reading this source. What came from it stays.")
def sources(session: Session, remove: str | None) -> None:
    """List the sources that `ingest --name` has kept on this machine, and how each was last read."""
    if remove is not None:
        session.brain.remove_source(remove)
        say(f"{remove} will not be read again. What came from it stays.", err=session.as_json)
    session.show({"sources": session.brain.sources()}, lambda result: _show_sources(result["sources"]))


def _show_ingested(result: Ingested) -> None:
    for problem in (*result.failed, *result.warnings):
        say(f"{problem.path}: {problem.cause}", err=True, fg="yellow")
    if result.skipped:
        say(f"Skipped {len(result.skipped):,}:", err=True)
        say_list([f"{problem.path}: {problem.cause}" for problem in result.skipped], err=True)
    if result.read_any:
        others = {
            "known already": result.known,
            "left out as forgotten": result.forgotten,
            "left out by the policy": result.withheld,
            "gone from the source": result.removed,
            "failed": len(result.failed),
        }
        counts = [f"{number:,} {what}" for what, number in others.items() if number]
        say("; ".join([f"Added {count(result.added, 'item')}", *counts]) + ".")
    if waiting := len(result.paths) - result.trusted:
        advice = "Choose which to trust with `garner harvest`, or ingest them again with --trust."
        say(f"{count(waiting, 'item')} can't be cited. {advice}")
        say_list([f'to trust a whole calendar: garner trust --calendar "{name}"' for name in result.calendars])
    elif result.paths:
        say("All can be cited.")
    if result.source:
        say(f"`garner nightly` will read it again, as {result.source}.")
    if len(result.changes) > 1:
        say(f"It took {len(result.changes)} changes. To take them back, `garner undo` each:", dim=True)
        say_list([change[:8] for change in reversed(result.changes)])
    else:
        say_undo(result.id)


def _show_trusted(result: Trusted) -> None:
    state = "can't" if result.removed else "can"
    say(f"{'Nothing changed: ' * (not result.id)}{count(len(result.paths), 'item')} {state} be cited.")
    for source in filter(None, (result.sender, result.calendar)):
        say(f"The same goes for whatever is imported from {source} later.")
    say_undo(result.id)


def _show_sources(listed: list[Source]) -> None:
    if not listed:
        say("There are no sources. `garner ingest PATH --name NAME` keeps one.")
    for source in listed:
        only = " and ".join(filter(None, (source.sender, source.calendar)))
        trust = f"trusts {only}" if only else "trusted" if source.trust else "not trusted"
        say(f"{source.name}: {', '.join(source.places)} ({trust}{', private' * source.private})", bold=True)
        if last := source.last:
            say(f"  read {last.at}: {last.added:,} added, {last.known:,} known, {last.removed:,} gone")
            say_list([f"{problem.path}: {problem.cause}" for problem in last.failed])
