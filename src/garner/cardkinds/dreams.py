"""Cards for the decisions and sections that a dream pass drafted. Its facts are proposals like any other."""

from collections.abc import Iterator

from garner.cardkinds._raising import follow_records
from garner.index import documents
from garner.index.projection import Gatekeeper
from garner.intake import sections
from garner.intake.dream import destinations, records, sources
from garner.intake.dream.records import Draft
from garner.intake.dream.screening import is_unwanted
from garner.knowledge import spans
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.rules.constitution import Tier
from garner.rules.receipt import Hit
from garner.store.change import Change

DREAM = "dream"

_CAUSE = "DREAMS"


def effects(library: Library) -> dict[str, Effect]:
    def on_draft(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        """It goes after whatever the note holds by now, so an edit made meanwhile loses nothing."""
        if outcome is Outcome.APPROVED:
            offer = card.change
            sections.append(change, library.space, offer["note"], offer["text"], offer["signer"], approved=True)

    return {DREAM: on_draft}


def raise_cards(library: Library) -> None:
    follow_records(library, _CAUSE, Draft.kind, _cards, library.space.policy)


def _cards(library: Library) -> Iterator[Card]:
    """Where two machines drafted one card, the lower record is shown on both."""
    db, policy = library.space.db, library.space.policy
    gatekeeper, decided = Gatekeeper(db, policy), {decision.card for _, decision in cards.decisions(db)}
    for at, draft in records.drafts(db):
        if draft.card in decided or draft.keepsake not in policy.worth_keeping:
            continue
        is_barred = is_unwanted(library, draft.text) or not destinations.may_take(library, draft.note)
        if not is_barred and (quoted := _quoted(library, gatekeeper, draft)):
            yield _card(library, draft, quoted, at)


def _quoted(library: Library, gatekeeper: Gatekeeper, draft: Draft) -> list[Hit]:
    """Empty once the source has gone, has lost a quote, or may no longer be read."""
    space, hits = library.space, []
    source = sources.load(space, gatekeeper, draft.source)
    for quote, speaker in zip(draft.quotes, draft.speakers or [""], strict=True):
        span = spans.find(space, gatekeeper, draft.source, quote) if source and source.parts else None
        if not span or span.private or span.vetted < draft.quotes_were_vetted:
            return []
        lines = (span.line, span.line + span.text.count("\n"))
        found = documents.by_path(space.db, draft.source, (Tier.SHARED if span.vetted else Tier.WAITING,))
        hits += [document.spoken_by(speaker).cite(space.name, span.text, lines) for document in found.values()]
    return hits


def _card(library: Library, draft: Draft, quoted: list[Hit], at: str) -> Card:
    is_new = not documents.by_path(library.space.db, draft.note, tuple(Tier))
    project = f" from project {draft.project}" * bool(draft.project)
    return Card(
        id=draft.card,
        kind=DREAM,
        producer=draft.producer,
        title=f"Keep in {draft.note}: {draft.title}",
        text="\n".join(f"+ {line}".rstrip() for line in draft.text.split("\n")),
        why=f"A {draft.keepsake}{project}. Approving {'makes' if is_new else 'adds it to the end of'} {draft.note}, "
        f"signed by {draft.signer}, and agents can then cite it.",
        certainty=draft.certainty,
        evidence=quoted,
        target=digest(draft.note, draft.text, draft.signer),
        topic=digest(DREAM, draft.note, draft.keepsake),
        raised=at,
        editable=None,
        change={name: getattr(draft, name) for name in ("keepsake", "project", "source", "note", "text", "signer")},
    )
