"""The cards that a dossier raises: what code may not decide."""

from collections.abc import Iterator, Sequence

import msgspec

from garner.index import documents
from garner.index.projection import Gatekeeper
from garner.knowledge import predicates, spans, tables
from garner.knowledge.assertion import Assertion
from garner.knowledge.claims import Claim, Contest, Valued
from garner.knowledge.dossier import Dossier
from garner.knowledge.entities import Entity
from garner.knowledge.fact import Proposal
from garner.knowledge.library import Library
from garner.knowledge.names import digest, name_key
from garner.knowledge.rulings import CONTRADICTION, DUPLICATE, PROPOSAL, PUBLISH
from garner.review.cards import Card
from garner.rules.constitution import Tier


def raised_by(library: Library, dossier: Dossier) -> Iterator[Card]:
    yield from (_contradiction(library, dossier, contest) for contest in dossier.contests)
    yield from (_publication(library, dossier, draft) for draft in dossier.drafts)
    for _, at, proposal in tables.records_about(library.space.db, dossier.entity.keys, Proposal):
        yield from _proposal(library, dossier, proposal, at)
    yield from _duplicates(library, dossier.entity)


def proposal_id(library: Library, dossier: Dossier, proposal: Proposal) -> str:
    predicate, key = predicates.canonical(proposal.predicate), library.value_key(proposal.value)
    return _about(library, dossier, PROPOSAL, predicate, [key])["id"]


def displaced(library: Library, dossier: Dossier, said: Proposal | Assertion, one: bool = False) -> list[Valued]:
    """The facts that a person's word on this value ends, so that they are never asked to confirm it."""
    predicate, key = predicates.canonical(said.predicate), library.value_key(said.value)
    holds_one = one or dossier.holds_one(predicate, library.space.policy)
    # Filling in the past says nothing against the present.
    is_history = bool(said.until and said.until < library.day)

    def is_ended(valued: Valued) -> bool:
        old = valued.fact.stated
        if valued.key == key:
            return bool(said.until or old.until) and (old.since == said.since or not (said.since or old.until))
        return holds_one and not is_history and (old.since or "") <= (said.since or library.day)

    return [v for v in dossier.values if v.predicate == predicate and not v.fact.stated.occasion and is_ended(v)]


def _stable(library: Library, key: str) -> str:
    """A value's key without its note's folder, which may change."""
    return name_key(library.entities.get(key).name) if library.entities.is_named(key) else key


def _about(library: Library, dossier: Dossier, kind: str, predicate: str, values: Sequence[str]) -> dict[str, str]:
    subject = name_key(dossier.entity.name)
    return {
        "id": digest(kind, subject, predicate, *sorted(_stable(library, key) for key in values)),
        "kind": kind,
        "topic": digest(kind, subject, predicate),
    }


def _diff(predicate: str, removed: Sequence[str], added: str) -> str:
    return "\n".join([*(f"- {predicate}: {value}" for value in removed), f"+ {predicate}: {added}"])


def _contradiction(library: Library, dossier: Dossier, contest: Contest) -> Card:
    new, name = contest.challengers[0], dossier.entity.name
    losers = [*contest.served, *contest.challengers[1:]]
    predicate, claims = new.support[0].predicate, [new, *losers]
    old = " or ".join(claim.value for claim in contest.served)
    return Card(
        **_about(library, dossier, CONTRADICTION, predicate, [claim.support[0].key for claim in claims]),
        producer="contradictions",
        title=f"{name}, {new.predicate}: {new.value} rather than {old}?",
        text=_diff(new.predicate, [claim.value for claim in contest.served], new.value),
        why=f"Sources disagree, and this has one value at a time. Until you decide, {old} is served as contested.",
        certainty=1 / len(claims),
        evidence=[hit for claim in claims for hit in library.evidence(claim.facts[:2])],
        target=digest(*(claim.key for claim in claims)),
        raised=new.facts[0].recorded,
        editable=new.value,
        change={
            **_offer(dossier, new),
            "since": new.since,
            "losers": [_spelled(library, claim) for claim in losers],
            "value": _spelled(library, new),
            "facts": sorted({fact.id for claim in claims for fact in claim.facts}),
            "sets": digest(name, predicate),
        },
    )


def _spelled(library: Library, claim: Claim) -> str:
    entity = claim.support[0].entity
    return library.entities.get(entity).name if entity else claim.value


def _offer(dossier: Dossier, claim: Claim) -> dict[str, object]:
    key = claim.support[0].predicate
    return {"subject": dossier.entity.name, "predicate": claim.predicate, "key": key, "value": claim.value}


def _publication(library: Library, dossier: Dossier, draft: Claim) -> Card:
    first = draft.support[0]
    audience = "to you alone" if all(fact.private for fact in draft.facts) else "to you and your agents"
    return Card(
        **_about(library, dossier, PUBLISH, first.predicate, [first.key]),
        producer="imports",
        title=f"{dossier.entity.name}, {draft.predicate}: publish {draft.value}?",
        text=_diff(draft.predicate, (), draft.value),
        why=f"It was imported and is sensitive ({first.sensitive}). Approving serves it {audience}.",
        certainty=1,
        evidence=library.evidence(draft.facts[:2]),
        target=draft.key,
        raised=first.fact.recorded,
        editable=draft.value,
        change=_offer(dossier, draft),
    )


def _proposal(library: Library, dossier: Dossier, proposal: Proposal, at: str) -> Iterator[Card]:
    space, name = library.space, dossier.entity.name
    predicate, key = predicates.canonical(proposal.predicate), library.value_key(proposal.value)
    span = spans.find(space, Gatekeeper(space.db, space.policy), proposal.source, proposal.quote)
    if not span or span.vetted < proposal.quote_was_vetted or is_settled(dossier, predicate, key):
        return
    ended = displaced(library, dossier, proposal)
    removed = [
        claim for claim in dossier.claims if not claim.detail and any(valued in ended for valued in claim.support)
    ]
    tiers = (Tier.SHARED, Tier.PRIVATE) if span.vetted else (Tier.WAITING, Tier.PRIVATE_WAITING)
    lines = (span.line, span.line + span.text.count("\n"))
    quoted = [
        source.spoken_by(proposal.speaker).cite(space.name, span.text, lines)
        for source in documents.by_path(space.db, proposal.source, tiers).values()
    ]
    dates = "".join(f" {word} {day}" for word, day in (("from", proposal.since), ("until", proposal.until)) if day)
    doubt = "" if name_key(proposal.value) in name_key(span.text) else " The value itself is not in the quote."
    change = msgspec.to_builtins(proposal) | {
        "key": predicate,
        "replaces": [v.fact.id for v in ended],
    }
    holds_one = dossier.holds_one(predicate, space.policy)
    yield Card(
        **_about(library, dossier, PROPOSAL, predicate, [key]),
        producer=proposal.producer or f"agent {proposal.proposer}",
        title=f"{proposal.subject}, {proposal.predicate}: {proposal.value}?",
        text=_diff(proposal.predicate, [claim.value for claim in removed], proposal.value + dates),
        why=f"{proposal.proposer} proposed it{f': {proposal.why}' if proposal.why else '.'}{doubt}",
        certainty=proposal.certainty,
        evidence=quoted + [hit for claim in removed for hit in library.evidence(claim.facts[:1])],
        target=digest(proposal.value, dates, span.text, *sorted({valued.key for valued in ended})),
        raised=at,
        editable=proposal.value,
        change=change | ({"sets": digest(name, predicate)} if holds_one else {}),
    )


def is_settled(dossier: Dossier, predicate: str, key: str) -> bool:
    """Whether the value is known already, or was turned down."""
    known = (claim.support[0] for claim in (*dossier.claims, *dossier.upcoming) if not claim.detail)
    return dossier.rulings.has_refused(predicate, key) or any((v.predicate, v.key) == (predicate, key) for v in known)


def _duplicates(library: Library, entity: Entity) -> Iterator[Card]:
    for address in library.entities.addresses(entity):
        sharing = library.entities.sharing(address)
        # An address that many have is a family's or an office's.
        if len(sharing) == 2:
            lesser, greater = sorted(sharing, key=lambda one: (bool(one.note), len(one.name), one.name))
            identity = digest(DUPLICATE, *sorted(name_key(one.name) for one in sharing))
            facts = [v.fact for one in sharing for v in library.dossier(one).values if name_key(v.value) == address]
            yield Card(
                id=identity,
                kind=DUPLICATE,
                topic=identity,
                producer="duplicates",
                title=f"Is {lesser.name} the same as {greater.name}?",
                text=f"- {lesser.name}\n+ {greater.name}, also known as {lesser.name}",
                why=f"Both have the address {address}.",
                certainty=0.8,
                evidence=library.evidence(facts),
                target=digest(lesser.name, greater.name),
                raised=max((fact.recorded for fact in facts), default=""),
                editable=None,
                change={"subject": lesser.name, "into": greater.name},
            )
