"""Cards for what people share with their team. Approving writes it into the team's space, vetted."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from garner.cardkinds._raising import follow_records
from garner.knowledge.library import Library
from garner.knowledge.names import digest, name_key
from garner.knowledge.rulings import SHARED_FACT, SHARED_NOTE
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.store.change import Change

if TYPE_CHECKING:
    from garner.knowledge.claims import Valued
    from garner.learning.sharing.records import Offer

FOLDER = "Shared"

_CAUSE = "OFFERS"
_APPROVING = (Outcome.APPROVED, Outcome.EDITED)


def effects(library: Library) -> dict[str, Effect]:
    def on_note(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        from garner.review.filing import file_vetted

        if outcome in _APPROVING:
            file_vetted(library.space, change, edit or card.editable or "", _offers(library)[card.id][0].text)

    def on_fact(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        """An edited value is the reviewer's own word."""
        from garner.knowledge.acts import assert_into

        if outcome in _APPROVING:
            offer, author, _ = _offers(library)[card.id]
            said = replace(offer.said, value=offer.value if edit is None else edit, share=True)
            assert_into(library, change, said, False, _corrected(library, offer), author if edit is None else None)

    return {SHARED_NOTE: on_note, SHARED_FACT: on_fact}


def raise_cards(library: Library) -> None:
    follow_records(library, _CAUSE, "offer", _raised, library.day)


def _offers(library: Library) -> dict[str, tuple[Offer, str, str]]:
    """By card: the first offer, who made it, and when."""
    from garner.index.people import names
    from garner.learning.gaps.records import in_force
    from garner.learning.sharing.records import Offer

    db = library.space.db
    known, made = names(db), reversed(in_force(db, Offer))
    return {offer.card: (offer, known.get(record.actor or "", "A member"), record.at or "") for record, offer in made}


def _raised(library: Library) -> Iterator[Card]:
    decided = {decision.card for _, decision in cards.decisions(library.space.db)}
    for offer, author, at in _offers(library).values():
        if offer.card not in decided:
            fields = _about_fact(library, offer, author) if offer.subject else _about_note(library, offer, author)
            target = digest(fields["text"], fields["editable"])
            yield Card(id=offer.card, producer=author, certainty=0.9, evidence=[], target=target, raised=at, **fields)


def _about_note(library: Library, offer: Offer, author: str) -> dict[str, Any]:
    from garner.index.files import note_paths

    taken = {path.casefold() for path in note_paths(library.space.db)}
    names = (f"{FOLDER}/{offer.title}{f' ({n})' * (n > 1)}.md" for n in count(1))
    path = next(name for name in names if name.casefold() not in taken)
    return {
        "kind": SHARED_NOTE,
        "title": f"Add {path}?",
        "text": "\n".join(f"+ {line}" for line in offer.text.rstrip("\n").split("\n")),
        "why": f"{author} shared this note. Approving lets the whole team and its agents cite it. Edit its path to "
        "file it elsewhere.",
        "topic": digest(SHARED_NOTE, offer.title, author),
        "editable": path,
        "change": {"offer": offer.card, "sets": digest(path.casefold())},
    }


def _about_fact(library: Library, offer: Offer, author: str) -> dict[str, Any]:
    from garner.knowledge import predicates, questions
    from garner.rules.sensitive import classify

    entity = library.entities.exactly(offer.subject) or library.entities.get(name_key(offer.subject))
    dossier, predicate = library.dossier(entity), predicates.canonical(offer.predicate)
    ended = [*questions.displaced(library, dossier, offer.said, offer.one), *_corrected(library, offer)]
    old = [claim.value for claim in dossier.claims if any(valued in ended for valued in claim.support)]
    sensitive = classify(offer.predicate, offer.value, library.is_child(entity))
    change = {"offer": offer.card, "subject": offer.subject, "predicate": offer.predicate, "value": offer.value}
    if offer.one or dossier.holds_one(predicate, library.space.policy):
        change["sets"] = digest(entity.handle, predicate)
    return {
        "kind": SHARED_FACT,
        "title": f"{offer.title}?",
        "text": "\n".join([*(f"- {entity.name}: {offer.predicate} {value}" for value in old), f"+ {offer.title}"]),
        "why": f"{author} says so."
        + f" It is sensitive ({sensitive}), and approving shows it to the whole team and its agents." * bool(sensitive),
        "topic": digest(SHARED_FACT, entity.handle, predicate),
        "editable": offer.value,
        "change": change,
    }


def _corrected(library: Library, offer: Offer) -> Sequence[Valued]:
    entity = library.entities.exactly(offer.subject) if offer.corrects else None
    dossiers = [library.dossier(entity)] if entity else []
    return next((c.support for one in dossiers for c in one.claims if one.claim_id(c) == offer.corrects), ())
