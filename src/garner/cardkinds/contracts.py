"""Where contracts are reviewed, a card for each note that has one and whose text nobody has vetted."""

from collections.abc import Iterator

from garner.index import documents, files, tables
from garner.index.projection import Gatekeeper
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.rules.constitution import Actor
from garner.store.change import Change

CONTRACT = "contract"


def effects(library: Library) -> dict[str, Effect]:
    def on_contract(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        """A rejected note stays, unvetted."""
        from garner.review.vetting import Vetting, adoptable

        if outcome is Outcome.APPROVED and (file := files.load(library.space.db, card.change["path"])):
            vetting = Vetting(library.space, change.actor, change.action)
            marks = vetting.gatekeeper.marks.on(file.path, file.note)
            blocks = adoptable(file, vetting.gatekeeper.verdict(file, marks))
            change.add(vetting.adoption_of(file, blocks, marks.adoptions))

    return {CONTRACT: on_contract}


def raise_cards(library: Library) -> None:
    space = library.space
    # Once begun it goes on, so that the cards close when the policy no longer asks for them.
    if space.policy.review_contracts or tables.is_following(space, CONTRACT):
        with space.writing():
            gatekeeper = Gatekeeper(space.db, space.policy)
            for path in tables.rejudged(space, CONTRACT):
                cards.replace(space.db, f"CONTRACT {path}", _cards(library, gatekeeper, path))


def _cards(library: Library, gatekeeper: Gatekeeper, path: str) -> Iterator[Card]:
    db = library.space.db
    file, sources = files.load(db, path), documents.by_path(db, path, Actor().waiting_tiers)
    if not (file and sources and (verdict := gatekeeper.verdict(file)).has_contract and verdict.waiting):
        return
    identity = digest(CONTRACT, path, *sorted(block.key for block in verdict.waiting))
    first = verdict.waiting[0]
    yield Card(
        id=identity,
        kind=CONTRACT,
        producer="contracts",
        title=f"{path}: cite {'its edits' if verdict.way else 'this note'}?",
        text="\n".join(f"+ {line}" for block in verdict.waiting for line in block.text.split("\n")),
        why="It has a type, a summary and a source. Here that vets nothing until it is approved.",
        certainty=0.5,
        evidence=[next(iter(sources.values())).cite(library.space.name, first.text, (first.first, first.last))],
        target=identity,
        topic=digest(CONTRACT, path),
        raised=file.last_change[0],
        editable=None,
        change={"path": path},
    )
