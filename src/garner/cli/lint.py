"""`garner lint`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, say, say_undo
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.upkeep.lint.mutes import Muted
    from garner.upkeep.lint.report import Linted

_SHOWN_A_RULE = 20


@command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--rule", "rules", multiple=True, metavar="RULE", help="List all of this rule's findings, and no others.")
@click.option("--new", is_flag=True, help="Leave out what was there at adoption.")
@click.option("--orphans", is_flag=True, help="Also list notes that nothing links to.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is listed.")
@click.option("--mute", metavar="WHAT", help="Silence a finding's id, a rule (only in PATH, if given) or a folder.")
@click.option("--muted", is_flag=True, help="List the mutes.")
def lint(
    session: Session,
    paths: tuple[str, ...],
    rules: tuple[str, ...],
    new: bool,
    orphans: bool,
    strict: bool,
    mute: str | None,
    muted: bool,
) -> None:
    """Find dead links, stale tasks, contradictions and other rot. It changes no note."""
    if mute is not None:
        if len(paths) > 1 or rules:
            raise click.UsageError("Mute one thing at a time: --mute ID, --mute FOLDER or --mute RULE [FOLDER].")
        session.show(session.brain.mute(mute, inside=paths[0] if paths else None), _show_mute)
    elif muted:
        session.show({"mutes": session.brain.mutes()}, _show_mutes)
    else:
        linted = session.brain.lint(paths, rules=rules, orphans=orphans, new=new)
        session.show(linted, lambda result: _show(result, in_full=bool(rules)))
        if strict and linted.findings:
            raise SystemExit(1)


def _show(linted: Linted, in_full: bool) -> None:
    shown = Counter[str]()
    for found in linted.findings:
        shown[found.rule] += 1
        if in_full or shown[found.rule] <= _SHOWN_A_RULE:
            marks = found.id[:8] + ", baseline" * found.baseline
            say(f"{found.path}:{found.line}: {found.rule}: {found.message} [{marks}]", dim=found.baseline)
    for rule, number in linted.counts.items():
        if number > _SHOWN_A_RULE and not in_full:
            say(f"and {number - _SHOWN_A_RULE:,} more: garner lint --rule {rule}")
    old = f", {linted.baseline:,} of them in the baseline" if linted.baseline else ""
    silenced = f" {linted.muted:,} muted (garner lint --muted)." if linted.muted else ""
    say((f"{count(len(linted.findings), 'finding')}{old}." if linted.findings else "Nothing found.") + silenced)


def _show_mute(muted: Muted) -> None:
    say(f"Muted {muted.about}.")
    say_undo(muted.id)


def _show_mutes(result: dict[str, list[Muted]]) -> None:
    for muted in result["mutes"]:
        say(f"{muted.id[:8]}  {(muted.at or '')[:10]}  {muted.about}")
    say("To lift one: garner undo ID" if result["mutes"] else "Nothing is muted.", dim=True)
