"""`garner check` and `confirm`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from garner.cli.output import DIFF_COLOURS, Session, command, say, say_list, say_undo
from garner.errors import InputError, RefusedError, StaleError
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.brain import Brain
    from garner.upkeep.checks.confirming import Confirmed, Doubt
    from garner.upkeep.checks.report import Report


@command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--add", metavar="CHECK", help="Write this check into the one NOTE or NOTE:LINE that is given.")
@click.option("--accept", metavar="ID", multiple=True, help="Add a suggested check, or `all`.")
@click.option("--machine", metavar="NAME", help="Only this machine runs what is added.")
@click.option("--allow", metavar="ID", help="Let this exact URL or command check run on this machine.")
@click.option("--disallow", metavar="ID", help="Take that back, from one check or from `all`.")
def check(
    session: Session,
    paths: tuple[str, ...],
    add: str | None,
    accept: tuple[str, ...],
    machine: str | None,
    allow: str | None,
    disallow: str | None,
) -> None:
    """Hold notes against this machine's files and repositories, and suggest checks for them."""
    if sum(map(bool, (paths or add is not None, accept, allow, disallow))) > 1:
        raise click.UsageError("Give --accept, --allow or --disallow alone, without paths or each other.")
    if machine and add is None and not accept:
        raise click.UsageError("--machine goes with --add or --accept.")
    if add is not None:
        if len(paths) != 1:
            raise click.UsageError("Say where the check goes, as in: garner check Machine.md:12 --add '~/bin exists'")
        report = session.brain.add_check(paths[0], add, machine=machine)
    elif accept:
        report = session.brain.accept_checks(accept, machine=machine)
    elif allow:
        report = session.brain.allow_check(allow)
    else:
        report = session.brain.disallow_check(disallow) if disallow else session.brain.check(paths)
    session.show(report, _show_report)


def _show_report(report: Report) -> None:
    for finding in report.findings:
        say(f"{finding.path}:{finding.line}  {finding.rule}  {finding.message}", fg="red", bold=True)
        for line in (finding.difference or "").splitlines():
            say(f"    {line}", fg=DIFF_COLOURS.get(line[:1]))
    for one in report.checks:
        if one.state in ("not-allowed", "unvetted"):
            say(f"{one.path}:{one.line}  not run  {one.check}\n    {one.message}", fg="yellow")
    states = ", ".join(f"{n:,} {state}" for state, n in Counter(one.state for one in report.checks).items())
    say(f"{count(len(report.checks), 'check')}: {states}." if states else "There are no checks. See `check --help`.")
    if report.suggestions:
        say("\nYour notes suggest these. To add them: garner check --accept ID (or all)")
        say_list([f"{one.id}  {one.path}:{one.line}  {one.check}" for one in report.suggestions])
    say_undo(report.change)


@command()
@click.argument("lines", nargs=-1, metavar="[ID | NOTE:LINE]...")
@click.option("--passing", is_flag=True, help="Confirm each waiting line whose checks pass.")
def confirm(session: Session, lines: tuple[str, ...], passing: bool) -> None:
    """Say that a line holds: its mark comes off, or it is dated today. Alone, go through the aged lines."""
    if lines or passing:
        borne_out = [doubt for doubt in session.brain.doubts() if doubt.passing] if passing else []
        session.show(session.brain.confirm([*lines, *borne_out]), _show_confirmed)
    elif session.may_prompt:
        _walk(session.brain)
    else:
        session.show({"doubts": session.brain.doubts()}, lambda found: _show_doubts(found["doubts"]))


def _walk(brain: Brain) -> None:
    """The lines are read again after each edit, so that none is confirmed on an old showing."""
    seen: set[tuple[str, int]] = set()
    doubts = brain.doubts()
    while left := [doubt for doubt in doubts if (doubt.path, doubt.line) not in seen]:
        seen.add((left[0].path, left[0].line))
        _show_doubt(left[0])
        say(f"Does it hold? [y] yes  [s] skip  [q] quit  ({len(left):,} to go)", bold=True)
        if (key := click.getchar()) == "q":
            return
        if key == "y":
            try:
                _show_confirmed(brain.confirm(left[0]))
            except (InputError, RefusedError, StaleError) as error:
                say(str(error), fg="yellow")
            doubts = brain.doubts()
        say()
    say("Nothing more waits to be confirmed.")


def _show_doubts(doubts: list[Doubt]) -> None:
    for doubt in doubts:
        _show_doubt(doubt)
    say("To confirm one: garner confirm ID" if doubts else "Nothing waits to be confirmed.")


def _show_doubt(doubt: Doubt) -> None:
    place = f"{doubt.path}:{doubt.line}"
    say("  ".join(dict.fromkeys((doubt.id, place, doubt.reason))), fg="cyan")
    say("\n".join(f"   │ {line}" for line in doubt.text.split("\n")))


def _show_confirmed(done: Confirmed) -> None:
    for one in done.lines:
        say(f"Confirmed {one.path}:{one.line}: {one.text.strip()}")
        if not one.citable:
            say("  It still can't be cited. `garner why` on its note says why.", fg="yellow")
    if not done.id:
        say("Nothing had to change.")
    say_undo(done.id)
