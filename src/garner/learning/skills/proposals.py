"""What waits for a decision: agents' proposals, and files that differ from their approved revision."""

from itertools import count
from typing import Literal

from msgspec import Struct

from garner.errors import InputError, RefusedError
from garner.index import log
from garner.index.space import Space
from garner.knowledge.names import digest
from garner.learning.skills import folder, records
from garner.learning.skills.format import cleaned, parse
from garner.learning.skills.records import Proposal
from garner.review import cards
from garner.review.cards import Outcome
from garner.rules.constitution import Action, Actor, Sensitive
from garner.rules.secrets import redact
from garner.rules.sensitive import classify
from garner.store.change import Change

ON_DISK = "skill files"
MOST_UNDECIDED = 50
_LONGEST_REASON = 500


class Offered(Struct, frozen=True):
    name: str
    status: Literal["waiting", "settled"]  # settled: it is the approved text already, or was turned down
    card: str | None


def outcomes(space: Space) -> dict[str, Outcome]:
    return {card: said.outcome for card, (_, said) in cards.prevailing(cards.decisions(space.db)).items()}


def card_id(name: str, text: str, decided: dict[str, Outcome]) -> str:
    """A rejected text keeps its id for good. One that was approved and then replaced may be asked for again."""
    return next(card for n in count() if decided.get(card := digest("skill", name, text, n)) is not Outcome.APPROVED)


def waiting(space: Space) -> list[tuple[Proposal, str]]:
    """Each with when it was made, if that is known. One without text is of a file that has gone."""
    texts, made = records.approved_texts(space.db), log.decoded(space.db, Proposal)
    files = {name: folder.read(space, name) for name in sorted({*folder.names(space), *texts})}
    edited = {name: file.text for name, file in files.items() if not file.problem and file.text != texts.get(name, "")}
    if not (made or edited):
        return []
    decided = outcomes(space)
    found = {one.card: (one, record.at or "") for record, one in made if one.text != texts.get(one.name)}
    for name, text in edited.items():
        why = f"{folder.path_of(name)} " + ("holds text that nobody has approved." if text else "has gone.")
        card = card_id(name, text, decided)
        found[card] = Proposal(name, text, ON_DISK, why, card, digest(texts.get(name, ""))), ""
    return [entry for card, entry in found.items() if card not in decided]


def propose(space: Space, actor: Actor, text: str, why: str) -> Offered:
    """It takes the place of the same proposer's earlier, undecided text for that skill."""
    space.policy.require(actor, Action.PROPOSE)
    if len(why) > _LONGEST_REASON:
        raise InputError(f"The reason is at most {_LONGEST_REASON} characters.")
    text, why = cleaned(text), " ".join(cleaned(why).split())
    name = parse(text).front.name
    approved = records.approved_texts(space.db).get(name, "")
    folder.require_unforgotten(space, f"{text}\n{why}")
    if not actor.decides:
        _screen(space, text, why, approved)
    decided = outcomes(space)
    card = card_id(name, text, decided)
    if text == approved or card in decided:
        return Offered(name, "settled", None)
    proposer = f"agent {redact(actor.name or actor.id)}" if actor.is_agent else actor.name or actor.id
    undecided = {record.id: one for record, one in log.decoded(space.db, Proposal) if one.card not in decided}
    if not any(one.card == card for one in undecided.values()):
        own = {record: one for record, one in undecided.items() if one.proposer == proposer}
        if sum(one.name != name for one in own.values()) >= MOST_UNDECIDED:
            raise RefusedError(f"{MOST_UNDECIDED} of your skills are waiting. Ask the owner to run `garner review`.")
        change = Change(actor, Action.PROPOSE)
        change.supersede(record for record, one in own.items() if one.name == name)
        change.add(Proposal(name, text, proposer, why, card, digest(approved)))
        space.commit(change)
    return Offered(name, "waiting", card)


def _screen(space: Space, text: str, why: str, approved: str) -> None:
    space.policy.require_within_limits(f"{text}\n{why}")
    if parse(text).front.allowed_tools not in (None, parse(approved).front.allowed_tools if approved else None):
        raise RefusedError("Only the owner may set `allowed-tools`, in the skill's file. Propose it without that.")
    known = set(approved.splitlines())
    for line in (*text.splitlines(), why):
        sensitive = None if line in known else classify("", line, False)
        is_redacted = sensitive is Sensitive.CREDENTIALS and "[redacted]" in line
        if sensitive and not is_redacted and sensitive not in space.policy.agents_may_write:
            raise RefusedError(f"{line[:60]!r} is sensitive ({sensitive}), and the policy doesn't let agents write it.")
