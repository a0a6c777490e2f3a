"""`garner mirror`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from garner.cli.output import Session, command, progress_bar, say, say_list, together
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.facade.mirror import Mirrors
    from garner.intake.mirror.results import Listed, Removed, Synced

_SHORT = 8
_USAGE = {"list": "", "add": "REPO [OPTIONS]", "sync": "[NAME]", "remove": "NAME"}
parameters = together(
    click.argument("action", type=click.Choice(list(_USAGE)), default="list", metavar="[ACTION]"),
    click.argument("target", required=False, metavar="[REPO|NAME]"),
    click.option("--name", metavar="NAME", help="With add: what to call it. Default: the repository's name."),
    click.option("--branch", metavar="NAME", help="With add: its main branch, if not main, master or trunk."),
    click.option("--folder", "folders", multiple=True, metavar="PATH", help="With add: only this folder. Repeatable."),
    click.option("--link", metavar="URL", help="With add: where a file is seen, with {path} and perhaps {commit}."),
    click.option("--private", is_flag=True, help="With add: hide its files from agents."),
)


@command()
@parameters
def mirror(session: Session, action: str, target: str | None, **choices: Any) -> None:
    """Cite the Markdown on a git repository's main branch, and keep up with it.

    \b
    add REPO       A folder, an https or ssh URL, or - to read one from stdin
    list           Each mirror, and the commit that it is synced as of
    sync [NAME]    Sync now, as `garner nightly` does. Exits 1 if one fails
    remove NAME    Stop syncing it, and citing its files
    """
    act(session, session.brain, action, target, choices)


def act(session: Session, brain: Mirrors, action: str, target: str | None, choices: dict[str, Any]) -> None:
    """`garner server mirror` does the same to a tenant."""
    if (action != "sync" and (target is None) != (action == "list")) or (action != "add" and any(choices.values())):
        raise click.UsageError(f"Write it as: mirror {action} {_USAGE[action]}".rstrip())
    if action == "list":
        session.show({"mirrors": brain.mirrors()}, lambda result: _show_listed(result["mirrors"]))
    elif action == "remove":
        session.show(brain.remove_mirror(target or ""), _show_removed)
    elif action == "add":
        repository = sys.stdin.readline() if target == "-" else target
        with progress_bar() as progress:
            added = brain.add_mirror(repository or "", progress=progress, **choices)
        session.show(added, show_synced)
    else:
        with progress_bar() as progress:
            synced = brain.sync_mirrors(target, progress)
        session.show({"mirrors": synced}, lambda _: _show_all_synced(synced))
        if any(one.failure for one in synced):
            raise click.exceptions.Exit(1)


def show_synced(synced: Synced) -> None:
    as_of = f"synced as of {synced.commit[:_SHORT]}" if synced.commit else "not synced"
    if synced.failure:
        say(f"{synced.name}: {synced.failure} Nothing was pruned: it is still {as_of}.", err=True, fg="yellow")
        return
    counts = {"added": synced.added, "changed": synced.changed, "pruned": synced.pruned}
    news = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number) or "nothing new"
    say(f"{synced.name}: {count(synced.files, 'file')}, {as_of} on {synced.branch} ({news}).")
    if synced.forgotten:
        say(f"Left out {count(synced.forgotten, 'file')} as forgotten.", err=True)
    if synced.left_out:
        say(f"Left out {count(len(synced.left_out), 'file')}:", err=True)
        say_list([f"{problem.path}: {problem.cause}" for problem in synced.left_out], err=True)


def _show_all_synced(synced: list[Synced]) -> None:
    if not synced:
        say("No mirror was added here, so there is none to sync. `mirror add REPO` adds one.")
    for one in synced:
        show_synced(one)


def _show_listed(listed: list[Listed]) -> None:
    if not listed:
        say("There are no mirrors. `mirror add REPO` adds one.")
    for one in listed:
        scope = [one.branch, *(f"{folder}/" for folder in one.folders), *["private"] * one.private]
        say(f"{one.name}: {one.repository} ({', '.join(scope)})", bold=True)
        as_of = f"synced as of {one.commit[:_SHORT]} ({one.synced_at})" if one.commit else "not synced"
        say(f"  {count(one.files, 'file')}, {as_of}")
        if one.failing_since:
            say(f"  Syncing has failed since {one.failing_since}. `mirror sync` says why.", fg="yellow")
        if not one.syncs_here:
            say("  It was added elsewhere, so it isn't fetched here.", dim=True)


def _show_removed(removed: Removed) -> None:
    say(f"Removed {removed.name}. Its {count(removed.pruned, 'file')} can no longer be cited.")
