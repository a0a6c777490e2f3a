"""One page, and one content index, from several spaces."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from garner.knowledge.page import Page, PageEntry, Salience


def pooled_page(pages: Sequence[Page]) -> Page:
    """The revision, the summary and the cards are the first's. Each citation says which space it is from."""
    first = pages[0]
    return replace(
        first,
        aliases=list(dict.fromkeys(alias for page in pages for alias in page.aliases)),
        lead=next((page.lead for page in pages if page.lead), None),
        claims=[claim for page in pages for claim in page.claims],
        incoming=[claim for page in pages for claim in page.incoming],
        timeline=sorted((one for page in pages for one in page.timeline), key=lambda one: one.date, reverse=True),
        mentions=sorted((hit for page in pages for hit in page.mentions), key=lambda hit: hit.date, reverse=True),
        links=list(dict.fromkeys(name for page in pages for name in page.links)),
    )


def pooled_entries(indexes: Iterable[list[PageEntry]]) -> list[PageEntry]:
    """Within one space, two pages may have the same name."""
    pooled: list[PageEntry] = []
    for entries in indexes:
        places = {entry.name.casefold(): place for place, entry in enumerate(pooled)}
        for entry in entries:
            if (place := places.get(entry.name.casefold())) is None:
                pooled.append(entry)
                continue
            same = pooled[place]
            salience = max(same.salience, entry.salience, key=list(Salience).index)
            counts = {"claims": same.claims + entry.claims, "mentions": same.mentions + entry.mentions}
            pooled[place] = replace(same, salience=salience, **counts)
    return sorted(pooled, key=lambda entry: entry.name.casefold())
