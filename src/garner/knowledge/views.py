"""Pages and the content index, put together for a reader."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from garner.errors import NotFoundError
from garner.index.database import as_json, column
from garner.knowledge.claims import Claim, Valued
from garner.knowledge.dossier import Dossier
from garner.knowledge.entities import Entity
from garner.knowledge.fact import Origin, local_day
from garner.knowledge.findings import CANCELLED, EVENT, TIME
from garner.knowledge.library import Library
from garner.knowledge.mentions import Mentions
from garner.knowledge.page import CitedClaim, Page, PageEntry, PageType, Salience, TimelineEntry
from garner.knowledge.tables import decode_fact
from garner.rules.receipt import Hit

PAGE_MENTIONS = 3
PROFILE_MENTIONS = 8

# How many sentences, timeline entries and claims of other pages are shown.
_ROOM = {Salience.STUB: 10, Salience.PAGE: 10, Salience.PROFILE: 30}
_UPCOMING = 3
# A linked file is no subject. Not every suffix marks one: `Node.js` is a name.
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|avif|bmp|heic|pdf|mp[34]|m4a|wav|ogg|mov|webm|canvas|base)$")


def page(library: Library, entity: Entity, mentioned: Mentions | None = None) -> Page:
    if library.forgotten.named_in(entity.name):
        raise NotFoundError("There is no page about that.")
    dossier, mentioned = library.dossier(entity), mentioned or Mentions(library, entity)
    count = _mention_count(library, entity, dossier.mentions, partial(_other_sources, mentioned))
    salience = _salience(count, dossier.is_asserted)
    room = _ROOM[salience]
    claims = _cited(library, [(dossier, claim) for claim in dossier.claims])
    incoming = _cited(library, library.incoming(entity)[: 5 * room])
    lead = library.lead(entity.note) if entity.note else None
    timeline, sentences = _timeline(library, dossier, room), mentioned.sentences(room)
    shown = {(hit.path, hit.lines[0]) for claim in incoming for hit in claim.evidence}
    sentences = [hit for hit in sentences if (hit.path, hit.lines[0]) not in shown]
    if forgotten := library.forgotten:
        sentences = [hit for hit in sentences if not forgotten.named_in(f"{hit.title}\n{hit.text}")]
        lead = None if lead and forgotten.named_in(f"{lead.title}\n{lead.text}") else lead
    if not (claims or incoming or lead or timeline or sentences):
        if entity.note:
            raise NotFoundError(f"There is no page about {entity.name}, as no fact is known of it. Read its note.")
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


def entry(
    library: Library, mentioned: Mentions, row: Sequence[Any], stubs: bool, has_incoming: Callable[[], object]
) -> PageEntry | None:
    """A subject's line in the owner's content index, if it has one."""
    entity, (kind, claims, shows, asserted, sources) = mentioned.entity, row
    count = _mention_count(library, entity, sources, partial(_other_sources, mentioned))
    salience = _salience(count, asserted)
    if (stubs or salience is not Salience.STUB) and (shows or _has_prose_or_links_in(library, mentioned, has_incoming)):
        return PageEntry(entity.name, PageType(kind), entity.kind, salience, claims, count, entity.note)
    return None


def compiled_subjects(
    library: Library, stubs: bool, keys: set[str] | None = None
) -> Iterator[tuple[str, Sequence[Any]]]:
    """The handles of all that may have a page, each with its compiled type, claims, shows, asserted and sources.

    With `keys`, only those that these give cause for.
    """
    db, entities = library.space.db, library.entities
    if keys is None:
        keys = set(column(db, "SELECT handle FROM pages UNION SELECT key FROM links"))
    query = """SELECT handle, type, claims, shows, asserted, sources FROM pages
        WHERE handle IN (SELECT value FROM json_each(?))"""
    # What is only ever linked to, or given as a value, earns a page by that alone.
    spoken_of = """SELECT value FROM json_each(?1) WHERE EXISTS (SELECT 1 FROM links WHERE links.key = value)
        AND (SELECT count(*) FROM (SELECT source FROM links WHERE links.key = value
            UNION SELECT source FROM facts WHERE object = value LIMIT ?2)) >= ?2"""
    unnamed = (key for key in keys if not (entities.is_named(key) or _ATTACHMENT.search(key)))
    linked = set(map(entities.handle, column(db, spoken_of, as_json(unnamed), 1 if stubs else PAGE_MENTIONS)))
    rows = {handle: rest for handle, *rest in db.execute(query, (as_json(keys | linked),))}
    known = (
        handle
        for handle, row in rows.items()
        if row[2] or (entities.is_named(handle) and len(entities.candidates(handle)) < 2)
    )
    for handle in sorted(linked.union(known)):
        yield handle, rows.get(handle, (PageType.ENTITY, 0, False, False, 0))


def shared_entries(library: Library, stubs: bool) -> list[PageEntry]:
    """The content index of someone who doesn't see what is private. The stored one counts that, so it isn't used."""
    query = """SELECT target FROM names WHERE NOT private UNION SELECT subject FROM facts WHERE NOT private
        UNION SELECT key FROM links WHERE NOT private"""
    found = []
    for entity in {library.entities.get(key) for key in column(library.space.db, query)}:
        if _ATTACHMENT.search(entity.handle) and not library.entities.is_named(entity.handle):
            continue
        dossier, mentioned = library.dossier(entity), Mentions(library, entity)
        count = _mention_count(library, entity, dossier.mentions, partial(_other_sources, mentioned))
        salience = _salience(count, dossier.is_asserted)
        shows = dossier.claims or dossier.past or dossier.upcoming or dossier.occasions
        is_listed = (stubs or salience is not Salience.STUB) and not library.forgotten.named_in(entity.name)
        if is_listed and (shows or _has_prose_or_links_in(library, mentioned, partial(library.incoming, entity))):
            claims = len(dossier.claims)
            found.append(PageEntry(entity.name, dossier.type, entity.kind, salience, claims, count, entity.note))
    return sorted(found, key=lambda entry: entry.name.casefold())


def _has_prose_or_links_in(library: Library, mentioned: Mentions, has_incoming: Callable[[], object]) -> bool:
    entity = mentioned.entity
    if not entity.name:  # a link that ends in a slash names nothing
        return False
    return bool(
        _other_sources(mentioned)
        or mentioned.any_source()
        or (entity.note and library.lead(entity.note))
        or has_incoming()
    )


def _other_sources(mentioned: Mentions) -> int:
    return len(mentioned.sources(PROFILE_MENTIONS))


def _mention_count(library: Library, entity: Entity, sources_of_facts: int, other_sources: Callable[[], int]) -> int:
    """Sources, counted up to the number that makes a profile."""
    if sources_of_facts >= PROFILE_MENTIONS:
        return PROFILE_MENTIONS
    query = (
        """SELECT count(DISTINCT source) FROM facts WHERE object IN (SELECT value FROM json_each(?)) AND private <= ?"""
    )
    as_value = column(library.space.db, query, as_json(entity.keys), library.actor.sees_private)[0]
    others = max(other_sources(), as_value)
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
    return sorted(library.open_cards.keys() & raised, key=library.open_cards.__getitem__) if raised else []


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
