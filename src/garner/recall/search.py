"""Search: the passages that best match a query, each with its receipt."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from garner.errors import InputError
from garner.recall.results import NO_FILTERS, Filters, SearchResult
from garner.recall.retrieval import Retrieval
from garner.rules.constitution import Actor

if TYPE_CHECKING:
    from garner.index.space import Space

MAX_LIMIT = 10_000


def search(
    spaces: Sequence[Space],
    actor: Actor,
    query: str,
    *,
    limit: int = 10,
    keyword: bool = False,
    unvetted: bool = False,
    filters: Filters = NO_FILTERS,
    today: date,
) -> SearchResult:
    """With `unvetted`, looks through the waiting text instead, by words alone."""
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"The limit must be from 1 to {MAX_LIMIT:,}, not {limit}.")
    if unvetted and not (spaces := [space for space in spaces if actor.within(space.name).decides]):
        actor.require_owner("search unvetted text")
    retrieval = Retrieval(spaces, actor.waiting_in if unvetted else actor.citable_in, query, filters, today)
    if not (keyword or unvetted):
        retrieval.add_meaning()
    hits = [hit for _, hit in retrieval.best(limit)]
    waiting = 0 if unvetted else retrieval.matches_in(actor.waiting_in)
    return SearchResult(hits, retrieval.mode, retrieval.notice, waiting)
