"""What a dream pass leaves in the records, so that no day and no machine repeats it."""

import sqlite3
from collections.abc import Iterable
from itertools import batched
from typing import Literal

from garner.index import log
from garner.index.database import column
from garner.index.evidence import Form
from garner.knowledge.names import digest
from garner.store.change import Body, Change

_KEYS_PER_RECORD = 20_000


class Dreamt(Body, frozen=True):
    """Hashes of the turns, paragraphs and whole sources that were read. It names none, so it outlasts forgetting."""

    kind = "dreamt"
    keys: str  # with spaces between


class Draft(Body, frozen=True, kw_only=True):
    """A section that waits for its card to be approved."""

    kind = "draft"
    card: str
    title: str
    keepsake: Literal["decision", "section"]
    source: str
    quotes: tuple[str, ...]
    quotes_were_vetted: bool = False
    note: str
    text: str
    signer: str
    project: str = ""
    speakers: tuple[str, ...] = ()  # of the quotes, if they are from a conversation
    producer: str
    certainty: float


def whole_key(ref_or_hash: str) -> str:
    return digest("whole", ref_or_hash)


def dreamt_keys(db: sqlite3.Connection) -> set[str]:
    records = (dreamt for _, dreamt in log.decoded(db, Dreamt))
    return {key for record in records for key in record.keys.split()}


def mark(change: Change, keys: Iterable[str]) -> None:
    for batch in batched(sorted(set(keys)), _KEYS_PER_RECORD, strict=False):
        change.add(Dreamt(" ".join(batch)))


def drafts(db: sqlite3.Connection) -> list[tuple[str, Draft]]:
    """Each with when it was made."""
    return [(record.at or "", draft) for record, draft in log.decoded(db, Draft)]


def staged_count(db: sqlite3.Connection) -> int:
    refs = column(db, "SELECT DISTINCT ref FROM evidence WHERE form = ?", Form.CONVERSATION)
    return len(set(map(whole_key, refs)) - dreamt_keys(db)) if refs else 0
