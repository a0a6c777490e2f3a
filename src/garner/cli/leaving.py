"""`garner forget`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, joined, say, say_list
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.upkeep.forget.plan import Forgetting


@command(takes_text=True)
@click.argument("words", metavar="ID", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Don't ask. Needed when there is no terminal.")
@click.option("--dry-run", is_flag=True, help="Only show what would be erased.")
@click.option("--subject", is_flag=True, help="Take ID as a name, even if it looks like an id.")
@click.option("--allow", is_flag=True, help="Let a forgotten subject or item be learned again.")
def forget(session: Session, words: tuple[str, ...], yes: bool, dry_run: bool, subject: bool, allow: bool) -> None:
    """Erase an item, claim or card by its id, or a subject by its name, on every machine. It can't be undone.

    Your own notes are never changed: the lines that mention it are listed for you. On a server, where you
    have no folder, a note's path erases that note.
    """
    what = joined(words)
    if allow and dry_run:
        raise click.UsageError("--allow erases nothing, so it has no --dry-run.")
    if allow:
        session.show(session.brain.allow(what), lambda _: say("It can be learned again. What was erased stays erased."))
    elif dry_run:
        session.show(session.brain.preview_forget(what, subject=subject), lambda plan: _show_plan(session, plan))
    else:
        shown = None if yes else _confirmed(session, what, subject)
        session.show(
            session.brain.forget(what, subject=subject, shown=shown), lambda done: _show_done(session, done, yes)
        )


def _confirmed(session: Session, what: str, subject: bool) -> Forgetting:
    shown = session.brain.preview_forget(what, subject=subject)
    _show_plan(session, shown, err=not session.may_prompt)
    if not session.may_prompt:
        raise click.ClickException("Nothing was erased. Forgetting can't be undone, so without a terminal add --yes.")
    click.confirm("Forget it, on every machine? This can't be undone", abort=True)
    return shown


def _show_plan(session: Session, plan: Forgetting, err: bool = False) -> None:
    say(f"This would erase {_tally(plan.records)}.", err=err, bold=True)
    _show_details(session, plan, err)


def _show_done(session: Session, done: Forgetting, with_details: bool) -> None:
    say(f"Erased {_tally(done.records)}." + " Other machines follow as they sync." * bool(done.id))
    if with_details:
        _show_details(session, done, False)
    if done.remaining:
        say(f"{count(done.remaining, 'record')} couldn't be removed from disk yet. Run `garner doctor`.", err=True)


def _show_details(session: Session, plan: Forgetting, err: bool) -> None:
    say_list([f"{item.path}  {item.date}  {item.form}: {item.title}" for item in plan.items], err=err)
    say_list([f"{path}  the whole file" for path in plan.deleted], err=err)
    if plan.names:
        say(f"Never to be learned again, unless you `forget --allow` it: {', '.join(plan.names)}", err=err)
    if plan.passed_over:
        say(f"Not included, being short, common or shared: {', '.join(plan.passed_over)}", err=err)
    if plan.kept:
        say(f"Kept, since they decide what may be cited: {_tally(plan.kept)} with it in a path or name.", err=err)
    if plan.notes:
        way = "Edit them, then run this again" if session.brain.root else "To erase one, run `garner forget PATH`"
        say(f"Your own notes have it too, and search still finds it there. {way}:", err=err)
        for place in plan.notes:
            say(f"  {place.path}:{place.line}" if place.line else f"  {place.path} (its name)", err=err)


def _tally(kinds: Mapping[str, int]) -> str:
    return ", ".join(count(n, "item" if kind == "evidence" else kind) for kind, n in kinds.items()) or "no records"
