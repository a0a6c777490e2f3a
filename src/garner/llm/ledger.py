"""What models have cost, as records, so that it outlives the index and adds up across machines. It holds no content."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from enum import StrEnum

import msgspec
from msgspec import Struct

from garner.index import log
from garner.index.database import column
from garner.llm import prices
from garner.llm.prices import Pricing
from garner.llm.replies import Tokens
from garner.store.change import Body, Change


class Outcome(StrEnum):
    PENDING = "pending"  # its cost is what was reserved
    DONE = "done"
    FAILED = "failed"
    LOST = "lost"  # its process died, so it keeps the cost that was reserved


class Call(Body, frozen=True):
    """A row of the ledger."""

    kind = "model-call"
    id: str
    at: datetime
    purpose: str
    person: str
    job: str
    conversation: str
    provider: str
    model: str
    tokens: Tokens
    cost: Decimal  # US dollars, to six decimals
    pricing: Pricing
    outcome: Outcome
    estimated: bool  # no usage was reported, so the tokens are the most that the call could have used


class ObservedUsage(Struct, frozen=True):
    """One call that an agent made, as its transcript tells it."""

    id: str  # the same wherever that call is logged, as a vendor's message id is
    at: str  # an ISO date or time
    host: str
    model: str
    conversation: str = ""  # an id, never a title
    input_tokens: int = 0  # without those written to the cache or read from it
    output_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    searches: int = 0
    cache_write_1h_tokens: int = 0  # among the cache writes


class _Seen(Struct, frozen=True, array_like=True):
    id: str
    at: datetime
    model: str
    tokens: tuple[int, ...]  # in the order of `Tokens`


class Observed(Body, frozen=True):
    """A conversation's calls share a record, as there can be thousands."""

    kind = "observed-usage"
    conversation: str
    host: str
    person: str
    calls: tuple[_Seen, ...]


def rows(db: sqlite3.Connection, since: datetime | None = None) -> list[Call]:
    """Garner's own calls, from every machine, oldest first. `Tab.rows` adds those that this one has yet to publish."""
    calls = (call for _, call in log.decoded(db, Call))
    return merged(call for call in calls if not since or call.at >= since)


def merged(calls: Iterable[Call]) -> list[Call]:
    """A row for each call. One that was given up for lost may have finished after all."""
    settled_last = sorted(calls, key=lambda call: call.outcome in (Outcome.DONE, Outcome.FAILED))
    return sorted({call.id: call for call in settled_last}.values(), key=lambda call: (call.at, call.id))


def total(calls: Iterable[Call]) -> Decimal:
    return sum((call.cost for call in calls), prices.FREE)


def record_observed(change: Change, db: sqlite3.Connection, usages: Iterable[ObservedUsage]) -> None:
    """Add to the change those that its conversations don't have yet. They never count against a budget."""
    found = defaultdict(list)
    for usage in usages:
        counts = usage.input_tokens, usage.output_tokens, usage.cache_write_tokens, usage.cache_read_tokens
        tokens = tuple(max(count, 0) for count in (*counts, usage.searches, usage.cache_write_1h_tokens))
        if any(tokens):
            found[usage.conversation, usage.host].append(_Seen(usage.id, _moment(usage.at), usage.model, tokens))
    for (conversation, host), calls in found.items():
        known = _fullest(seen for record in _observed_in(db, conversation) for seen in record.calls)
        fullest = _fullest([*known.values(), *calls]).values()
        if new := tuple(seen for seen in fullest if known.get(seen.id) is not seen):
            change.add(Observed(conversation, host, change.actor.id, new))


def observed_rows(db: sqlite3.Connection, since: datetime | None = None) -> list[Call]:
    """Agents' calls, each once however many logs and machines told of it, at the list price of its day."""
    records = [observed for _, observed in log.decoded(db, Observed)]
    records.sort(key=lambda record: (record.conversation, record.person))
    homes = {seen.id: record for record in records for seen in record.calls}
    fullest = _fullest(seen for record in records for seen in record.calls).values()
    return merged(_priced(seen, homes[seen.id]) for seen in fullest if not since or seen.at >= since)


def _priced(seen: _Seen, record: Observed) -> Call:
    tokens = Tokens(*seen.tokens)
    labels = "observed", record.person, "", record.conversation, record.host, seen.model
    return Call(
        seen.id, seen.at, *labels, tokens, *prices.listed_cost(seen.model, tokens, seen.at), Outcome.DONE, False
    )


def _fullest(calls: Iterable[_Seen]) -> dict[str, _Seen]:
    """A streamed reply is logged several times, with counts that grow."""
    best: dict[str, _Seen] = {}
    for seen in calls:
        if seen.id not in best or sum(seen.tokens) > sum(best[seen.id].tokens):
            best[seen.id] = seen
    return best


def _observed_in(db: sqlite3.Connection, conversation: str) -> Iterator[Observed]:
    start = msgspec.json.encode({"conversation": conversation})[:-1]  # so that no other record is parsed
    ids = column(
        db, "SELECT id FROM records WHERE kind = ? AND substr(body, 1, ?) = ?", Observed.kind, len(start), start
    )
    return (msgspec.json.decode(record.body, type=Observed) for record in log.in_force(db, ids))


def _moment(written: str) -> datetime:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(written).astimezone(UTC)
    return datetime.fromtimestamp(0, UTC)  # undated, and so in no day's or month's figures
