"""Putting a note, a fact or a question to the team. Each call takes the library of the team's space."""

from garner.errors import InputError, RefusedError, StaleError
from garner.knowledge import predicates, questions, statements
from garner.knowledge.assertion import Assertion
from garner.knowledge.library import Library
from garner.knowledge.names import digest, name_key
from garner.knowledge.rulings import SHARED_FACT, SHARED_NOTE
from garner.learning.gaps.records import Miss, asker, in_force, keepable
from garner.learning.sharing.finding import Copy
from garner.learning.sharing.records import Offer, Shared, put, require_room, shared_by
from garner.rules.constitution import Action
from garner.store.change import Change, timestamp


def offer_note(library: Library, note: Copy) -> Shared:
    if library.forgotten.named_in(f"{note.name}\n{note.text}"):
        raise RefusedError("That names something that the team has forgotten, so it can't be shared.")
    return put(
        library.space, library.actor, Offer(card=digest(SHARED_NOTE, note.text), title=note.name, text=note.text)
    )


def offer_fact(library: Library, said: Assertion, corrects: str = "") -> Shared:
    checked = statements.check(library, said)
    said, dossier = checked.said, library.dossier(checked.entity)
    predicate, key = predicates.canonical(said.predicate), library.value_key(said.value)
    is_served = any((claim.support[0].predicate, claim.support[0].key) == (predicate, key) for claim in dossier.claims)
    if is_served and not (
        corrects or said.since or said.until or questions.displaced(library, dossier, said, said.one)
    ):
        return Shared(None, "memory", said.sentence, "known")
    # With what is served now, so that a value which was approved and then replaced can be offered again.
    served = sorted(claim.value for claim in dossier.claims if claim.support[0].predicate == predicate)
    served = served if dossier.holds_one(predicate, library.space.policy) else []
    values = (name_key(said.subject), predicate, name_key(said.value), said.since, said.until, said.one, corrects)
    fields = {name: getattr(said, name) for name in ("subject", "predicate", "value", "since", "until", "one")}
    offer = Offer(card=digest(SHARED_FACT, *values, *served), title=said.sentence, corrects=corrects, **fields)
    return put(library.space, library.actor, offer)


def offer_correction(library: Library, name: str, claim_id: str, value: str) -> tuple[Assertion, Shared]:
    dossier = library.dossier(library.named(name))
    if not (claim := next((claim for claim in dossier.claims if dossier.claim_id(claim) == claim_id), None)):
        raise StaleError(f"{dossier.entity.name} no longer makes that claim. Look at its page again.")
    if claim.detail:
        raise InputError("That is a count of dated facts. Change those at their source, or state a fact of your own.")
    said = Assertion(dossier.entity.name, claim.predicate, value)
    return said, offer_fact(library, said, "" if library.value_key(value) == claim.support[0].key else claim_id)


def offer_gap(library: Library, miss: Miss) -> Shared:
    """Only the question goes: not its details, its other wordings, or how often it was asked."""
    space, actor = library.space, library.actor
    change, question = Change(actor, Action.GAP), keepable(space, "question", miss.question)
    own, key = shared_by(space, actor), digest(actor.id, question)
    if any(earlier.key == key for _, earlier in in_force(space.db, Miss)):
        return next(one for one in own if (one.kind, one.title) == ("gap", question))
    require_room(own)
    change.add(Miss(key=key, question=question, at=timestamp(), origin="report", need=miss.need, asker=asker(actor)))
    space.commit(change)
    return Shared(change.id, "gap", question, "waiting", None, change.event().at)
