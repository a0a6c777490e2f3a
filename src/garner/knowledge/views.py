"""Pages and the content index, put together for a reader."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from garner.errors import NotFoundError
from garner.index.database import as_json, column
from garner.knowledge import mentions
from garner.knowledge.claims import Claim, Valued
from garner.knowledge.dossier import Dossier
from garner.knowledge.entities import Entity
from garner.knowledge.fact import Origin, local_day
from garner.knowledge.findings import CANCELLED, EVENT, TIME
from garner.knowledge.library import Library
from garner.knowledge.page import CitedClaim, Page, PageEntry, PageType, Salience, TimelineEntry
from garner.knowledge.tables import decode_fact
from garner.review import cards
from garner.rules.receipt import Hit

PAGE_MENTIONS = 3
PROFILE_MENTIONS = 8

# How many sentences, timeline entries and claims of other pages are shown.
_ROOM = {Salience.STUB: 10, Salience.PAGE: 10, Salience.PROFILE: 30}
_UPCOMING = 3


def page(library: Library, entity: Entity) -> Page:
    if library.forgotten.named_in(entity.name):
        raise NotFoundError("There is no page about that.")
    dossier = library.dossier(entity)
    salience = _salience(_mention_count(library, entity, dossier.mentions), dossier.is_asserted)
    room = _ROOM[salience]
    claims = _cited(library, [(dossier, claim) for claim in dossier.claims])
    incoming = _cited(library, library.incoming(entity)[: 5 * room])
    lead = mentions.lead(library.space, library.tiers, entity.note) if entity.note else None
    timeline, sentences = _timeline(library, dossier, room), mentions.sentences(library, entity, room)
    shown = {(hit.path, hit.lines[0]) for claim in incoming for hit in claim.evidence}
    sentences = [hit for hit in sentences if (hit.path, hit.lines[0]) not in shown]
    if forgotten := library.forgotten:
        sentences = [hit for hit in sentences if not forgotten.named_in(f"{hit.title}\n{hit.text}")]
        lead = None if lead and forgotten.named_in(f"{lead.title}\n{lead.text}") else lead
    if not (claims or incoming or lead or timeline or sentences):
        raise NotFoundError(f"There is no page about {entity.name}: nothing vetted says anything of it.")
    related = [*(claim.page for claim in claims), *(claim.subject for claim in incoming), *_linked(library, entity)]
    return Page(
        name=entity.name,
        type=dossier.type,
        kind=entity.kind,
        salience=salience,
        aliases=list(entity.aliases),
        revision=dossier.revision().revision,
        pinned=bool(dossier.pins),
        lead=lead,
        claims=claims,
        incoming=incoming,
        timeline=timeline,
        mentions=sentences,
        links=[name for name in dict.fromkeys(related) if name and name != entity.name],
        cards=_waiting_cards(library, entity) if library.actor.sees_private else [],
        space=library.space.name,
    )


def approved_quotes(library: Library, path: str) -> list[Hit]:
    facts = map(decode_fact, column(library.space.db, "SELECT body FROM facts WHERE source = ?", path))
    approved = (fact for fact in facts if fact.origin is Origin.APPROVAL and fact.private <= library.actor.sees_private)
    cited = filter(None, map(library.cite, approved))
    return sorted({hit.text: hit for hit in cited}.values(), key=lambda hit: hit.lines)


def entries(library: Library, stubs: bool) -> list[PageEntry]:
    """The owner's content index. Call once the pages are compiled."""
    db, found = library.space.db, []
    rows = {
        handle: rest for handle, *rest in db.execute("SELECT handle, type, claims, shows, asserted, sources FROM pages")
    }
    # What is only ever linked to, or given as a value, earns a page by that alone.
    spoken_of = column(
        db,
        """SELECT key FROM (SELECT key, source FROM links UNION SELECT object, source FROM facts WHERE object IN
            (SELECT key FROM links)) GROUP BY key HAVING count(*) >= ?""",
        1 if stubs else PAGE_MENTIONS,
    )
    unnamed = (key for key in spoken_of if not library.entities.is_named(key))
    known = (handle for handle, row in rows.items() if row[2] or library.entities.is_named(handle))
    known = (handle for handle in known if len(library.entities.candidates(handle)) < 2 or rows[handle][2])
    for handle in {*known, *map(library.entities.handle, unnamed)}:
        kind, claims, shows, asserted, sources = rows.get(handle, (PageType.ENTITY, 0, False, False, 0))
        entity = library.entities.get(handle)
        count = _mention_count(library, entity, sources)
        salience = _salience(count, asserted)
        if (stubs or salience is not Salience.STUB) and (shows or _has_prose_or_links_in(library, entity)):
            found.append(PageEntry(entity.name, PageType(kind), entity.kind, salience, claims, count, entity.note))
    return sorted(found, key=lambda entry: entry.name.casefold())


def shared_entries(library: Library, stubs: bool) -> list[PageEntry]:
    """The content index of someone who doesn't see what is private. The stored one counts that, so it isn't used."""
    query = """SELECT target FROM names WHERE NOT private UNION SELECT subject FROM facts WHERE NOT private
        UNION SELECT key FROM links WHERE NOT private"""
    found = []
    for entity in {library.entities.get(key) for key in column(library.space.db, query)}:
        dossier = library.dossier(entity)
        count = _mention_count(library, entity, dossier.mentions)
        salience = _salience(count, dossier.is_asserted)
        shows = dossier.claims or dossier.past or dossier.upcoming or dossier.occasions
        is_listed = (stubs or salience is not Salience.STUB) and not library.forgotten.named_in(entity.name)
        if is_listed and (shows or _has_prose_or_links_in(library, entity)):
            claims = len(dossier.claims)
            found.append(PageEntry(entity.name, dossier.type, entity.kind, salience, claims, count, entity.note))
    return sorted(found, key=lambda entry: entry.name.casefold())


def _has_prose_or_links_in(library: Library, entity: Entity) -> bool:
    if not entity.name:  # a link that ends in a slash names nothing
        return False
    has_lead = entity.note and mentions.lead(library.space, library.tiers, entity.note)
    return bool(has_lead or mentions.sentences(library, entity, 1) or library.incoming(entity))


def _mention_count(library: Library, entity: Entity, sources_of_facts: int) -> int:
    """Sources, counted up to the number that makes a profile."""
    if sources_of_facts >= PROFILE_MENTIONS:
        return PROFILE_MENTIONS
    query = (
        """SELECT count(DISTINCT source) FROM facts WHERE object IN (SELECT value FROM json_each(?)) AND private <= ?"""
    )
    as_value = column(library.space.db, query, as_json(entity.keys), library.actor.sees_private)[0]
    others = max(mentions.count(library, entity, PROFILE_MENTIONS), as_value)
    return int(min(PROFILE_MENTIONS, max(sources_of_facts, others + bool(entity.note))))


def _salience(mentioned: int, asserted: bool) -> Salience:
    if mentioned >= PROFILE_MENTIONS:
        return Salience.PROFILE
    return Salience.PAGE if asserted or mentioned >= PAGE_MENTIONS else Salience.STUB


def _cited(library: Library, claims: Sequence[tuple[Dossier, Claim]]) -> list[CitedClaim]:
    return [cited for dossier, claim in claims if (cited := library.cited(dossier, claim))]


def _linked(library: Library, entity: Entity) -> list[str]:
    """The notes that its own note links to."""
    query = "SELECT DISTINCT key FROM links WHERE source = ? AND private <= ? ORDER BY line"
    keys = column(library.space.db, query, entity.note, library.actor.sees_private)
    return [linked.name for linked in map(library.entities.get, keys) if linked.note]


def _waiting_cards(library: Library, entity: Entity) -> list[str]:
    raised = column(library.space.db, "SELECT id FROM cards WHERE cause = ?", entity.handle)
    return [card.id for card in cards.undecided(library.space.db)[0] if card.id in raised] if raised else []


def _timeline(library: Library, dossier: Dossier, room: int) -> list[TimelineEntry]:
    dated = sorted([*_occasions(dossier), *_spells(dossier)], key=lambda entry: entry[0], reverse=True)
    ahead = sum(day > dossier.day for day, _, _ in dated)
    shown = dated[max(0, ahead - _UPCOMING) : ahead + room]
    return [TimelineEntry(day, text, hit) for day, text, valued in shown if (hit := library.cite(valued.fact))]


def _occasions(dossier: Dossier) -> Iterator[tuple[str, str, Valued]]:
    """One entry for all that a source says of one occurrence."""

    def occurrence(valued: Valued) -> tuple[str, str, str]:
        return valued.fact.stated.since or "", valued.fact.source, valued.key if valued.predicate == EVENT else ""

    for (day, _, _), group in groupby(sorted(dossier.occasions, key=occurrence), key=occurrence):
        values = sorted(group, key=lambda valued: valued.predicate != TIME)
        yield day, ", ".join(map(_phrase, values)), values[0]


def _phrase(valued: Valued) -> str:
    if valued.predicate == CANCELLED:
        return CANCELLED
    return valued.value if valued.predicate in (EVENT, TIME) else f"{valued.fact.stated.predicate}: {valued.value}"


def _spells(dossier: Dossier) -> Iterator[tuple[str, str, Valued]]:
    """What held once, and what is yet to."""
    for claims, template in ((dossier.past, "was {}: {}"), (dossier.upcoming, "will be {}: {}")):
        for claim in claims:
            first = claim.support[0]
            began = first.fact.starts or claim.until or local_day(first.fact.recorded)
            until = f" (until {claim.until})" if claim.until and claim.until >= first.fact.starts else ""
            yield began, template.format(claim.predicate, claim.value) + until, first
