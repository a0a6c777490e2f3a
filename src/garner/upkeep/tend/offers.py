"""A tended draft, kept as a record and shown as a card for as long as its note stays as it was."""

import sqlite3
from collections.abc import Iterator
from difflib import SequenceMatcher

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner.errors import GarnerError, RefusedError, StaleError
from garner.index import files, log
from garner.index.census import Census
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.knowledge.names import digest
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.rules.constitution import Action, Actor
from garner.rules.receipt import Hit
from garner.store.change import Body, Change, content_hash
from garner.upkeep.checks import passing
from garner.upkeep.relink import current_text
from garner.upkeep.tend.draft import Draft, Line
from garner.upkeep.tend.records import Records
from garner.upkeep.tend.standing import Standing
from garner.upkeep.tend.steps import stamp
from garner.upkeep.tend.visit import Visit

TEND = "tend"
BY_RULE = "tending"
BY_MODEL = "tending by model"


class Offer(Body, frozen=True):
    kind = "tending"
    card: str
    path: str
    hash: str  # of the note that it was made from
    result: str  # the hash of the note once it is approved
    producer: str
    lines: list[int | Line]
    steps: list[str]
    evidence: list[Hit]
    cleared: tuple[int, ...] = ()  # the lines whose marks come off for a passing check


class Tended(Struct, frozen=True):
    path: str
    card: Card | None  # None if there is nothing to decide
    steps: list[str]
    notices: list[str]  # what was left alone, and why


def offers(db: sqlite3.Connection) -> Iterator[tuple[log.InForce, Offer]]:
    for record in sorted(log.of_kind(db, Offer.kind), key=lambda record: record.id):
        yield record, msgspec.json.decode(record.body, type=Offer)


def drafted(visit: Visit, producer: str) -> Offer | None:
    """Stamps the draft. None if there is nothing to decide, which the visit's notices explain."""
    space, file = visit.space, visit.file
    # Without the stamp, so that another day doesn't ask the same question again.
    identity = digest(TEND, file.path, file.hash, visit.draft.text)
    stamp.run(visit)
    if not visit.steps:
        return None
    result = content_hash(visit.draft.text.encode())
    made = Offer(identity, file.path, file.hash, result, producer, visit.draft.packed(), visit.steps, visit.evidence)
    made = replace(made, cleared=tuple(visit.standing.cleared))
    if Forgotten(space.db).condemns(Offer.kind, msgspec.json.encode(made)):
        raise RefusedError(
            f"The change to {file.path} names something forgotten, so no card can hold it. Edit by hand."
        )
    if decided := cards.prevailing(cards.decisions(space.db)).get(identity):
        visit.notices.append(f"This very change was {decided[1].outcome}. `garner undo {identity}` reopens it.")
        return None
    return made


def offer(visit: Visit, actor: Actor, producer: str) -> Tended:
    """Records the draft, in place of what this producer offered for the note before."""
    space, file = visit.space, visit.file
    if not (made := drafted(visit, producer)):
        return Tended(file.path, None, [], visit.notices)
    decisions = {decision.card for _, decision in cards.decisions(space.db)}
    earlier = {
        record.id: old
        for record, old in offers(space.db)
        if (old.path, old.producer) == (file.path, producer) and old.card not in decisions  # `undo` reopens the rest
    }
    if made not in earlier.values():
        change = Change(actor, Action.TEND)
        change.add(made)
        change.supersede(earlier)
        space.commit(change)
    return Tended(file.path, card_of(made, Draft.of(visit.draft.original), ""), visit.steps, visit.notices)


def open_card(space: Space, made: Offer, at: str) -> Card | None:
    """None once the note has changed, a record that it cites has, or its author may no longer offer it."""
    try:
        standing, before = _current(space, made)
    except GarnerError:
        return None
    is_agents = made.producer not in (BY_RULE, BY_MODEL)
    if is_agents and (standing.verdict.private or space.policy.protects(made.path)):
        return None
    records = Records(space, standing.verdict.private)
    is_sound = all(map(records.still_says, made.evidence)) and standing.is_kept_by(before.unpacked(made.lines))
    return card_of(made, before, at) if is_sound else None


def card_of(made: Offer, before: Draft, at: str) -> Card:
    return Card(
        id=made.card,
        kind=TEND,
        producer=made.producer,
        title=f"Tend {made.path}?",
        text="\n".join(_diff(before, before.unpacked(made.lines))),
        why=" ".join(dict.fromkeys(made.steps)),
        certainty=0.9 if made.producer == BY_RULE else 0.5,
        evidence=made.evidence,
        target=made.card,
        topic=made.card if made.producer in (BY_RULE, BY_MODEL) else digest(TEND, made.path, made.producer),
        raised=at,
        editable=None,
        change={"path": made.path, "sets": made.path, "result": made.result},
    )


def apply(space: Space, change: Change, card: Card, outcome: Outcome) -> None:
    if outcome is not Outcome.APPROVED:
        return
    shown = (one for _, one in offers(space.db) if (one.card, one.result) == (card.id, card.change["result"]))
    if not (made := next(shown, None)):
        raise StaleError(f"Card {card.id} was replaced since you saw it. Tend the note again.")
    standing, before = _current(space, made)
    after = before.unpacked(made.lines)
    change.write(made.path, before.original, after.text)
    if blocks := standing.to_adopt(after):
        # Added beside the old adoptions, which may cover text that is away for now.
        identity = Census(space.db).identity(blocks)
        rest = tuple(sorted({block.key for block in blocks}.difference(identity)))
        change.add(replace(standing.marks.adoptions[-1].said, path=made.path, identity=identity, rest=rest))


def _current(space: Space, made: Offer) -> tuple[Standing, Draft]:
    file = files.load(space.db, made.path)
    if not file or file.hash != made.hash:
        raise StaleError(f"{made.path} changed after card {made.card} was made. Tend it again.")
    if not all(passing(space, made.path, line) for line in made.cleared):
        raise StaleError(f"A check that card {made.card} rests on no longer passes. See `garner check`.")
    return Standing(space, file, made.cleared), Draft.of(current_text(space, file))


def _diff(before: Draft, after: Draft) -> Iterator[str]:
    """Whole, however long: an approval must apply nothing that wasn't shown."""
    old, new = ([line.text for line in draft.lines] for draft in (before, after))
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        yield f"@ line {hunk[0][1] + 1}"
        for tag, first, last, new_first, new_last in hunk:
            yield from (f"{' ' if tag == 'equal' else '-'} {line}" for line in old[first:last])
            yield from (f"+ {line}" for line in new[new_first:new_last] if tag != "equal")
