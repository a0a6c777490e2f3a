"""What the owner's argument to `forget` means."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Struct, field

from garner.errors import InputError, NotFoundError
from garner.index import evidence, files, log
from garner.index.database import column
from garner.index.evidence import Evidence
from garner.knowledge import namesakes
from garner.knowledge.claims import Claim
from garner.knowledge.dossier import Dossier
from garner.knowledge.fact import Fact, Origin, Revision
from garner.knowledge.library import Library
from garner.review import cards
from garner.review.cards import Card
from garner.rules.constitution import EVIDENCE_FOLDER
from garner.store.paths import is_note
from garner.upkeep.forget import notes
from garner.upkeep.forget.subjects import Subject, subject_of

Kind = Literal["item", "claim", "card", "subject", "note"]

_SHORTEST_ID = 6
# Loose enough for an id with a slip in it, which must not be taken for a name.
_LIKE_AN_ID = re.compile(r"(?=.*\d)(?:[0-9a-f]{6,}|(?=.{8,17}$)[0-9a-f]*[g-z][0-9a-f]*)")


class Target(Struct, frozen=True):
    kind: Kind
    subject: Subject = field(default_factory=lambda: Subject([], []))
    refs: set[str] = field(default_factory=set)
    cards: set[str] = field(default_factory=set)
    claim: str | None = None
    noted: list[Fact] = field(default_factory=list)  # where the person's notes make the claim
    note: notes.Remains | None = None  # on a server


def resolve(library: Library, given: str, as_subject: bool) -> Target:
    given = given.strip()
    prefix = given.lower().removeprefix(EVIDENCE_FOLDER + "/")
    if not as_subject:
        if (text := notes.text_at(library.space, given)) is not None:
            note = notes.Remains(library.space, given, text)
            return Target("note", cards=note.cards(), note=note)
        found = list(_by_id(library, prefix)) if re.fullmatch(f"[0-9a-f]{{{_SHORTEST_ID},}}", prefix) else []
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"Several ids begin with {prefix}. Give more of it.")
        _refuse_lookalike(library, given, prefix)
        if library.space.store.common and is_note(given):
            raise NotFoundError(f"This space has no note {given[:200]} to forget. Give its whole path, or --subject.")
    subject = subject_of(library, given)
    return Target("subject", subject, refs=namesakes.refs_shown_as(library.space.db, subject.names))


def is_item_or_claim(library: Library, given: str) -> bool:
    prefix = given.strip().lower().removeprefix(EVIDENCE_FOLDER + "/")
    if not re.fullmatch(f"[0-9a-f]{{{_SHORTEST_ID},}}", prefix):
        return False
    return any(item.ref.startswith(prefix) for item in every_item(library).values()) or any(_claims(library, prefix))


def every_item(library: Library) -> dict[str, Evidence]:
    """By record. Those that are undone or replaced count too, as the packs still hold them."""
    rows = library.space.db.execute("SELECT id, body FROM records WHERE kind = ?", (Evidence.kind,))
    return {record: msgspec.json.decode(body, type=Evidence) for record, body in rows}


def open_cards(library: Library) -> list[Card]:
    return [msgspec.json.decode(body, type=Card) for body in column(library.space.db, "SELECT body FROM cards")]


def _refuse_lookalike(library: Library, given: str, prefix: str) -> None:
    if prefix != given.lower() or _LIKE_AN_ID.fullmatch(prefix):
        raise NotFoundError(
            f"No item, claim or card has the id {prefix}; it may be mistyped or forgotten already. "
            "To forget it as a text, add --subject."
        )
    if given in files.note_paths(library.space.db):
        raise InputError(f"{given} is your own note, which Garner never deletes. Delete it, or `garner demote` it.")


def _by_id(library: Library, prefix: str) -> Iterator[Target]:
    db = library.space.db
    for ref in {item.ref for item in every_item(library).values() if item.ref.startswith(prefix)}:
        yield Target("item", refs={ref})
    bodies = column(db, "SELECT body FROM records WHERE kind IN (?, 'offer')", cards.Decision.kind)
    decided = {msgspec.json.decode(body)["card"] for body in bodies}
    waiting = {card.id: card for card in open_cards(library)}
    for card in decided | waiting.keys():
        if card.startswith(prefix):
            yield _card(card, None if card in decided else waiting[card])
    yield from _claims(library, prefix)


def _card(card: str, waiting: Card | None) -> Target:
    if waiting and "quote" not in waiting.change:
        sources = ", ".join(dict.fromkeys(hit.path for hit in waiting.evidence))
        raise InputError(f"Card {card} only shows what its sources say. Reject it, or forget one of them: {sources}.")
    return Target("card", cards={card})


def _claims(library: Library, prefix: str) -> Iterator[Target]:
    db, entities = library.space.db, library.entities
    recorded = (msgspec.json.decode(record.body, type=Revision) for record in log.of_kind(db, Revision.kind))
    found: dict[str, list[Fact]] = {old.id: [] for revision in recorded for old in revision.claims}
    for entity in {entities.get(key) for key in column(db, "SELECT DISTINCT subject FROM facts")}:
        dossier = library.dossier(entity)
        for claim in _every_claim(dossier):
            found.setdefault(dossier.claim_id(claim), []).extend(claim.facts)
    for claim_id, facts in found.items():
        if claim_id.startswith(prefix):
            approved = {fact.id for fact in facts if fact.origin is Origin.APPROVAL}
            refs = {ref for fact in facts if fact.id not in approved and (ref := evidence.ref_in(fact.source))}
            noted = [fact for fact in facts if fact.origin is Origin.NOTE]
            yield Target("claim", refs=refs, cards=approved, claim=claim_id, noted=noted)


def _every_claim(dossier: Dossier) -> list[Claim]:
    challengers = [claim for contest in dossier.contests for claim in contest.challengers]
    return [*dossier.claims, *dossier.past, *dossier.upcoming, *dossier.drafts, *challengers]
