"""The three ways to a card: by the rules, from the owner's model, and from an agent."""

from collections.abc import Sequence
from datetime import date

from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.index import files
from garner.index.lookup import find_note, named, resolver_within
from garner.index.space import Space
from garner.review import cards
from garner.review.cards import Outcome
from garner.rules.constitution import Action, Actor, Tier
from garner.upkeep.lint.untended import UNTENDED
from garner.upkeep.tend import offers
from garner.upkeep.tend.offers import BY_MODEL, BY_RULE, TEND, Tended
from garner.upkeep.tend.rewriting import Edit, rewrite
from garner.upkeep.tend.steps import STEPS
from garner.upkeep.tend.visit import Visit

MAX_OPEN_OFFERS = 200


def visit_note(space: Space, given: str, day: date) -> Visit:
    space.refresh(scan=False)
    return Visit(space, find_note(space, given), day)


def by_rule(visit: Visit, actor: Actor) -> Tended:
    for step in STEPS:
        step(visit)
    return offers.offer(visit, actor, BY_RULE)


def would_mend(space: Space, path: str, day: date) -> bool:
    """Whether `by_rule` would make a card that does more than stamp a note which needs no stamp. Records nothing."""
    try:
        visit = Visit(space, find_note(space, path), day)
        for step in STEPS:
            step(visit)
        return bool(visit.steps or visit.found(UNTENDED)) and offers.drafted(visit, BY_RULE) is not None
    except InputError, NotFoundError, RefusedError, StaleError:
        return False


def already_rewritten(visit: Visit) -> Tended | None:
    """A model would find something to change each time, and be paid each time, so it is asked once for a text."""
    file, decided = visit.file, cards.prevailing(cards.decisions(visit.space.db))
    for record, made in offers.offers(visit.space.db):
        if (made.path, made.producer) != (file.path, BY_MODEL):
            continue
        outcome = decided[made.card][1].outcome if made.card in decided else None
        if outcome and file.hash == (made.result if outcome is Outcome.APPROVED else made.hash):
            return Tended(
                file.path, None, [], [f"The model's rewrite was {outcome}, and the note hasn't changed since."]
            )
        if not outcome and (card := offers.open_card(visit.space, made, record.at or "")):
            return Tended(file.path, card, made.steps, [])
    return None


def from_model(visit: Visit, actor: Actor, seen: str, edits: Sequence[Edit]) -> Tended:
    if visit.file.hash != seen:
        raise StaleError(f"{visit.file.path} changed while the model was writing. Nothing was changed; tend it again.")
    if not edits:
        return Tended(visit.file.path, None, [], ["The model found nothing to change."])
    rewrite(visit, edits, "your model")
    return offers.offer(visit, actor, BY_MODEL)


def from_agent(space: Space, actor: Actor, given: str, edits: Sequence[Edit], day: date) -> Tended:
    space.policy.require(actor, Action.TEND)
    space.refresh(scan=False)
    path = named(resolver_within(space, (Tier.SHARED,)), given)
    if not (file := files.load(space.db, path) if path else None):
        raise NotFoundError(f"There is no vetted note {given}. Give a path that search returned.")
    space.policy.require_writable(file.path)
    producer, decided = f"agent {actor.name or actor.id}", {said.card for _, said in cards.decisions(space.db)}
    waiting = [made for _, made in offers.offers(space.db) if made.producer == producer and made.card not in decided]
    if sum(_is_current(space, made) for made in waiting) >= MAX_OPEN_OFFERS:
        raise RefusedError(f"{MAX_OPEN_OFFERS} of your {TEND} cards are undecided. Ask the owner to review them.")
    visit = Visit(space, file, day)
    rewrite(visit, edits, actor.name or "an agent")
    return offers.offer(visit, actor, producer)


def _is_current(space: Space, made: offers.Offer) -> bool:
    stored = files.stored(space.db, made.path)
    return stored is not None and stored.hash == made.hash
