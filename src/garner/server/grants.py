"""The short-lived token by which one request, or one job, reaches its spaces and no others."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from garner.errors import UnavailableError
from garner.store.postgres.access import Database, holding

REQUEST_SECONDS = 300


@contextmanager
def granted(
    broker: Database, *, writes: Sequence[str] = (), reads: Sequence[str] = (), seconds: int = REQUEST_SECONDS
) -> Iterator[str]:
    """The spaces must come from a validated principal or a queued job, never from a request."""
    token = secrets.token_urlsafe(32)
    hashed = hashlib.sha256(token.encode()).digest()
    with broker.transaction() as db:
        db.execute(
            """INSERT INTO grants SELECT %s, space, space = ANY(%s), now() + %s * interval '1 second'
            FROM unnest(%s::text[]) AS space""",
            (hashed, list(writes), seconds, list({*writes, *reads})),
        )
    try:
        with holding(token):
            yield token
    finally:
        with suppress(UnavailableError), broker.transaction() as db:  # it expires by itself
            db.execute("DELETE FROM grants WHERE token_hash = %s", (hashed,))
