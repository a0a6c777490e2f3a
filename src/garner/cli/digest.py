"""The digest, the weekly view, and where they are sent."""

import sys
from collections.abc import Sequence

import click

from garner.cli.output import Session, command, say, say_undo
from garner.facade.digest import Digest
from garner.learning.delivery import TOPICS, Delivered, Destination
from garner.learning.digest.daily import Day
from garner.learning.digest.suggestions import Acknowledged, Suggestion
from garner.learning.digest.weekly import Week
from garner.rules.wording import count

_SUGGESTED = 10
_LONGEST_LINE = 4000
_USAGE = {"list": "", "add": "NAME [URL]", "test": "[NAME]", "remove": "NAME", "send": ""}


@command()
@click.option("--day", metavar="DATE", help="Only this day. With --week, the week's last day.")
@click.option("--again", is_flag=True, help="Mine the day anew; by default, yesterday. Live reports stay.")
@click.option("--week", is_flag=True, help="Show what changed, what waits and what is going stale.")
@click.option("--ack", metavar="ID", multiple=True, help="Acknowledge a suggestion, so that it isn't shown again.")
def digest(session: Session, day: str | None, again: bool, week: bool, ack: tuple[str, ...]) -> None:
    """Digest the days since the last run, and suggest what would help."""
    if (ack and (day or again or week)) or (week and again):
        raise click.UsageError("Give --ack alone, and only one of --week and --again.")
    if ack:
        session.show(session.brain.acknowledge_suggestions(ack), _show_acknowledged)
    elif week:
        session.show(session.brain.week(day), _show_week)
    else:
        session.show(session.brain.digest(day, again=again), _show_digest)


@command()
@click.argument("action", type=click.Choice(list(_USAGE)), default="list", metavar="[ACTION]")
@click.argument("arguments", nargs=-1)
@click.option("--only", type=click.Choice(TOPICS), multiple=True, help="With add: send only this. May be repeated.")
@click.option("--person", default="", metavar="NAME", help="With add: of the gaps, send only this person's.")
def notify(session: Session, action: str, arguments: tuple[str, ...], only: tuple[str, ...], person: str) -> None:
    """Have the weekly view, assigned gaps and skill notices sent by mail, chat or webhook.

    \b
    list             This machine's destinations, and any failures
    add NAME [URL]   An Apprise URL. Left out, it is read from stdin, and so stays out of your shell's history
    test [NAME]      Send a test message
    remove NAME      Stop sending there, and delete its URL
    send             Send what is due now, as `nightly` does
    """
    usage, brain = _USAGE[action], session.brain
    fits = len(usage.split()) - usage.count("[") <= len(arguments) <= len(usage.split())
    if not fits or ((only or person) and action != "add"):
        raise click.UsageError(f"Write it as: garner notify {action} {usage}".rstrip())
    if action == "add":
        url = arguments[1] if arguments[1:] and arguments[1] != "-" else _read_url(session)
        added = brain.add_destination(arguments[0], url, topics=only, person=person)
        session.show(added, lambda _: say(f"Added {added.name}. To try it: garner notify test {added.name}"))
    elif action == "remove":
        session.show(brain.remove_destination(*arguments), lambda gone: say(f"Removed {gone.name}."))
    elif action == "list":
        found = brain.destinations()
        session.show({"destinations": found}, lambda _: _show_destinations(found))
    else:
        done = brain.test_destination(*arguments) if action == "test" else brain.deliver()
        session.show(done, _show_delivered)
        if done.problems:
            raise click.ClickException("\n".join(done.problems))


def _read_url(session: Session) -> str:
    return str(click.prompt("URL", hide_input=True)) if session.may_prompt else sys.stdin.readline(_LONGEST_LINE)


def _show_digest(made: Digest) -> None:
    for day in made.days:
        say(f"{day.activity.day}  {_told(day)}")
        if day.notice:
            say(f"  {day.notice}", fg="yellow")
    if made.days and not any(day.activity or day.conversations for day in made.days):
        say("A day is digested once it is over. For the week up to now: garner digest --week", dim=True)
    _show_suggestions(made.suggestions)
    for line in made.undelivered:
        say(f"Not delivered to {line} To try again: garner notify send", err=True, fg="yellow")


def _told(day: Day) -> str:
    happened = day.activity
    parts = [f"{count(happened.questions, 'question')} ({happened.unanswered:,} unanswered)"] * bool(happened.questions)
    parts += [f"{count(day.gaps, 'gap')} mined from {count(day.conversations, 'conversation')}"] * bool(
        day.conversations
    )
    return "; ".join([*parts, *(f"{act}: {number:,}" for act, number in happened.acts.items())]) or "Nothing happened."


def _show_week(view: Week) -> None:
    say(f"The week, {view.since} to {view.until}", bold=True)
    for heading, rows in view.sections.items():
        say(f"\n{heading}{'' if rows else ': nothing'}", bold=True)
        for row in rows:
            say(f"{row.number:>7,}  {row.what:<32}{row.command}".rstrip())
            for example in row.examples:
                say(f"{'':11}{' '.join(example.split())[:100]}", dim=True)
    _show_suggestions(view.suggestions)


def _show_suggestions(found: Sequence[Suggestion]) -> None:
    if not found:
        return
    say("\nSuggestions", bold=True)
    for one in found[:_SUGGESTED]:
        say(f"  {one.id[:8]}  {one.text}\n{'':12}{one.command}")
    if len(found) > _SUGGESTED:
        say(f"  and {len(found) - _SUGGESTED:,} more (--json lists all)")
    say("To stop seeing one: garner digest --ack ID", dim=True)


def _show_acknowledged(done: Acknowledged) -> None:
    say(f"Acknowledged {count(len(done.suggestions), 'suggestion')}.")
    say_undo(done.id)


def _show_destinations(found: Sequence[Destination]) -> None:
    if not found:
        say("Nothing is sent from this machine. To set it up: garner notify add NAME")
    for to in found:
        whose = f" (gaps of {to.person})" * bool(to.person)
        say(f"{to.name}  {to.scheme}://…  {', '.join(to.topics)}{whose}  last sent: {to.last_sent or 'never'}")
        if failure := to.failure:
            tries = f"{failure.unsent:,} unsent after {count(failure.attempts, 'attempt')} since {failure.since}"
            say(f"  {tries}. {failure.reason} To try again: garner notify send", fg="red")


def _show_delivered(done: Delivered) -> None:
    off = "Nothing was sent, since the policy has `proactive_delivery: false`."
    say(off if done.switched_off else f"Sent {count(done.sent, 'message')}.")
