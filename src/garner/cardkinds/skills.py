"""Cards for skills: the diff, what it would grant, and the eval cases before and after."""

from collections.abc import Iterator

import msgspec

from garner.index import database
from garner.index.space import Space
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.learning.skills import acts, cases, folder, proposals, records
from garner.learning.skills.format import parse
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.store.change import Change

SKILL = "skill"

_RESULTS = {True: "pass", False: "FAIL", None: "none"}


def effects(library: Library) -> dict[str, Effect]:
    def on_skill(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        """A rejected edit stays in its file, which is the person's. So does one that is still undecided."""
        if outcome is not Outcome.APPROVED:
            return
        space, name, text = library.space, card.change["name"], card.change["text"]
        acts.revise(space, change, name, text, "approved" if text else "deleted", card.producer)
        if card.change["writes_file"]:
            folder.write(space, change, name, text)

    return {SKILL: on_skill}


def raise_cards(library: Library) -> None:
    space = library.space
    waiting = proposals.waiting(space)
    texts = records.approved_texts(space.db) if waiting else {}
    in_hand = {one.name for one, _ in waiting if one.proposer == proposals.ON_DISK and one.text}
    in_hand |= {one.name for one, _ in waiting if folder.read(space, one.name).problem}
    state = digest(waiting, texts, sorted(in_hand), space.policy.language)
    if database.get(space.db, "skills/raised") != state:
        with space.writing():
            made = [_card(space, one, at or library.day, texts, one.name in in_hand) for one, at in waiting]
            cards.replace(space.db, "SKILLS", made)
            database.put(space.db, "skills/raised", state)


def _card(space: Space, offer: records.Proposal, at: str, texts: dict[str, str], in_hand: bool) -> Card:
    name, text, before = offer.name, offer.text, texts.get(offer.name, "")
    trials = cases.compare(name, text, texts, space.policy.language) if text else []
    verb = "Delete" if not text else "Change" if before else "Add"
    grants = ", which uses tools without asking" if text and parse(text).front.allowed_tools else ""
    shown = [records.diff(before, text), *_cautions(offer, before, in_hand), *(_results(name, trials) if text else ())]
    return Card(
        id=offer.card,
        kind=SKILL,
        producer=offer.proposer,
        title=f"{verb} the skill {name}{grants}?",
        text="\n".join(shown),
        why=offer.why or "No reason was given.",
        certainty=0.5,
        evidence=[],
        target=digest(before),
        topic=digest(SKILL, name, offer.proposer),
        raised=at,
        editable=None,
        change={
            "name": name,
            "text": text,
            "sets": f"skill {name}",
            "writes_file": not in_hand,
            "cases": msgspec.to_builtins(trials),
        },
    )


def _cautions(offer: records.Proposal, before: str, in_hand: bool) -> Iterator[str]:
    skill = parse(offer.text) if offer.text else None
    if skill and skill.front.allowed_tools:
        yield f"! A host would use these without asking you: {skill.front.allowed_tools!r}"
    if skill and skill.left_out:
        yield f"! No host is given these properties: {', '.join(map(repr, skill.left_out))}"
    if offer.base != digest(before):
        yield "! The skill has changed since this was proposed. The diff is against its present text."
    if in_hand and offer.proposer != proposals.ON_DISK:
        yield "! The file has an edit of its own, and will be left as it is."


def _results(name: str, trials: list[cases.Trial]) -> Iterator[str]:
    yield "Eval cases, before → after:" if trials else "It has no eval cases."
    for trial in trials:
        whose = "" if trial.skill == name else f"{trial.skill} "
        dropped = " (this change drops the case)" * trial.dropped
        yield f"  {_RESULTS[trial.before]} → {_RESULTS[trial.after]}  {whose}{trial.check}{dropped}"
