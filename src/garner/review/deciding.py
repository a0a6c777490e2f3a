"""Deciding cards. An approval applies exactly what was shown, or nothing."""

from collections.abc import Callable, Mapping, Sequence

import msgspec
from msgspec import Struct

from garner.errors import InputError, NotFoundError, StaleError
from garner.index import memos
from garner.index.space import Space
from garner.review import cards
from garner.review.cards import Card, Decision, Outcome
from garner.review.undo import SHORTEST_ID
from garner.rules.constitution import Action, Actor
from garner.store.change import Change

# Adds to the change whatever else a decision on this card brings about. The text is the person's edit.
Effect = Callable[[Change, Card, Outcome, str | None], None]


class Decided(Struct, frozen=True):
    id: str  # the card's, which `undo` takes
    title: str
    outcome: Outcome


class Decisions(Struct, frozen=True):
    decided: list[Decided]
    bulk: bool


def note_shown(space: Space, actor: Actor, shown: Sequence[Card]) -> None:
    """So that a later command, which is given only an id, can tell what the person saw."""
    memos.write(space, _shown_to(space, actor), msgspec.json.encode({card.id: card.target for card in shown}))


def _shown_to(space: Space, actor: Actor) -> str:
    return f"shown-cards-{actor.id}.json" if space.shared else "shown-cards.json"


def _last_shown(space: Space, actor: Actor) -> dict[str, str]:
    try:
        return msgspec.json.decode(memos.read(space, _shown_to(space, actor)), type=dict[str, str])
    except ValueError:
        return {}


def decide(
    space: Space,
    actor: Actor,
    given: Sequence[str | Card],
    outcome: Outcome,
    edit: str | None,
    effects: Mapping[str, Effect],
) -> Decisions:
    """Each card gets an event of its own, so that one can be undone without the others."""
    open_cards, _ = cards.undecided(space.db)
    seen = _last_shown(space, actor) | {card.id: card.target for card in given if isinstance(card, Card)}
    found = (_find(space, open_cards, card if isinstance(card, str) else card.id) for card in given)
    chosen = list({card.id: card for card in found}.values())
    bulk = len(chosen) > 1
    if edit is not None and (bulk or not chosen or chosen[0].editable is None):
        raise InputError("An edit takes one card that has a value to change.")
    if outcome in (Outcome.APPROVED, Outcome.EDITED):
        _check_approvable(chosen, seen)
    changes = [Change(actor, Action.DECIDE) for _ in chosen]
    for change, card in zip(changes, chosen, strict=True):
        change.earlier = [other for other in changes if other.files]
        facts = {"card": card.id, "card_kind": card.kind, "producer": card.producer, "topic": card.topic}
        change.add(Decision(**facts, title=card.title, outcome=outcome, bulk=bulk, change=card.change))
        effects[card.kind](change, card, outcome, edit)
    if changes:
        space.commit(*changes)
    return Decisions([Decided(card.id, card.title, outcome) for card in chosen], bulk)


def _check_approvable(chosen: Sequence[Card], seen: Mapping[str, str]) -> None:
    replacing: dict[str, Card] = {}
    for card in chosen:
        if seen.get(card.id, card.target) != card.target:
            raise StaleError(f"What card {card.id} would change has changed since you saw it. Review it again.")
        if (rival := replacing.setdefault(card.change.get("sets", card.id), card)) is not card:
            raise InputError(f"Cards {rival.id} and {card.id} set the same thing. Decide them one at a time.")


def _find(space: Space, open_cards: Sequence[Card], given: str) -> Card:
    prefix = given.strip().lower()
    matches = [card for card in open_cards if card.id.startswith(prefix)] if len(prefix) >= SHORTEST_ID else []
    if len(matches) == 1:
        return matches[0]
    for _, decision in cards.decisions(space.db):
        if decision.card == prefix:
            raise StaleError(f"Card {prefix} was already {decision.outcome}. `garner undo {prefix}` reopens it.")
    raise NotFoundError(f"No one open card has the id {given!a}; its cause may have changed. Run `garner review`.")
