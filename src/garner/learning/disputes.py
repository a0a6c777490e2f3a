"""From "that was wrong" to the claims or passages to put to the owner, and what approving does to them."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from msgspec import Struct

from garner.index import evidence, files
from garner.index.database import column
from garner.index.evidence import Distrust
from garner.index.marks import Strike
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.knowledge.claims import Claim
from garner.knowledge.dossier import Dossier
from garner.knowledge.history import end_pins
from garner.knowledge.library import Library
from garner.knowledge.names import digest, name_key
from garner.knowledge.tables import decode_fact
from garner.learning.gaps.records import is_owners
from garner.markdown.model import Block, Kind
from garner.recall.ask import ask
from garner.recall.asked import FORGOTTEN, OFF_LIMITS, Asked
from garner.recall.results import NO_FILTERS
from garner.recall.search import search
from garner.rules.constitution import Actor, Role
from garner.rules.receipt import Hit
from garner.store.change import Change

_MOST = 5
_SEARCHED = 100
_FRAME = (Kind.HEADING, Kind.TABLE_HEAD)


class Dispute(Struct, frozen=True, omit_defaults=True):
    """A claim, by its page and key; else some blocks of a note, or a whole import."""

    card: str
    path: str = ""
    blocks: tuple[str, ...] = ()
    subject: str = ""
    claim: str = ""


class Offer(Struct, frozen=True):
    title: str
    lines: list[str]  # what would no longer be served
    evidence: list[Hit]
    change: dict[str, Any]


def raised_by(spaces: Sequence[Space], actor: Actor, asked: Asked, path: str, today: date) -> list[Dispute]:
    """Only what was served, and still reads as it did."""
    audience = actor if is_owners(asked) else Actor(asked.actor, Role.AGENT)
    claimed = list(_claims(Library(spaces[0], audience, today), asked, path))
    if claimed or asked.question in (FORGOTTEN, OFF_LIMITS) or not asked.served:
        return claimed[:_MOST]
    hits = _served_again(spaces, audience, asked, path, today)
    found = (_on_passage(spaces[0], hit) for hit in hits if hit.space == spaces[0].name)
    return list(dict.fromkeys(filter(None, found)))[:_MOST]


def _claims(library: Library, asked: Asked, path: str) -> Iterator[Dispute]:
    for page in asked.pages:
        if entity := library.entities.find(page.page):
            dossier = library.dossier(entity)
            for claim in _stated(dossier):
                if dossier.claim_id(claim) in page.claims and (not path or any(f.source == path for f in claim.facts)):
                    card = digest("wrong", name_key(entity.name), claim.key, *sorted(f.id for f in claim.facts))
                    yield Dispute(card, subject=entity.name, claim=claim.key)


def _stated(dossier: Dossier) -> list[Claim]:
    """A pattern is only a count, so it is its evidence that can be wrong."""
    return [claim for claim in (*dossier.claims, *dossier.past, *dossier.upcoming) if not claim.detail]


def _served_again(spaces: Sequence[Space], audience: Actor, asked: Asked, path: str, today: date) -> list[Hit]:
    """The record of questions has no lines, so they are found by asking again."""
    keyword, is_search = asked.mode == "keyword", asked.kind == "search"
    if is_search:
        options: dict[str, Any] = {"limit": _SEARCHED, "unvetted": False, "filters": NO_FILTERS}
        hits = search(spaces, audience, asked.question, keyword=keyword, today=today, **options).hits
    else:
        hits = ask(spaces, audience, asked.question, keyword=keyword, today=today).citations
    is_answer = asked.status == "answered"
    paths = [path] if path else list(asked.served)[: None if is_answer else 1]
    same = [hit for hit in hits if hit.path in paths and hit.hash.startswith(asked.served[hit.path])]
    return same if is_answer else same[:1]


def _on_passage(space: Space, hit: Hit) -> Dispute | None:
    if evidence.ref_in(hit.path):
        return Dispute(digest("wrong", hit.path), hit.path)
    keys = tuple(block.key for block in _blocks_under(space, hit))
    return Dispute(digest("wrong", hit.path, *sorted(keys)), hit.path, keys) if keys else None


def _citable(space: Space, path: str) -> Sequence[Block]:
    file = files.load(space.db, path)
    return Gatekeeper(space.db, space.policy).verdict(file).citable if file else ()


def _blocks_under(space: Space, hit: Hit) -> list[Block]:
    first, last = hit.lines
    return [b for b in _citable(space, hit.path) if b.first <= last and first <= b.last and b.kind not in _FRAME]


def offer(library: Library, dispute: Dispute) -> Offer | None:
    """None once the text or the claim is no longer served anyway."""
    if dispute.claim:
        return _claim_offer(library, dispute)
    space, document = library.space, library.document(dispute.path)
    if not document:
        return None
    if (ref := evidence.ref_in(dispute.path)) and (kept := evidence.load(space.db, ref)):
        opening = kept.item.text.split("\n")[:10]
        hit = document.cite(space.name, "\n".join(opening), (1, len(opening)))
        return Offer(f"Stop citing all of “{kept.item.title}”?", opening, [hit], {"item": ref})
    blocks = [block for block in _citable(space, dispute.path) if block.key in dispute.blocks]
    hits = [document.cite(space.name, block.text, (block.first, block.last)) for block in blocks]
    change = {"strikes": [[dispute.path, block.key] for block in blocks]}
    return Offer(f"Stop citing this in {dispute.path}?", [b.text for b in blocks], hits, change) if blocks else None


def _claim_offer(library: Library, dispute: Dispute) -> Offer | None:
    entity = library.entities.find(dispute.subject)
    claims = [claim for claim in _stated(library.dossier(entity)) if claim.key == dispute.claim] if entity else []
    facts = [fact for claim in claims for fact in claim.facts]
    if not (hits := library.evidence(facts)):
        return None
    claim, space = claims[0], library.space
    own = [(hit.path, b) for hit in hits for b in _blocks_under(space, hit) if _facts_in(space, hit.path, b) == 1]
    sentence = f"{dispute.subject}: {claim.predicate} {claim.value}"
    change = {
        "subject": dispute.subject,
        "key": claim.support[0].predicate,
        "value": claim.value,
        "facts": sorted(fact.id for fact in facts),
        "strikes": [[path, block.key] for path, block in own],
    }
    return Offer(f"Withdraw “{sentence}”?", [sentence, *(f"{path}: {b.text}" for path, b in own)], hits, change)


def _facts_in(space: Space, path: str, block: Block) -> int:
    """A block that states other facts too stays citable, or they would go with it."""
    facts = map(decode_fact, column(space.db, "SELECT body FROM facts WHERE source = ?", path))
    return sum(block.first <= fact.stated.line <= block.last for fact in facts)


def uphold(library: Library, change: Change, offered: dict[str, Any]) -> None:
    """The decision itself withdraws a claim: see `knowledge.rulings`."""
    if "subject" in offered:
        end_pins(change, library.dossier(library.entities.get(name_key(offered["subject"]))))
    if "item" in offered:
        change.add(Distrust("item", (offered["item"],)))
    for path, key in offered.get("strikes", ()):
        change.add(Strike(path, (key,)))
