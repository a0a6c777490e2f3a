"""The short-lived token by which one request, or one job, reaches its spaces and no others."""

import hashlib
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from garner.errors import UnavailableError
from garner.server.background import meanwhile
from garner.store.postgres.access import Database, holding

REQUEST_SECONDS = 300

_RENEWALS = 10  # within each lifetime, so that a few may fail


class Grant:
    """The spaces must come from a validated principal or a queued job, never from a request."""

    def __init__(self, broker: Database, writes: Sequence[str], reads: Sequence[str], seconds: float) -> None:
        self.token = secrets.token_urlsafe(32)
        self._broker = broker
        self._seconds = seconds
        self._terms = {
            "hash": hashlib.sha256(self.token.encode()).digest(),
            "writes": list(writes),
            "spaces": list({*writes, *reads}),
            "seconds": seconds,
        }

    def issue(self) -> None:
        self._broker.rows(
            """INSERT INTO grants
            SELECT %(hash)s, space, space = ANY(%(writes)s), now() + %(seconds)s * interval '1 second'
            FROM unnest(%(spaces)s::text[]) AS space
            ON CONFLICT (token_hash, space) DO UPDATE SET expires = excluded.expires""",
            self._terms,
        )

    def revoke(self) -> None:
        with suppress(UnavailableError):  # it expires by itself
            self._broker.rows("DELETE FROM grants WHERE token_hash = %(hash)s", self._terms)

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """For work of any length. The token still dies soon after a process that is killed."""

        def renew(ended: threading.Event) -> None:
            while not ended.wait(self._seconds / _RENEWALS):
                with suppress(UnavailableError):
                    self.issue()

        with meanwhile("garner_grant", renew):
            yield


@contextmanager
def granted(
    broker: Database, *, writes: Sequence[str] = (), reads: Sequence[str] = (), seconds: float = REQUEST_SECONDS
) -> Iterator[Grant]:
    grant = Grant(broker, writes, reads, seconds)
    grant.issue()
    try:
        with holding(grant.token):
            yield grant
    finally:
        grant.revoke()


def drop_expired(broker: Database) -> None:
    broker.rows("DELETE FROM grants WHERE expires < now()")
