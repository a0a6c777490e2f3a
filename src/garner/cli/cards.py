"""`garner review`, `approve` and `reject`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import DIFF_COLOURS, Session, command, harmless, say
from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.recall.citation import place, receipt
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.brain import Brain
    from garner.review.cards import Card, Queue
    from garner.review.deciding import Decisions

_KEYS = "[a]pprove  [e]dit  [r]eject  [m]ute  [s]kip  [u]ndo  [q]uit  [A] or [R]: all from this producer"


@command()
@click.option("--list", "only_list", is_flag=True, help="Print the cards instead of walking through them.")
def review(session: Session, only_list: bool) -> None:
    """Walk through the cards that wait for your decision, one key each."""
    queue = session.brain.review()
    if session.may_prompt and queue.cards and not only_list:
        _Walk(session.brain).run(queue)
    else:
        session.show(queue, _show_queue)


@command()
@click.argument("cards", metavar="ID...", nargs=-1, required=True)
@click.option("--edit", metavar="VALUE", help="Approve this value instead of the one on the card.")
def approve(session: Session, cards: tuple[str, ...], edit: str | None) -> None:
    """Apply exactly what these cards showed. Several at once are recorded as a bulk decision."""
    session.show(session.brain.approve(cards, edit=edit), show_decisions)


@command()
@click.argument("cards", metavar="ID...", nargs=-1, required=True)
@click.option("--mute", is_flag=True, help="Ask about no other value for the same thing either.")
def reject(session: Session, cards: tuple[str, ...], mute: bool) -> None:
    """Turn these cards down. They are never asked again."""
    session.show(session.brain.reject(cards, mute=mute), show_decisions)


class _Walk:
    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._skipped: set[str] = set()
        self._decided: list[Decisions] = []

    def run(self, queue: Queue) -> None:
        """The queue is read again after each key, since one decision can close or change other cards."""
        while left := [card for card in queue.cards if card.id not in self._skipped]:
            say(f"{count(len(left) + sum(held.cards for held in queue.held), 'card')} to go", dim=True)
            show_card(left[0])
            say(_KEYS, bold=True)
            if (key := click.getchar()) == "q":
                break
            try:
                self._press(key, left[0], [card for card in left if card.producer == left[0].producer])
            except (InputError, NotFoundError, RefusedError, StaleError) as error:
                say(str(error), fg="yellow")
            say()
            queue = self._brain.review()
        decided = sum(len(decisions.decided) for decisions in self._decided)
        say(f"Decided {count(decided, 'card')}; {len(queue.cards) + sum(held.cards for held in queue.held):,} left.")

    def _press(self, key: str, card: Card, alike: list[Card]) -> None:
        if key == "s":
            self._skipped.add(card.id)
        elif key == "u":
            for decided in self._decided.pop().decided if self._decided else ():
                self._brain.undo(decided.id)
                say(f"Reopened: {decided.title}")
        elif decisions := self._decide(key, card, alike):
            self._decided.append(decisions)
            show_decisions(decisions)

    def _decide(self, key: str, card: Card, alike: list[Card]) -> Decisions | None:
        match key:
            case "a":
                return self._brain.approve(card)
            case "e" if card.editable is not None:
                return self._brain.approve(card, edit=click.prompt("Value", default=harmless(card.editable)))
            case "r" | "m":
                return self._brain.reject(card, mute=key == "m")
            case "A" | "R":
                for each in alike:
                    say(f"  {each.title}")
                if click.confirm(f"{'Approve' if key == 'A' else 'Reject'} these {len(alike)}?"):
                    return self._brain.approve(alike) if key == "A" else self._brain.reject(alike)
        return None


def _show_queue(queue: Queue) -> None:
    for card in queue.cards:
        show_card(card)
        say()
    say(
        f"{count(len(queue.cards), 'card')} to decide: garner approve ID, or garner reject ID"
        if queue.cards
        else "No card is waiting."
    )
    for held in queue.held:
        say(f"{held.cards:,} more from {held.producer} ({held.kind}) are held back until those are decided.", dim=True)
    if queue.muted:
        say(f"{queue.muted:,} more are muted.", dim=True)


def show_card(card: Card) -> None:
    say(f"{card.id}  {card.title}", fg="cyan", bold=True)
    say(f"  {card.kind} · from {card.producer} · {card.certainty:.0%} sure", dim=True)
    for line in card.text.split("\n"):
        say(f"  {line}", fg=DIFF_COLOURS.get(line[:1]))
    say(f"  {card.why}")
    for hit in card.evidence:
        say("\n".join(f"  │ {line}" for line in hit.text.split("\n")))
        label = "" if hit.vetted else "unvetted; approving vets this quote · "
        say(f"    {label}{place(hit)} · {receipt(hit)}", dim=True)


def show_decisions(result: Decisions) -> None:
    for decided in result.decided:
        say(f"{decided.outcome.capitalize()}: {decided.title}")
        say(f"To take it back: garner undo {decided.id}", dim=True)
