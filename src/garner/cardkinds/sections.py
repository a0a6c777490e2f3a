"""Cards for signed sections: one for each that was captured, and one a note for those written straight to disk."""

from collections.abc import Iterator, Sequence

import msgspec

from garner.index import documents, files, people, tables
from garner.index.documents import Document
from garner.index.marks import SectionMark, Status
from garner.index.projection import Gatekeeper
from garner.index.sections import Signed, card_id
from garner.intake.sections import OWNER
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.rules.constitution import Actor
from garner.store.change import Change

SECTION = "section"

_ON_DISK = "signed sections"


def effects(library: Library) -> dict[str, Effect]:
    def on_section(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        """A rejected section stays in its note, since the file is the person's. It is never cited."""
        status = Status.APPROVED if outcome is Outcome.APPROVED else Status.REJECTED
        for shown in msgspec.convert(card.change["sections"], list[SectionMark]):
            change.add(msgspec.structs.replace(shown, status=status, card=card.id))

    return {SECTION: on_section}


def raise_cards(library: Library) -> None:
    space = library.space
    with space.writing():
        changed = tables.rejudged(space, SECTION)
        if changed:
            gatekeeper, signed = Gatekeeper(space.db, space.policy), documents.with_signatures(space.db)
            for path in changed:
                cards.replace(space.db, f"SECTIONS {path}", _cards(library, gatekeeper, path) if path in signed else ())


def _cards(library: Library, gatekeeper: Gatekeeper, path: str) -> Iterator[Card]:
    db = library.space.db
    file, sources = files.load(db, path), documents.by_path(db, path, Actor().waiting_tiers)
    if not (file and sources):
        return
    source, sections = next(iter(sources.values())), gatekeeper.verdict(file).signed
    for section in sections:
        if section.mark and section.status is Status.OFFERED:
            why = f"{section.signer} added it with `capture --to`."
            producer = "owner" if section.signer == OWNER else f"agent {section.signer}"
            if library.space.shared and people.names(db).get(section.mark.actor or "") == section.signer:
                producer = section.signer or producer
            yield _card(library, source, [section], producer, why, section.mark.at or "")
    if on_disk := [section for section in sections if not section.mark]:
        why = "It was written to the file, or changed there, and nobody has approved this text."
        yield _card(library, source, on_disk, _ON_DISK, why, file.last_change[0])


def _card(library: Library, source: Document, sections: Sequence[Signed], producer: str, why: str, at: str) -> Card:
    signers = ", ".join(dict.fromkeys(section.signer or "an agent" for section in sections))
    what = "the section" if len(sections) == 1 else f"the {len(sections)} sections"
    lines = (line for section in sections for block in section.blocks for line in block.text.split("\n"))
    headings = [section.blocks[0] for section in sections]
    identity = card_id(source.path, sections)
    return Card(
        id=identity,
        kind=SECTION,
        producer=producer,
        title=f"{source.path}: cite {what} by {signers}?",
        text="\n".join(f"+ {line}" for line in lines),
        why=why,
        certainty=0.5,
        evidence=[source.cite(library.space.name, head.text, (head.first, head.last)) for head in headings],
        target=identity,
        topic=digest(SECTION, source.path, producer),
        raised=at,
        editable=None,
        change={"sections": [msgspec.to_builtins(one.marked(source.path, Status.OFFERED)) for one in sections]},
    )
