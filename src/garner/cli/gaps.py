"""`garner gaps` and `garner feedback`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, joined, say, say_undo
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.learning.feedback import Feedback, Noted
    from garner.learning.gaps.acts import Handled
    from garner.learning.gaps.listing import Gap, Overview

_SHOWN = 20
_WANTS = {"page": "wants a page: garner remember", "skill": "wants a skill: garner skills"}


@command(takes_text=True)
@click.argument("action", required=False, type=click.Choice(["list", "assign", "answer", "dismiss", "merge"]))
@click.argument("gap", required=False)
@click.argument("text", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="List every gap, the closed and dismissed ones too.")
@click.option("--priority", type=click.Choice(["high", "normal", "low"]), help="With assign: how much it matters.")
@click.option("--private", is_flag=True, help="With answer: keep it from agents.")
@click.option("--share", is_flag=True, help="With answer: let agents see it, even if it is sensitive.")
def gaps(
    session: Session,
    action: str | None,
    gap: str | None,
    text: tuple[str, ...],
    everything: bool,
    priority: str | None,
    private: bool,
    share: bool,
) -> None:
    """List what went unanswered, and act on it.

    \b
    garner gaps answer GAP TEXT
    garner gaps assign GAP [PERSON] [--priority high]
    garner gaps dismiss GAP [REASON]
    garner gaps merge GAP OTHER
    """
    if action in (None, "list"):
        session.show(session.brain.gaps(), lambda found: _show_gaps(found, everything))
        return
    if gap is None:
        raise click.UsageError(f"Say which gap to {action}, by the id that `garner gaps` shows.")
    brain, said = session.brain, joined(text)
    acts = {
        "assign": lambda: brain.assign_gap(gap, said if text else None, priority=priority),
        "answer": lambda: brain.answer_gap(gap, said, private=private, share=share),
        "dismiss": lambda: brain.dismiss_gap(gap, said),
        "merge": lambda: brain.merge_gaps(gap, said),
    }
    session.show(acts[str(action)](), _show_handled)


@command(takes_text=True)
@click.argument("verdict", required=False, type=click.Choice(["helpful", "unhelpful", "wrong"]))
@click.argument("reason", nargs=-1)
@click.option("--id", "on", metavar="ID", help="The answer or search. Default: the last one on this machine.")
@click.option("--path", metavar="PATH", default="", help="With wrong: which of the cited notes.")
def feedback(session: Session, verdict: str | None, reason: tuple[str, ...], on: str | None, path: str) -> None:
    """Call an answer or a search helpful, unhelpful or wrong. Without a verdict, list the feedback so far."""
    if verdict:
        session.show(session.brain.feedback(verdict, joined(reason), on=on, path=path), _show_noted)
    elif on or path:
        raise click.UsageError("Say whether it was helpful, unhelpful or wrong.")
    else:
        session.show({"feedback": session.brain.feedback_given()}, lambda found: _show_given(found["feedback"]))


def _show_gaps(found: Overview, everything: bool) -> None:
    waiting = [gap for gap in found.gaps if gap.is_waiting]
    shown = found.gaps if everything else waiting[:_SHOWN]
    for gap in shown:
        _show_gap(gap)
    say('To answer one: garner gaps answer ID "..."' if waiting else "No gap is open.", dim=bool(waiting))
    if rest := len(found.gaps) - len(shown):
        say(f"{rest:,} more, with those closed or dismissed: garner gaps --all", dim=True)
    if found.recurring:
        say("\nAnswered, but asked again and again:", bold=True)
    for one in found.recurring[:_SHOWN]:
        say(f"  {one.question}  ({count(one.count, 'time')}; {_WANTS[one.wants]})")


def _show_gap(gap: Gap) -> None:
    say(f"{gap.id[:8]}  {gap.question}", fg="cyan" if gap.is_waiting else None)
    hours = gap.resolution_hours
    notes = [
        gap.status
        + f" to {gap.owner}" * (gap.status == "assigned")
        + (f" after {hours:,.1f} h" if round(hours or 0, 1) else ""),
        f"{count(gap.count, 'time')}, last on {max(gap.days)}",
        *[f"{gap.priority} priority"] * (gap.priority != "normal"),
        *[f"lacks: {gap.kind}"] * (gap.kind != "knowledge"),
        *[f"asked by {', '.join(gap.askers)}"] * gap.shared,
        *gap.details[-1:],
    ]
    say(f"          {' · '.join(notes)}", dim=True)


def _show_handled(handled: Handled) -> None:
    _show_gap(handled.gap)
    if handled.private:
        say("The answer is private, so agents still go without. To let them see it, answer with --share.")
    say_undo(handled.change)


def _show_noted(noted: Noted) -> None:
    say(f"Noted as {noted.verdict}: {noted.question}")
    if noted.cards:
        say(f"Opened {count(len(noted.cards), 'card')}. It is still cited until you approve: garner review")
    if noted.notice:
        say(noted.notice, fg="yellow")
    say_undo(noted.id)


def _show_given(given: list[Feedback]) -> None:
    for one in given[:_SHOWN]:
        say(f"{one.at[:10]}  {one.verdict:9}  {one.question}  ({one.by}{': ' * bool(one.reason)}{one.reason})")
    helpful = sum(one.helpful for one in given)
    say(f"{helpful:,} of {len(given):,} helpful." if given else "No feedback yet. After `ask`: garner feedback helpful")
