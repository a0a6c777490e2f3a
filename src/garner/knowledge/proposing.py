"""An agent's proposal. It needs a quote that code finds in the evidence, and only ever makes a card."""

from typing import Literal

import msgspec
from msgspec import Struct

from garner.errors import InputError, NotFoundError, RefusedError
from garner.index import documents, evidence, log
from garner.index.database import column
from garner.index.lookup import named, resolver_within
from garner.index.projection import Gatekeeper
from garner.knowledge import predicates, questions, spans, statements, tables
from garner.knowledge.assertion import Assertion
from garner.knowledge.dossier import Dossier
from garner.knowledge.fact import Proposal
from garner.knowledge.library import Library
from garner.review import cards
from garner.rules.constitution import Action
from garner.rules.secrets import redact
from garner.rules.sensitive import classify
from garner.store.change import Change

MOST_UNDECIDED = 200  # of one proposer's; beyond this a storm isn't even stored

_SHORTEST_QUOTE = 8


class Proposed(Struct, frozen=True):
    status: Literal["waiting", "settled"]  # settled: it is known already, or a person has decided it
    card: str | None


def propose(library: Library, said: Assertion, source: str, quote: str, why: str, certainty: float) -> Proposed:
    proposal, outcome = examine(library, said, source, quote, why, certainty)
    if proposal:
        _require_room(library, proposal.proposer)
        change = Change(library.actor, Action.PROPOSE)
        change.add(proposal)
        library.space.commit(change)
    return outcome


def examine(
    library: Library, said: Assertion, source: str, quote: str, why: str, certainty: float, handed: bool = False
) -> tuple[Proposal | None, Proposed]:
    """Every check, and the record to write if it is news. `handed` says that Garner gave the actor this source."""
    space, actor = library.space, library.actor
    space.policy.require(actor, Action.PROPOSE)
    checked = statements.check(library, said)
    quote, why = statements.one_line("quote", quote), redact(statements.one_line("reason", why, required=False))
    if not 0 <= certainty <= 1:
        raise InputError("The certainty is from 0 to 1.")
    said, dossier = checked.said, library.dossier(checked.entity)
    sensitive = checked.sensitive or classify("", f"{said.subject} {said.predicate} {said.value}", False)
    if sensitive and actor.is_agent and sensitive not in space.policy.agents_may_write:
        raise RefusedError(f"That is sensitive ({sensitive}), and the policy doesn't let agents write it.")
    if not actor.decides:
        space.policy.require_within_limits(f"{said.subject} {said.predicate} {said.value}\n{quote}\n{why}")
    source, span = _quoted(library, source, quote, handed)
    proposal = Proposal(
        **{name: getattr(said, name) for name in ("subject", "predicate", "value", "since", "until")},
        source=source,
        quote=quote,
        quote_was_vetted=span.vetted,
        why=why,
        certainty=certainty,
        proposer=actor.name or actor.id,
    )
    card = questions.proposal_id(library, dossier, proposal)
    predicate, key = predicates.canonical(said.predicate), library.value_key(said.value)
    if card in dossier.rulings.cards or questions.is_settled(dossier, predicate, key):
        return None, Proposed("settled", None)
    return None if _is_waiting(library, dossier, card) else proposal, Proposed("waiting", card)


def _quoted(library: Library, given: str, quote: str, handed: bool) -> tuple[str, spans.Span]:
    """One error for every failure, so that proposing can't be used to probe what is hidden."""
    space = library.space
    if len(quote.encode()) < _SHORTEST_QUOTE or redact(quote) != quote or library.forgotten.named_in(quote):
        raise InputError("Quote the whole phrase that says so, and leave out secrets and anything forgotten.")
    is_exact = evidence.ref_in(given) or column(
        space.db, "SELECT 1 FROM documents WHERE path = ? AND tier = 'shared'", given
    )
    is_own = _is_own_capture(library, given)
    source = given if is_exact or is_own or handed else named(resolver_within(space, library.tiers), given) or given
    span = spans.find(space, Gatekeeper(space.db, space.policy), source, quote)
    # An import's path can't be guessed, so an agent that has one was handed it.
    may_quote = span and not span.private and (span.vetted or is_own or handed or evidence.ref_in(source))
    if span and (may_quote or library.actor.sees_private):
        return source, span
    raise NotFoundError(
        f"That quote isn't in {given!a}. Name a note or an import by its path, and copy its words exactly. "
        "A page or a claim is not evidence."
    )


def _is_own_capture(library: Library, path: str) -> bool:
    found = documents.by_path(library.space.db, path, library.actor.waiting_tiers).values()
    return any(document.type == "inbox" and document.author == (library.actor.name or "") for document in found)


def _is_waiting(library: Library, dossier: Dossier, card: str) -> bool:
    space = library.space
    gatekeeper = Gatekeeper(space.db, space.policy)
    return any(
        questions.proposal_id(library, dossier, earlier) == card
        and spans.find(space, gatekeeper, earlier.source, earlier.quote)
        for _, _, earlier in tables.records_about(space.db, dossier.entity.keys, Proposal)
    )


def _require_room(library: Library, proposer: str) -> None:
    db = library.space.db
    made = sum(
        msgspec.json.decode(record.body, type=Proposal).proposer == proposer
        for record in log.of_kind(db, Proposal.kind)
    )
    if (
        made >= MOST_UNDECIDED
        and made - sum(said.change.get("proposer") == proposer for _, said in cards.decisions(db)) >= MOST_UNDECIDED
    ):
        raise RefusedError(f"{MOST_UNDECIDED} of your proposals are waiting. Ask the owner to run `garner review`.")
